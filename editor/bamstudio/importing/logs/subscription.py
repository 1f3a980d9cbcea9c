"""This module plans inbound events for a log that is dropped on the canvas of an existing model."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from bamstudio.editing.edit import Edit
from bamstudio.editing.flow.new_events import NewEvents, as_a_run_reads, events_in
from bamstudio.editing.flow.samples import first_events
from bamstudio.editing.flow.subscriptions import MAX_TYPES, subscribe_to_events
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import InputError
from bamstudio.events.event import Event
from bamstudio.events.readers.event_file import EventFile
from bamstudio.events.readers.options import ReadOptions
from bamstudio.importing.logs.unknown_log import UnknownLog
from bamstudio.model.elements import Element
from bamstudio.project.formats.column_mappings import for_model


def subscribe_to_log(snapshot: ProjectSnapshot, near: Element, log: Path) -> Edit:
    """Plan definitions and correlated inbound events for the first events of a log, and keep a few as samples.

    If the events state no type, the log is read as cases and activities, and the project keeps that mapping.
    """
    edit = _subscribe(snapshot, near, log)
    edit.samples = list(_with_new_fields(edit.samples))
    return edit


def _with_new_fields(events: list[Event]) -> Iterator[Event]:
    """Yield the events that are the first to fill a field. Many more would give figures that pass for the log's."""
    seen: set[tuple[str | None, str]] = set()
    for event in events:
        if (
            not (filled := {(event.type, name) for name, value in event.data.items() if value not in (None, "")})
            <= seen
        ):
            seen |= filled
            yield event


def _subscribe(snapshot: ProjectSnapshot, near: Element, log: Path) -> Edit:
    assert snapshot.project
    file, catalog = EventFile(log), snapshot.project.catalog
    options, label = for_model(ReadOptions(), snapshot.project.model), f"Add the events of {log.name}"
    events: list[Event] = []
    with suppress(InputError):
        events = _readable(first_events(file, options, catalog))
    if 0 < len({event.type for event in events}) <= MAX_TYPES:
        return subscribe_to_events(snapshot, near, _only_readable(events_in(file, options, catalog), log), label)
    layout = UnknownLog([log]).layout(ReadOptions(model_zone=options.model_zone), {}, None)
    sample, roles = layout.sample, layout.roles
    if not (roles.case and roles.activity and roles.time):
        found = _only_readable(events_in(file, options, catalog), log)
        return subscribe_to_events(snapshot, near, found, label, sample.fields.get(roles.case, ""))
    reading = sample.column_mapping(roles, sample.others(roles, layout.options), layout.options)
    options = replace(reading.options, model_zone=options.model_zone)
    events = as_a_run_reads(first_events(file, options, catalog), file, options, catalog)
    found = _only_readable(NewEvents(events, False, reading), log)
    return subscribe_to_events(snapshot, near, found, label, sample.fields[roles.case])


def _only_readable(found: NewEvents, log: Path) -> NewEvents:
    if events := _readable(found.events):
        return found._replace(events=events)
    if bad := next((event for event in found.events if event.problem), None):
        raise InputError(f"None of the first events can be read: {bad.problem}.", log, bad.line)
    message = "It is not clear which columns hold the case, the activity and the time."
    raise InputError(f"{message} Start a project from this log in the File menu, and say so there.", log)


def _readable(events: list[Event]) -> list[Event]:
    return [event for event in events if event.problem is None and event.type and event.time and event.data]
