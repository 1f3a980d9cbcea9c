"""These quick fixes give a new inbound event its correlation, and a key its map."""

from collections.abc import Iterator
from functools import partial

from bamstudio.analysis.correlation import contexts_down_to, full_key, instance_search
from bamstudio.analysis.plans import key_maps
from bamstudio.analysis.reads import FieldRead
from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits.field_values import field_replacements
from bamstudio.editing.edits.structure import add_child
from bamstudio.editing.quick_fix import QuickFix
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.editing.templates.elements import new_map
from bamstudio.events.definitions import loose_name
from bamstudio.events.fields import EXTENDED_DATA
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element

_MAX_FIXES = 3


def correlation_fixes(snapshot: ProjectSnapshot, event: Element) -> Iterator[QuickFix]:
    """Yield fixes that correlate an event by the fields that are likely to hold its context's key."""
    if not (snapshot.project and event.kind is kinds.INBOUND and event.context and event.context.keys):
        return
    if event.get(fields.CORRELATION).strip() or event not in snapshot.project.analysis.shapes:
        return
    keys = full_key(event.context)
    matches = [_matching_fields(snapshot, event, key) for key in keys]
    if all(matches):
        choices = [[labels[0] for labels in matches]]
    else:
        choices = (
            [[label] for label in _fields_of_type(snapshot, event, keys[0])[:_MAX_FIXES]] if len(keys) == 1 else []
        )
    for labels in choices:
        yield QuickFix(f"Correlate by {' and '.join(labels)}", partial(correlate, Place.of(event), labels))


def key_map_fixes(snapshot: ProjectSnapshot, event: Element, key: Element) -> Iterator[QuickFix]:
    """Yield fixes that set a key from a likely field of the event."""
    places = Place.of(event), Place.of(key)

    def plan(label: str, current: ProjectSnapshot) -> Edit:
        its_event, its_key = map(current.require, places)
        return _add_key_map(its_event, its_key, label, Edit("Add the key's map"))

    for label in _matching_fields(snapshot, event, key)[:1] or _fields_of_type(snapshot, event, key)[:_MAX_FIXES]:
        yield QuickFix(f"Set it from {label} of {event.name}", partial(plan, label))


def _matching_fields(snapshot: ProjectSnapshot, event: Element, key: Element) -> list[str]:
    """Return the event's fields that are named like the key, or like a field already correlated with it."""
    assert snapshot.project
    analysis = snapshot.project.analysis
    probes = (
        instance_search(inbound, analysis).probes.get(key)
        for inbound in analysis.inbound_events
        if inbound.is_within(key.context)
    )
    names = {key.id, key.name, *(probe.field.label for probe in probes if isinstance(probe, FieldRead))}
    return [label for label in _fields_of_type(snapshot, event, key) if loose_name(label) in map(loose_name, names)]


def _add_key_map(event: Element, key: Element, label: str, edit: Edit) -> Edit:
    add_child(key, kinds.MAP, new_map(f"{event.id}/{EXTENDED_DATA}/{label}"), edit)
    edit.leads_to = None
    return edit


def _fields_of_type(snapshot: ProjectSnapshot, event: Element, key: Element) -> list[str]:
    shape = snapshot.project.analysis.shapes.get(event) if snapshot.project else None
    declared = shape.declared_fields() if shape else ()
    return [field.label for field in declared if key.value_type and key.value_type.accepts(field.type)]


def correlate(place: Place, labels: list[str], snapshot: ProjectSnapshot) -> Edit:
    """Plan correlating an event by these fields, one for each part of the full key."""
    event = snapshot.require(place)
    assert event.context
    pairs = list(zip(full_key(event.context), labels, strict=True))
    contexts = contexts_down_to(event)[::-1]
    terms = (
        f"{event.id}/{EXTENDED_DATA}/{label} = {'../' * contexts.index(key.context or key)}{key.id}"
        for key, label in pairs
    )
    values = {fields.CORRELATION: " and ".join(terms), fields.ONE_MATCH: event.get(fields.ONE_MATCH) or "deliverEvent"}
    if not event.get(fields.NO_MATCH) and not event.context.creating_events:
        values[fields.NO_MATCH] = "createNewContext"
    edit = Edit("Correlate")
    # Attributes go first: a first child turns `<inboundEvent/>` into two tags, right where they are added.
    for field in sorted(values, key=lambda field: bool(field.within)):
        edit.add(event.file, field_replacements(event, field, values[field]))
    if values.get(fields.NO_MATCH, event.get(fields.NO_MATCH)) == "createNewContext":
        filled = [key_map.owner for key_map in key_maps(event, snapshot.project.causes)] if snapshot.project else []
        for key, label in pairs:
            if key.context is event.context and key not in filled:
                _add_key_map(event, key, label, edit)
    return edit
