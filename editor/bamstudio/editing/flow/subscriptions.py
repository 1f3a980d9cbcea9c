"""This module plans what dropping an event type or pasting events adds: definitions, inbound events and samples."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from bamstudio.editing.edit import Edit
from bamstudio.editing.edits.event_definitions import define, extend_definition
from bamstudio.editing.edits.structure import home_for
from bamstudio.editing.flow import keys
from bamstudio.editing.flow.alerts import field_type_name
from bamstudio.editing.flow.inbound_events import KeyPart, add_inbound_events, key_parts
from bamstudio.editing.flow.naming import ends_like_an_id
from bamstudio.editing.flow.new_events import UNTYPED, NewEvents, is_amount, is_spellable, pasted_events
from bamstudio.editing.flow.samples import sample_events
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import InputError, quoted
from bamstudio.events.definitions import EventDefinition, FieldDefinition
from bamstudio.events.event import Event
from bamstudio.events.fields import OWN_VALUE
from bamstudio.events.inference import definitions_of
from bamstudio.events.readers.options import ReadOptions
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.project.formats.column_mappings import for_model

MAX_TYPES = 50
_MAX_REMARKS = 2


def subscribe_to_types(snapshot: ProjectSnapshot, near: Element, types: Sequence[str]) -> Edit:
    """Plan a correlated inbound event for each of these defined event types, in the context of `near`."""
    assert snapshot.project
    found = {name: snapshot.project.catalog.find(name) for name in types}
    if missing := next((name for name, definition in found.items() if definition is None), None):
        raise InputError(f"There is no event type {quoted(missing)}.")
    definitions, context = list(filter(None, found.values())), _context_of(snapshot, near)
    samples = sample_events(snapshot)
    parts = key_parts(snapshot, context, definitions, samples, new_types=())
    return add_inbound_events(snapshot, context, definitions, parts, samples, Edit("Add inbound event"))


def subscribe_to_samples(snapshot: ProjectSnapshot, near: Element, text: str) -> Edit:
    """Plan definitions and correlated inbound events for pasted events, and keep those as samples."""
    assert snapshot.project
    options = for_model(ReadOptions(), snapshot.project.model)
    return subscribe_to_events(snapshot, near, pasted_events(text, options, snapshot.project.catalog), "Paste events")


def subscribe_to_events(snapshot: ProjectSnapshot, near: Element, read: NewEvents, label: str, key: str = "") -> Edit:
    """Plan what `subscribe_to_samples` does for events that have been read. `key` names their key field, if known."""
    assert snapshot.project
    catalog, context, events = snapshot.project.catalog, _context_of(snapshot, near), read.events
    unspellable: dict[str, None] = {}
    for event in events:
        event.data = _spellable(event.data, unspellable)
    inferred = definitions_of(events, UNTYPED, read.is_typed)
    if len(inferred) > MAX_TYPES:
        raise InputError(f"These events have {len(inferred)} types. At most {MAX_TYPES} can be added at once.")
    if any(definition.name == "event" for definition in inferred):
        raise InputError("The type 'event' is taken, since every event type derives from it. Give these another.")
    new = [definition.name for definition in inferred if catalog.find(definition.name) is None]
    definitions = [catalog.find(definition.name) or definition for definition in inferred]
    parts = key_parts(snapshot, context, definitions, [*events, *sample_events(snapshot)], new, key)
    edit = Edit(label, samples=events, reading=read.reading)
    remarks = [f"No expression can name {quoted(name)}, so that field is left out." for name in unspellable]
    remarks += _numbers_taken_as_text(events, [own for own in inferred if own.name in new], parts)
    edit.remark = " ".join(remarks[:_MAX_REMARKS])
    settled = [
        replace(own, fields=_settled(own.fields, {part.labels.get(own.name, ""): part.type for part in parts}))
        for own in inferred
    ]
    if new:
        edit.merge(define(snapshot, [definition for definition in settled if definition.name in new]))
    for definition in settled:
        edit.merge(extend_definition(snapshot, definition))
    taken = {event.get(fields.EVENT_TYPE) for event in context.of_kind(kinds.INBOUND)} if context else set()
    lacking = [definition for definition in definitions if definition.name not in taken]
    if not lacking:
        edit.remark = edit.remark or "The model takes such events already. These are kept as samples."
    return add_inbound_events(snapshot, context, lacking, parts, events, edit) if lacking else edit


def _numbers_taken_as_text(events: list[Event], new: list[EventDefinition], parts: list[KeyPart]) -> list[str]:
    """Return a remark on each field that is text, although most of its values are numbers."""
    remarks = {}
    for name, candidates in keys.key_candidates(new, events).items():
        for label, type_, values in candidates:
            others = [value for value in values if not is_amount(value)]
            is_id = ends_like_an_id(label) or any(part.labels.get(name) == label for part in parts)
            if type_ is Type.STRING and 2 * len(others) < len(values) and not is_id:
                remarks[label] = f"{label} is taken as text, since it has the text {quoted((others or values)[0])}."
    return list(remarks.values())


def _spellable(data: Any, others: dict[str, None]) -> Any:
    """Return data without the fields that would always read as empty, and collect their names."""
    if isinstance(data, list):
        return [_spellable(item, others) for item in data]
    if not isinstance(data, dict):
        return data
    others.update(dict.fromkeys(name for name in data if name != OWN_VALUE and not is_spellable(name)))
    return {name: _spellable(value, others) for name, value in data.items() if name not in others}


def _context_of(snapshot: ProjectSnapshot, near: Element) -> Element | None:
    assert snapshot.project
    return home_for(kinds.METRIC, near if near.file == snapshot.path else snapshot.project.model.root)


def _settled(
    inferred: dict[str, FieldDefinition], key_types: Mapping[str, Type], above: str = ""
) -> dict[str, FieldDefinition]:
    """Give key fields their key's type. Other ids are text, and other numbers may have fractions that samples lack."""
    settled = {}
    for name, field in inferred.items():
        type_name = field.type_name
        if type_name == "long":
            type_name = "string" if ends_like_an_id(name) else "double"
        if key_type := key_types.get(above + name):
            type_name = field_type_name(key_type)
        children = _settled(field.children, key_types, f"{above}{name}/")
        settled[name] = replace(field, type_name=type_name, children=children)
    return settled
