"""This module keeps copies of logs in a project, so that it does not depend on where they were downloaded to."""

import filecmp
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import count, takewhile
from pathlib import Path

from bamstudio.cancellation import checkpoint
from bamstudio.document.files import make_folder, replacing
from bamstudio.errors import system_failure
from bamstudio.project.formats.log_list import LogList, log_files

FOLDER_NAME = "logs"


def keeps_copies(listed: LogList) -> bool:
    """Tell whether a project has logs, and all of them are in its folder of copies."""
    folder = listed.file.with_name(FOLDER_NAME)
    return bool(listed.logs) and all(log.path.is_relative_to(folder) for log in listed.logs)


def copy_logs(logs: Sequence[Path], project: Path) -> list[Path]:
    """Copy all of these files and folders into a project or none, and return the copies.

    Nothing is overwritten. A log that is in the project already, or has an equal copy there, is not copied again.
    """
    try:
        with ExitStack() as undoing:
            copies = [log if log.is_relative_to(project) else _copy(log, project, undoing) for log in logs]
            undoing.pop_all()
    except OSError as error:
        raise system_failure(error) from error
    return copies


def _copy(log: Path, project: Path, undoing: ExitStack) -> Path:
    files = [file.relative_to(log) for file in log_files(log)]
    copy = next(path for path in _places(log, project) if not os.path.lexists(path) or _are_equal(log, path, files))
    for file in () if copy.exists() else files:
        checkpoint()
        make_folder((copy / file).parent)
        with replacing(copy / file) as target, (log / file).open("rb") as original:
            shutil.copyfileobj(original, target)
        undoing.callback((copy / file).unlink)
    return copy


def _places(log: Path, project: Path) -> Iterator[Path]:
    """Yield the paths that a copy may have. Folders named `key=value` are kept, since they are columns of Parquet."""
    partitions = [parent.name for parent in takewhile(lambda parent: "=" in parent.name, log.parents)]
    folder, inner = project / FOLDER_NAME, Path(*reversed(partitions), log.name)
    yield folder / inner
    stem, dot, suffixes = log.name.partition(".")
    for number in count(2):
        yield folder / str(number) / inner if "=" in str(inner) else folder / f"{stem}-{number}{dot}{suffixes}"


def _are_equal(log: Path, copy: Path, files: list[Path]) -> bool:
    if log.is_dir() != copy.is_dir() or (copy.is_dir() and not any(copy.iterdir())):
        return False
    has_same_files = files == [file.relative_to(copy) for file in log_files(copy)]
    return has_same_files and all(filecmp.cmp(log / file, copy / file, shallow=False) for file in files)
