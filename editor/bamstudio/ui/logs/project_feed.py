"""This module says how the window reads a project's logs, and when they have to be read again."""

from collections.abc import Hashable

from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.events.readers.options import ReadOptions
from bamstudio.project.folders import file_stamp
from bamstudio.project.formats import column_mappings
from bamstudio.project.formats.log_list import LogList
from bamstudio.replay.inputs import Feed
from bamstudio.ui.advice import LOG_ADVICE

OPTIONS = ReadOptions(advice=LOG_ADVICE)


def feed_of(listed: LogList) -> Feed:
    return Feed(tuple(log.path for log in listed.logs), listed.applied_to(OPTIONS))


def reading_state(snapshot: ProjectSnapshot) -> Hashable:
    """Return a value that changes whenever the project would get other events from the same file."""
    mapping = file_stamp(snapshot.path.with_name(column_mappings.FILE_NAME))
    return snapshot.path, snapshot.project and snapshot.project.model.zone, mapping, snapshot.log_list.accepts_far_times


def logs_state(snapshot: ProjectSnapshot) -> Hashable:
    """Return a value that changes whenever the project would get other events from its logs."""
    errors = tuple(map(str, snapshot.log_errors))
    return reading_state(snapshot), tuple(snapshot.log_stamps.items()), snapshot.log_list.repeats, errors
