"""This module plans outbound events that work at once: with an event type, and with its fields filled in."""

from collections.abc import Iterator
from functools import partial

from bamstudio.analysis.correlation import full_key
from bamstudio.analysis.reads import inbound_events_read
from bamstudio.document.rewriting import NewNode
from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits.event_definitions import define, extend_definition, free_type_name
from bamstudio.editing.edits.field_values import attribute_to_write, set_field
from bamstudio.editing.edits.outbound_assignments import assign, assignment_to
from bamstudio.editing.edits.structure import add_child, is_blank, remove_blank_rows
from bamstudio.editing.flow.comparisons import path_from
from bamstudio.editing.flow.link import Link
from bamstudio.editing.flow.new_nodes import NewElement, added_place, holding, parent_for
from bamstudio.editing.rules.operands import Operand, written
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.events.definitions import EventDefinition, FieldDefinition, loose_name
from bamstudio.events.fields import EXTENDED_DATA
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element

_MESSAGE = "message"
_FIELD_TYPES = {Type.INTEGER: "long", Type.DECIMAL: "double"}


def add_alert(snapshot: ProjectSnapshot, source: Element, message: str = "") -> Edit:
    """Plan an outbound event, of a new type, that is emitted on an event, a trigger or a rule.

    `message` is the expression for its message, which is otherwise the name of the source.
    """
    context, edit = parent_for(kinds.OUTBOUND, source), Edit("Add outbound event")
    node = NewElement(kinds.OUTBOUND, f"{source.name} alert").node(context, edit)
    definition, values = _new_type(snapshot, node.attributes["displayName"], context, source, edit)
    values[_MESSAGE] = message or values[_MESSAGE]
    node.attributes[attribute_to_write(fields.EVENT_TYPE, context.node)] = definition.name
    node.children.append(_emission(node.attributes["id"], source.id, values))
    edit.leads_to = added_place(add_child(context, kinds.OUTBOUND, node, edit))
    return edit


def emit_on(snapshot: ProjectSnapshot, event: Element, source: Element) -> Edit:
    """Plan emitting an outbound event on a source. A map that waits for its trigger gets that one."""
    assert event.context
    path, edit = path_from(event.context, source) or "", Edit(f"Link to {event.name}", leads_to=Place.of(event))
    for emission in event.of_kind(kinds.EMISSION):
        if not emission.get(fields.EMIT_TRIGGER).strip() and not is_blank(emission):
            edit.merge(set_field(emission, fields.EMIT_TRIGGER, path))
            return edit
    if event.get(fields.EVENT_TYPE) or event.of_kind(kinds.EVENT_PART):
        node = _emission(event.id, path, _fitting_values(snapshot, event, source))
        node.children[1:] = _as_in_other_maps(snapshot, event) or node.children[1:]
    else:
        definition, values = _new_type(snapshot, event.name, event.context, source, edit)
        edit.merge(set_field(event, fields.EVENT_TYPE, definition.name))
        node = _emission(event.id, path, values)
    add_child(event, kinds.EMISSION, node, edit).merge(remove_blank_rows(event))
    position = sum(not is_blank(emission) for emission in event.of_kind(kinds.EMISSION))
    unfilled = Place(event.file, (*event.address, (kinds.EMISSION.tag, position)), fields.ASSIGNED_VALUE)
    edit.leads_to = Place.of(event) if node.children[1:] else unfilled
    return edit


