"""This module computes the digest that tells one version of a project from another."""

from contextlib import suppress
from functools import lru_cache
from hashlib import file_digest, sha256
from pathlib import Path

from bamstudio.model import kinds
from bamstudio.model.public_holidays import data_version
from bamstudio.project.folders import file_stamp, named_files
from bamstudio.project.loading import Project


def digest_of(project: Project) -> str:
    """Return a hash of the model's text, its overridden parameters and the files that it names.

    Tables and code count too, since the filters of KPIs and the deadlines can read them.
    """
    files = [_file_digest(path, file_stamp(path)) for path in named_files(project.model)]
    parts = [project.model.text, sorted(project.overrides.items()), *files]
    if zone := project.model.event_zone:  # A store may hold totals and deadlines that the same text gave in UTC.
        parts.append(str(zone))
    if project.model.of_kind(
        kinds.PUBLIC_HOLIDAYS
    ):  # Stored deadlines are then worked out again, as for a new holiday.
        parts.append(data_version())
    return sha256(ascii(parts).encode()).hexdigest()


@lru_cache(maxsize=64)
def _file_digest(path: Path, _stamp: tuple[int, int]) -> str:
    with suppress(OSError), path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()
    return ""
