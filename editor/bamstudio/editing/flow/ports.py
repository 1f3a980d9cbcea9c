"""This module lists the fields of an inbound event with sample values, and what can be made of one."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from bamstudio.analysis.names import path_to
from bamstudio.document.rewriting import NewNode
from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits.field_values import set_field
from bamstudio.editing.edits.metric_types import ZEROS, types_taken_by
from bamstudio.editing.edits.outbound_assignments import assign
from bamstudio.editing.flow.addition import Addition
from bamstudio.editing.flow.comparisons import Proposal, add_to_condition, proposals
from bamstudio.editing.flow.key_changes import key_choices
from bamstudio.editing.flow.naming import kept_name, words_of
from bamstudio.editing.flow.new_nodes import NewElement, holding, row
from bamstudio.editing.flow.rows import add_field_map, add_row, repeating_if_new
from bamstudio.editing.flow.samples import sample_events
from bamstudio.editing.identifiers import free_name, taken_ids
from bamstudio.editing.quick_fix import QuickFix
from bamstudio.editing.rules.operands import Operand, event_fields
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.editing.templates.elements import new_map
from bamstudio.events.event import Event
from bamstudio.events.fields import EventField
from bamstudio.expressions import lexical
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.types import MOMENTS, NUMBERS, Type
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field, Kind

_KEEP_WORDS = {"highest": "maximum", "lowest": "minimum", "sum": "total add", "average": "mean"}
_KEEP_WORDS |= {fields.LATEST_KNOWN: "last known"}
_Use = tuple[str, Element, Callable[[Element], Edit]]
"""A use has a label, the element that it changes, and the function that plans the change."""


class Port(NamedTuple):
    """A port is a field of an inbound event."""

    label: str
    """This is the field's label in the event's shape."""
    type: Type
    sample: str
    """This is the field's value in the project's first sample event that has one, or else empty."""


def ports_of(snapshot: ProjectSnapshot, event: Element) -> list[Port]:
    shape = snapshot.project.analysis.shapes.get(event) if snapshot.project else None
    if shape is None or shape.definition is None:
        return []
    names = (shape.definition.name, *shape.definition.aliases)
    samples = [sample for sample in sample_events(snapshot) if sample.type in names]
    return [Port(field.label, field.type, _first_value(field, samples)) for field in shape.declared_fields()]


def _first_value(field: EventField, samples: list[Event]) -> str:
    for sample in samples:
        with suppress(EvaluationError):
            if (value := field.read(sample)) not in (None, ""):
                return lexical.to_output(value)
    return ""


def fields_of(snapshot: ProjectSnapshot, event: Element, reader: Element | None = None) -> list[Operand]:
    """Return the fields of an inbound event, as its own context or that of `reader` names them."""
    is_readable = snapshot.project and event.kind is kinds.INBOUND and event.id
    return event_fields(event, reader or event, snapshot.project.analysis) if snapshot.project and is_readable else []


def additions_from_field(snapshot: ProjectSnapshot, event: Element, label: str) -> list[Addition]:
    """Return what can be made of a field that is dropped on empty space. The first is a metric of its latest value."""
    field = next((field for field in fields_of(snapshot, event) if field.name == label), None)
    if field is None:
        return []
    name, found = words_of(label), []
    for keep in () if event.is_in_kpi_context else ways_to_keep(field.type):
        words = f"{keep} of {name}" if keep == "sum" else f"{keep.split()[0]} {name}"
        plan = partial(_add_metric, Place.of(event), label, keep)
        found.append(Addition(f"Metric: {words}", plan, kinds.METRIC, _KEEP_WORDS.get(keep, "")))
    for proposal in proposals(field._replace(name=name)):
        rows = [row(kinds.ON_EVENT, event.id), holding(fields.CONDITION, proposal.expression)]
        blank = fields.CONDITION if proposal.is_unfinished else None
        trigger = NewElement(kinds.TRIGGER, proposal.name, rows, {fields.IS_REPEATABLE: "true"}, blank=blank)
        found.append(trigger.offered(f"Trigger when {proposal.label}", event, "if condition"))
        if not event.is_in_kpi_context:
            rows = [row(kinds.INCREMENT, event.id, **{str(fields.CONTROL_IF.attribute): proposal.expression})]
            blank, at = (fields.CONTROL_IF, ((kinds.INCREMENT.tag, 0),)) if proposal.is_unfinished else (None, ())
            counter = NewElement(kinds.COUNTER, f"{proposal.name} count", rows, blank=blank, blank_row=at)
            found.append(counter.offered(f"Counter of {event.name} where {proposal.label}", event, "how many"))
    return [addition._replace(words=f"{addition.words} {label}") for addition in found]


def _add_metric(place: Place, label: str, keep: str, snapshot: ProjectSnapshot) -> Edit:
    event = snapshot.require(place)
    field = next(field for field in fields_of(snapshot, event) if field.name == label)
    name = free_name(kept_name(keep, words_of(label)), taken_ids(event.parent or event, kinds.METRIC))
    type_ = Type.DECIMAL if keep == "average" and field.type is Type.INTEGER else field.type
    start = [holding(fields.DEFAULT, ZEROS[type_])] if keep == "sum" else []
    return NewElement(kinds.METRIC, name, [*start, new_map(field.path)], {fields.KEEP: keep}, type_).add(event)


def ways_to_keep(type_: Type) -> list[str]:
    """Return what a metric of a type can keep, but for the plain latest result, which a missing field would clear."""
    ways = [keep for keep in fields.KEEP.choices if keep != "latest"]
    return ways if type_ in (*NUMBERS, Type.DURATION) else ways[:4] if type_ in MOMENTS else ways[:2]


def field_uses(snapshot: ProjectSnapshot, event: Element, label: str, target: Element) -> list[QuickFix]:
    """Return the ways to use a field on a node, such as in a map, in a condition or as the key."""
    if target.context is None or not event.is_within(target.context):
        return []
    field = next((field for field in fields_of(snapshot, event, target) if field.name == label), None)
    if field is None:
        return []

    def fix(text: str, place: Place, plan: Callable[[Element], Edit]) -> QuickFix:
        return QuickFix(text, lambda current: plan(current.require(place)))

    found = [fix(text, Place.of(element), plan) for text, element, plan in _uses(snapshot, field, target)]
    as_key = list(key_choices(snapshot, field, target))
    return found + as_key if target is event and event.get(fields.CORRELATION).strip() else as_key + found


def _uses(snapshot: ProjectSnapshot, field: Operand, target: Element) -> Iterator[_Use]:
    assert snapshot.project
    assert target.context
    event, analysis = field.element, snapshot.project.analysis
    own_rows = [effect for effect in snapshot.project.causes.effects(event) if effect.owner is target]
    if target.kind is kinds.METRIC:
        yield from _in_metric(field, target, own_rows, types_taken_by(target, snapshot.project))
    elif target.kind is kinds.OUTBOUND:
        shape = analysis.shapes.get(target)
        for emission in own_rows[:1]:
            for own in shape.declared_fields() if shape else ():
                if own.type.accepts(field.type):
                    plan = partial(assign, field_path=own.label, expression=field.path)
                    yield f"Send it as {own.label}", emission, plan
    for proposal in proposals(field):
        if target is event:
            plan = partial(add_to_condition, field=fields.FILTER, proposal=proposal)
            if proposal.is_unfinished or field.type not in (*NUMBERS, Type.DURATION):  # A filter sees no instance.
                yield f"Take only events where {proposal.label}", event, plan
        elif target.kind is kinds.TRIGGER and (own_rows or not target.children):
            tested = [] if own_rows else [row(kinds.ON_EVENT, path_to(event, target.context))]
            yield f"Fire if {proposal.label}", target, partial(_fire_if, proposal, tested)
        else:
            yield from _in_rows(field, target, own_rows, proposal)


def _fire_if(proposal: Proposal, tested: list[NewNode], trigger: Element) -> Edit:
    edit = add_to_condition(trigger, fields.CONDITION, proposal, tested)
    edit.merge(repeating_if_new(trigger))
    return edit


def _in_metric(field: Operand, metric: Element, own_maps: list[Element], taken: list[Type]) -> Iterator[_Use]:
    if metric.flag(fields.IS_KEY) and (own_maps or field.element.choice(fields.NO_MATCH) != "createNewContext"):
        return
    fits = field.type in taken
    if fits and not own_maps:
        yield f"Set to {field.name}", metric, partial(add_field_map, path=field.path, type_=field.type)
    for old in own_maps[:1] if fits else ():
        if field.path not in re.findall(r"[^\s()]+", old.get(fields.MAP_VALUE)):
            yield f"Set to {field.name} instead", old, partial(set_field, field=fields.MAP_VALUE, text=field.path)


def _in_rows(field: Operand, target: Element, own_rows: list[Element], proposal: Proposal) -> Iterator[_Use]:
    """Yield the field's use in the condition of each control or role, be that there already or not."""
    for kind in target.kind.child_kinds if target.kind.is_listed else ():
        condition = next((own for own in kind.fields if own in (fields.CONTROL_IF, rule_kinds.ONLY_IF)), None)
        if condition is None or (kind in (kinds.START, kinds.STOP) and target.get(fields.RUNS_WHILE).strip()):
            continue
        label = f"{kind.label} {field.element.name} if {proposal.label}"
        if present := next((own for own in own_rows if own.kind is kind), None):
            yield label, present, partial(add_to_condition, field=condition, proposal=proposal)
        else:
            yield label, target, partial(_add_row_if, kind, condition, field, proposal)


def _add_row_if(kind: Kind, condition: Field, field: Operand, proposal: Proposal, target: Element) -> Edit:
    assert target.context
    new = row(kind, path_to(field.element, target.context), **{str(condition.attribute): proposal.expression})
    return add_row(target, kind, new, condition if proposal.is_unfinished else None)
