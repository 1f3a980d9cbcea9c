"""This module reads the first events of a project's logs and samples, from which a search takes realistic values."""

from contextlib import closing, suppress
from itertools import islice
from pathlib import Path

from bamstudio.errors import InputError
from bamstudio.events.event import Event
from bamstudio.events.readers.event_file import EventFile
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.read import read_events
from bamstudio.project.folders import data_files, sample_event_files
from bamstudio.project.formats.column_mappings import for_model
from bamstudio.project.formats.log_list import log_list
from bamstudio.project.loading import Project

_FILES, _EVENTS_OF_A_FILE = 3, 2000


def sample_events(project: Project) -> list[Event]:
    """Return the first events of the first few logs. A log that cannot be read gives none, as the search needs none."""
    model, events = project.model, list[Event]()
    files: list[Path] = []
    with suppress(InputError):
        files += log_list(model.path).files()
    with suppress(InputError):
        files += (file for file in sample_event_files(model.path) if file not in data_files(model))
    for file in list(dict.fromkeys(files))[:_FILES]:
        with (
            suppress(InputError),
            closing(read_events(EventFile(file), for_model(ReadOptions(), model), project.catalog)) as read,
        ):
            events += (event for event in islice(read, _EVENTS_OF_A_FILE) if event.problem is None)
    return events
