"""This module plans inbound events for a log that is dropped on the canvas of an existing model."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from bamstudio.editing.edit import Edit
from bamstudio.editing.flow.samples import first_events
from bamstudio.editing.flow.subscriptions import subscribe_to_events
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import InputError
from bamstudio.events.event import Event
from bamstudio.events.inference import is_json
from bamstudio.events.readers.event_file import EventFile
from bamstudio.events.readers.options import ReadOptions
from bamstudio.importing.logs.unknown_log import UnknownLog
from bamstudio.model.elements import Element
from bamstudio.project.formats.column_mappings import for_model


def subscribe_to_log(snapshot: ProjectSnapshot, near: Element, log: Path) -> Edit:
    """Plan definitions and correlated inbound events for the first events of a log, and keep those as samples.

    If the events state no type, the log is read as cases and activities, and the project keeps that mapping.
    """
    assert snapshot.project
    file, catalog, events = EventFile(log), snapshot.project.catalog, []
    options = for_model(ReadOptions(), snapshot.project.model)
    with suppress(InputError):
        events = _readable(first_events(file, options, catalog))
    reading, key = None, ""
    if not events:
        layout = UnknownLog([log]).layout(ReadOptions(model_zone=options.model_zone), {}, None)
        sample, roles = layout.sample, layout.roles
        if not (roles.case and roles.activity and roles.time):
            message = "It is not clear which columns hold the case, the activity and the time."
            raise InputError(f"{message} Start a project from this log in the File menu, and say so there.", log)
        reading = sample.column_mapping(roles, sample.others(roles, layout.options), layout.options)
        events = _readable(first_events(file, replace(reading.options, model_zone=options.model_zone), catalog))
        key = sample.fields[roles.case]
    if not events:
        raise InputError("None of the first events of this log can be read.", log)
    edit = subscribe_to_events(snapshot, near, events, is_json(file), key)
    edit.label, edit.reading = f"Add the events of {log.name}", reading
    return edit


def _readable(events: list[Event]) -> list[Event]:
    return [event for event in events if event.problem is None and event.type and event.time and event.data]