def links_to_fields(snapshot: ProjectSnapshot, value: Operand, event: Element) -> Iterator[Link]:
    """Yield the ways to send a value in an outbound event: in a field that is still free, or in a new one."""
    assert snapshot.project
    shape, place = snapshot.project.analysis.shapes.get(event), Place.of(event)
    emissions = event.of_kind(kinds.EMISSION)
    if shape is None or shape.definition is None or not emissions:
        return

    def send(label: str, new: EventDefinition | None, current: ProjectSnapshot) -> Edit:
        edit = extend_definition(current, new) if new else Edit("")
        for emission in current.require(place).of_kind(kinds.EMISSION):
            edit.merge(assign(emission, label, value.path))
        edit.label, edit.leads_to = f"Link to {event.name}", place
        return edit

    label = value.element.column_name
    is_free = loose_name(label) not in map(loose_name, shape.definition.fields)
    if is_free and shape.definition.file in snapshot.outlines:
        new = EventDefinition(
            shape.definition.name, fields={label: FieldDefinition(label, field_type_name(value.type))}
        )
        yield Link(f"Send {value.name} too", kinds.ASSIGNMENT, partial(send, label, new), may_loop=True)
    for field in shape.declared_fields():
        if field.type.accepts(value.type) and not any(assignment_to(emission, field.label) for emission in emissions):
            yield Link(f"Send it as {field.label}", kinds.ASSIGNMENT, partial(send, field.label, None), may_loop=True)


def field_type_name(type_: Type) -> str:
    return _FIELD_TYPES.get(type_, str(type_))


def _new_type(
    snapshot: ProjectSnapshot, name: str, context: Element, source: Element, edit: Edit
) -> tuple[EventDefinition, dict[str, str]]:
    """Add a type with the context's key and a message to `edit`, and return it with the value of each field."""
    keys = {key.id: key for key in full_key(context) if key.id and key.value_type}
    types = {_MESSAGE: Type.STRING} | {id_: key.value_type or Type.STRING for id_, key in keys.items()}
    declared = {id_: FieldDefinition(id_, field_type_name(type_)) for id_, type_ in types.items()}
    definition = EventDefinition(free_type_name(snapshot, name), fields=declared)
    edit.merge(define(snapshot, [definition]))
    return definition, {_MESSAGE: written(source.name)} | {
        id_: path_from(context, key) or "" for id_, key in keys.items()
    }


def _fitting_values(snapshot: ProjectSnapshot, event: Element, source: Element) -> dict[str, str]:
    """Return an expression for each field of the event that is named like a value of its context."""
    assert snapshot.project
    assert event.context
    shape = snapshot.project.analysis.shapes.get(event)
    by_name = {loose_name(value.id): value for value in event.context.values}
    values = {}
    for field in shape.declared_fields() if shape else ():
        value = by_name.get(loose_name(field.label))
        if value and value.value_type and field.type.accepts(value.value_type):
            values[field.label] = value.id
        elif loose_name(field.label) == _MESSAGE and field.type is Type.STRING:
            values[field.label] = written(source.name)
    return values


def _as_in_other_maps(snapshot: ProjectSnapshot, event: Element) -> list[NewNode]:
    """Return the assignments of the event's first map, but for those that read an event, which may not be present."""
    assert snapshot.project
    first = next((emission for emission in event.of_kind(kinds.EMISSION) if emission.children), None)
    nodes = [
        _assignment(assignment.get(fields.ASSIGNED_FIELD), assignment.get(fields.ASSIGNED_VALUE))
        for assignment in (first.children if first else ())
        if not inbound_events_read(snapshot.project.analysis.term(assignment, fields.ASSIGNED_VALUE))
    ]
    return _wrapped(nodes)


def _emission(event_id: str, path: str, values: dict[str, str]) -> NewNode:
    assignments = [_assignment(f"{event_id}/{EXTENDED_DATA}/{label}", text) for label, text in values.items()]
    return NewNode(kinds.EMISSION.tag, children=[holding(fields.EMIT_TRIGGER, path), *_wrapped(assignments)])


def _assignment(left: str, right: str) -> NewNode:
    return NewNode(kinds.ASSIGNMENT.tag, {"leftValue": left, "rightValue": right})


def _wrapped(assignments: list[NewNode]) -> list[NewNode]:
    *outer, inner = kinds.ASSIGNMENT.within
    return [NewNode(inner, children=assignments).inside(outer)] if assignments else []
