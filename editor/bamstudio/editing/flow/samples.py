"""This module reads the sample events that a project has, in its logs and in what was pasted on its canvas."""

from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice
from pathlib import Path

from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import InputError
from bamstudio.events.catalog import Catalog
from bamstudio.events.event import Event
from bamstudio.events.readers.event_file import EventFile
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.read import read_events
from bamstudio.project.folders import KEPT_SAMPLES, file_stamp
from bamstudio.project.formats.column_mappings import for_model

EVENTS_READ = 2000
_READ_FROM_A_LOG = 300
_FILES_READ = 4


def first_events(file: EventFile, options: ReadOptions, catalog: Catalog, count: int = EVENTS_READ) -> list[Event]:
    with closing(read_events(file, replace(options, row_limit=count), catalog)) as reader:
        return list(islice(reader, count))


def sample_events(snapshot: ProjectSnapshot) -> list[Event]:
    """Return the first events of the project's samples and logs. A file that cannot be read has none."""
    found: list[Event] = []
    if project := snapshot.project:
        files = [*snapshot.sample_files[::-1], *snapshot.log_stamps][:_FILES_READ]
        with suppress(InputError):
            options = for_model(ReadOptions(), project.model)
            for file in files:
                found += _events_in(file, file_stamp(file), _Reading(options, project.catalog))
    return found


@dataclass(frozen=True)
class _Reading:
    """This is how to read a sample. The catalog lives as long as the definitions stay the same, so it is the key."""

    options: ReadOptions = field(compare=False)
    catalog: Catalog


@lru_cache(maxsize=2 * _FILES_READ)
def _events_in(file: Path, _stamp: tuple[int, int], reading: _Reading) -> list[Event]:
    count = _FILES_READ * EVENTS_READ if file.name == KEPT_SAMPLES else _READ_FROM_A_LOG
    with suppress(InputError):
        events = first_events(EventFile(file), reading.options, reading.catalog, count)
        return [event for event in events if event.problem is None]
    return []
