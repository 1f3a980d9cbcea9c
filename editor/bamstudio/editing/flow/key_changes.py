"""This module plans finding instances by another field, as when the key was guessed wrong."""

from collections.abc import Iterator
from functools import partial

from bamstudio.analysis.correlation import full_key
from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits.chaining import followed_by
from bamstudio.editing.edits.field_values import set_field
from bamstudio.editing.edits.structure import add_children
from bamstudio.editing.flow.keys import KeyCandidate, matching_field
from bamstudio.editing.flow.naming import thing_named_by, with_name, words_of
from bamstudio.editing.flow.uses import removals
from bamstudio.editing.quick_fix import QuickFix
from bamstudio.editing.rules.operands import Operand, event_fields, path_in, syntax_of
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.editing.templates.elements import new_map
from bamstudio.expressions.syntax import Operation
from bamstudio.expressions.types import NUMBERS, Type
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import FieldKind

_CREATES = "createNewContext"


def key_choices(snapshot: ProjectSnapshot, field: Operand, target: Element) -> Iterator[QuickFix]:
    """Yield the ways to use a field, which is dropped on its own event or on the key, to find instances."""
    assert snapshot.project
    event, context = field.element, target.context
    keys = full_key(context) if context and event.context is context else []
    if context is None or len(keys) != 1 or target not in (event, *keys) or field.type not in (Type.STRING, *NUMBERS):
        return
    key, place = keys[0], Place.of(event)
    if event.get(fields.CORRELATION).strip() == f"{field.path} = {key.id}" or key.parent is not context:
        return
    fits = key.value_type is not None and key.value_type.accepts(field.type)
    is_plain = not context.of_kind(kinds.CONTEXT) and all(map(_has_plain_correlation, context.of_kind(kinds.INBOUND)))
    is_shared = all(_like(snapshot, other, field.name, field.type) for other in context.of_kind(kinds.INBOUND))
    making = [QuickFix(f"Make {field.name} the key", partial(_make_key, place, field.name))]
    making = making if is_plain and (fits or _may_change_type(snapshot, key)) and (is_shared or target is key) else []
    finding = [QuickFix(f"Find the instance of {event.name} by {field.name}", partial(_find_by, place, field.name))]
    finding = finding if fits else []
    yield from making + finding if is_shared else finding + making


def _may_change_type(snapshot: ProjectSnapshot, key: Element) -> bool:
    """Tell whether a key is only counted, and neither read by a node nor given to a look-up of its context."""
    assert snapshot.project
    assert key.context
    naming = snapshot.project.mentions.from_outside(key.context)
    is_looked_up = any(mention.field.kind is FieldKind.EXPRESSION for mention in naming)
    return not is_looked_up and all(
        node.kind in (kinds.KPI, kinds.CUBE) for node in snapshot.project.flow.graph.succ[key]
    )


def _like(snapshot: ProjectSnapshot, event: Element, label: str, type_: Type) -> Operand | None:
    """Return the event's field that is named like another, if a key of this type can hold it."""
    own = _fields(snapshot, event)
    fitting = [KeyCandidate(name, field.type, []) for name, field in own.items() if type_.accepts(field.type)]
    match = matching_field(fitting, {KeyCandidate(label, type_, []).name}, set())
    return own[match.label] if match else None


def _has_plain_correlation(event: Element) -> bool:
    text = event.get(fields.CORRELATION).strip()
    tree = syntax_of(text)
    return not text or (
        isinstance(tree, Operation) and tree.operator in ("=", "eq") and all(map(path_in, tree.operands))
    )


def _fields(snapshot: ProjectSnapshot, event: Element) -> dict[str, Operand]:
    assert snapshot.project
    return {field.name: field for field in event_fields(event, event, snapshot.project.analysis)}


def _find_by(place: Place, label: str, snapshot: ProjectSnapshot) -> Edit:
    event = snapshot.require(place)
    return _correlate(snapshot, {event: _fields(snapshot, event)[label]}, Edit("Correlate", leads_to=place))


def _make_key(place: Place, label: str, snapshot: ProjectSnapshot) -> Edit:
    """Plan correlating all events of a context by a field. Names that were taken from the old key follow."""
    event = snapshot.require(place)
    assert event.context
    context, key, field = event.context, event.context.keys[0], _fields(snapshot, event)[label]
    edit = Edit(f"Make {label} the key", leads_to=Place.of(key))
    key_type = key.value_type if key.value_type and key.value_type.accepts(field.type) else field.type
    found = {other: _like(snapshot, other, label, key_type) for other in (event, *context.of_kind(kinds.INBOUND))}
    _correlate(snapshot, found | {event: field}, edit)
    if key_type is not key.value_type:
        edit.merge(set_field(key, fields.VALUE_TYPE, key_type))
    if lacking := [other for other, own in found.items() if own is None]:
        edit.leads_to = Place.of(lacking[0], fields.CORRELATION)
        edit.remark = f"{lacking[0].name} has no {label}. It is ignored until you say how it finds its instance."
    renamed = {Place.of(key): words_of(label)}
    if context.name in (thing_named_by(key.name), "Case"):
        renamed[Place.of(context)] = thing_named_by(label) or "Case"

    def rename(current: ProjectSnapshot) -> Edit:
        renaming = Edit("")
        for own_place, name in renamed.items():
            with_name(current, current.require(own_place), name, renaming)
        return renaming

    return followed_by(snapshot, edit, rename)


def _correlate(snapshot: ProjectSnapshot, by_event: dict[Element, Operand | None], edit: Edit) -> Edit:
    """Make an edit correlate each event by its field, and set the key from that. An event with none is ignored."""
    assert snapshot.project
    context = next(iter(by_event)).context
    assert context
    key = context.keys[0]
    creating = [event for event in context.creating_events if by_event.get(event, True)] or list(by_event)[:1]
    for event, field in by_event.items():
        if (event in creating) != (event.get(fields.NO_MATCH) == _CREATES):
            edit.merge(set_field(event, fields.NO_MATCH, _CREATES if event in creating else "ignore"))
        edit.merge(set_field(event, fields.ONE_MATCH, event.get(fields.ONE_MATCH) or "deliverEvent" if field else ""))
        edit.merge(set_field(event, fields.CORRELATION, f"{field.path} = {key.id}" if field else ""))
    causes = snapshot.project.causes.causes
    old = [own for own in key.of_kind(kinds.MAP) if not causes[own] or not by_event.keys().isdisjoint(causes[own])]
    new = [field.path for event, field in by_event.items() if field and event in creating]
    for own, path in zip(old, new, strict=False):
        edit.merge(set_field(own, fields.MAP_VALUE, path))
    return add_children(key, list(map(new_map, new[len(old) :])), edit).add(key.file, removals(old[len(new) :]))
