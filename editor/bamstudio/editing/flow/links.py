"""This module lists the links that can be made from one node of the monitoring flow to another."""

from collections.abc import Iterator
from functools import partial

from bamstudio.analysis.names import named_by, path_to
from bamstudio.document.rewriting import NewNode
from bamstudio.document.text import Replacement, splice
from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits.metric_types import types_taken_by
from bamstudio.editing.edits.structure import add_children, is_blank
from bamstudio.editing.flow.alerts import emit_on, links_to_fields
from bamstudio.editing.flow.comparisons import (
    add_to_condition,
    are_comparable,
    operand_of,
    path_from,
    proposals,
    tests_for,
)
from bamstudio.editing.flow.link import Link, fill, planned_on
from bamstudio.editing.flow.new_nodes import row
from bamstudio.editing.flow.outside_links import links_from_agent, links_to_connectivity
from bamstudio.editing.flow.ports import fields_of
from bamstudio.editing.flow.rows import add_field_map, add_map, add_row
from bamstudio.editing.flow.summary_links import links_to_cube, links_to_kpi
from bamstudio.editing.flow.uses import ROW_CONDITIONS
from bamstudio.editing.quick_fix import QuickFix
from bamstudio.editing.rules.operands import Operand, constant_in, operands_of, path_in, syntax_of
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.events.definitions import loose_name
from bamstudio.events.fields import PREDEFINED_DATA
from bamstudio.expressions.syntax import Operation
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field

_MAX_FIELDS = 12
_OCCURRENCES = (kinds.INBOUND, kinds.TRIGGER, *rule_kinds.RULES)
_CONDITIONS = {
    kinds.TRIGGER: [(fields.CONDITION, "Fire if")],
    kinds.STOPWATCH: [(fields.RUNS_WHILE, "Run while")],
    rule_kinds.SUSTAINED: [(rule_kinds.CONDITION, "Watch whether"), (rule_kinds.CLEARS_WHEN, "Clear when")],
    rule_kinds.PROMISE: [(rule_kinds.PAUSED_WHILE, "Pause while")],
}
"""This maps a kind to the conditions in which a link can use a value, each with the start of the link's label."""


def link_choices(snapshot: ProjectSnapshot, source: Element, target: Element) -> list[QuickFix]:
    """Return the ways to link two elements, leaving out links that exist already or would be errors."""
    return [QuickFix(link.label, link.plan) for link in links(snapshot, source, target)]


def links(snapshot: ProjectSnapshot, source: Element, target: Element) -> list[Link]:
    project = snapshot.project
    if project is None or source is target or not source.id or target not in project.flow.graph:
        return []
    if source.context and target.context and target.kind is not kinds.KPI and not _are_nested(source, target):
        return []
    present = {effect.kind for effect in project.causes.effects(source) if effect.owner is target}
    found = [link for link in _all_links(snapshot, source, target) if link.meaning not in present]
    is_upstream = found and source in project.flow.driven_by(target)
    return [link for link in found if link.may_loop] if is_upstream else found


def _are_nested(source: Element, target: Element) -> bool:
    """Tell whether the context of one node is that of the other, or lies around it."""
    return source.is_within(target.context) or target.is_within(source.context)


def _all_links(snapshot: ProjectSnapshot, source: Element, target: Element) -> Iterator[Link]:
    assert snapshot.project
    if source.kind in kinds.AGENTS:
        yield from links_from_agent(snapshot, source, target)
    elif target.kind is kinds.KPI:
        yield from links_to_kpi(snapshot, source, target)
    elif target.kind is kinds.CUBE:
        yield from links_to_cube(source, target)
    elif target.context is None:
        yield from links_to_connectivity(source, target)
    elif source.context:
        if source.is_within(target.context):
            yield from _maps(snapshot, source, target) if target.kind is kinds.METRIC else _rows(source, target)
        if operand := operand_of(source, target.context):
            yield from _reads(snapshot, operand, target)
            if target.is_within(source.context) and not snapshot.project.flow.graph.has_edge(source, target):
                is_outbound = target.kind is kinds.OUTBOUND
                yield from links_to_fields(snapshot, operand, target) if is_outbound else _in_rows(operand, target)


def _rows(source: Element, target: Element) -> Iterator[Link]:
    assert target.context
    path, places = path_to(source, target.context), (Place.of(target), Place.of(source))
    for kind in target.kind.child_kinds:
        field = kind.reference
        if field is None or source.kind.tag not in field.targets or kind in (kinds.WRITES, kinds.EMITS):
            continue
        if field in fields.OWN_REFERENCES and source.parent is not target.parent:
            continue
        if kind in (kinds.START, kinds.STOP) and target.get(fields.RUNS_WHILE).strip():
            continue
        if kind is kinds.EMISSION:
            yield Link(f"Emit on {source.name}", kind, lambda now: emit_on(now, *map(now.require, places)))
        elif kind is kinds.AFTER_DURATION:
            yield Link("When it reaches…", kind, planned_on(target, partial(_add_deadline, source.name, path)), True)
        else:
            yield Link(
                f"{kind.label} {source.name}",
                kind,
                planned_on(target, partial(add_row, kind=kind, new=row(kind, path))),
            )


def _add_deadline(name: str, path: str, trigger: Element) -> Edit:
    edit = add_row(trigger, kinds.AFTER_DURATION, row(kinds.AFTER_DURATION, path), fields.DUE_DURATION)
    edit.label = f"Test {trigger.name} when {name} reaches a duration"
    return edit


def _maps(snapshot: ProjectSnapshot, source: Element, metric: Element) -> Iterator[Link]:
    assert snapshot.project
    assert metric.context
    path, wanted, is_key = path_to(source, metric.context), metric.value_type, metric.flag(fields.IS_KEY)
    values: list[tuple[str, str, Type | None]] = []
    if source.kind is kinds.INBOUND:
        values += ((field.name, field.path, field.type) for field in fields_of(snapshot, source, metric.context))
        values += [] if is_key else [("its time", f"{path}/{PREDEFINED_DATA}/creationTime", Type.DATE_TIME)]
    elif is_key:
        return
    elif source.kind in rule_kinds.RULES:
        given = ((name, value) for name, value in source.by_id.items() if value.kind is rule_kinds.RULE_VALUE)
        values += ((value.name, f"{path}/{name}", value.value_type) for name, value in given)
    elif source.kind in (kinds.METRIC, kinds.COUNTER, kinds.STOPWATCH):
        values.append((source.name, path, source.value_type))
    if is_key and source.choice(fields.NO_MATCH) != "createNewContext":
        return
    taken, blank = (
        types_taken_by(metric, snapshot.project),
        fields.MAP_TRIGGER if source.kind is kinds.STOPWATCH else None,
    )
    fitting = [value for value in values if value[2] in taken]
    is_rule = source.kind in rule_kinds.RULES
    fitting.sort(
        key=lambda value: (loose_name(value[0]) not in loose_name(metric.id), is_rule and value[2] is not wanted)
    )
    for name, expression, type_ in fitting[:_MAX_FIELDS]:
        adding = partial(add_map, expression=expression, type_=type_, blank=blank)
        if source.kind is kinds.INBOUND:
            adding = partial(add_field_map, path=expression, type_=type_)
        label = f"Set to {name}" + " when…" * bool(blank)
        yield Link(label, kinds.MAP, planned_on(metric, adding), expression=expression)
    if source.kind in _OCCURRENCES and not is_key:
        adding = partial(add_map, expression="", when=path, blank=fields.MAP_VALUE)
        yield Link(f"On {source.name}, set to…", kinds.MAP, planned_on(metric, adding))


def _reads(snapshot: ProjectSnapshot, operand: Operand, target: Element) -> Iterator[Link]:
    """Yield the uses of a value in the target's conditions and limits."""
    assert snapshot.project
    assert target.context
    value, is_trigger = operand.element, target.kind is kinds.TRIGGER
    is_steady = target.is_within(value.context) and value.kind is not kinds.STOPWATCH
    if not (is_steady or (is_trigger and (target.children or value.kind is not kinds.STOPWATCH))):
        return
    is_tested = is_trigger and bool(target.children)
    is_controlled = any(not is_blank(control) for control in target.of_kind(kinds.START, kinds.STOP))
    for field, words in () if is_controlled else _CONDITIONS.get(target.kind, ()):
        tree = syntax_of(target.get(field))
        if tree and any(path_in(part) == operand.path for part in tree.walk()):
            continue
        yield from _in_place_of_constants(snapshot, operand, target, field)
        for proposal in proposals(operand):
            tested = _new_tests(snapshot, target, operand, tests_for(operand, proposal))
            testing = partial(add_to_condition, field=field, proposal=proposal, tested=tested)
            yield Link(f"{words} {proposal.label}", field, planned_on(target, testing), is_tested)
    is_duration = operand.type is Type.DURATION and is_steady
    for field in (limit for limit in rule_kinds.LIMITS if is_duration and limit in target.kind.fields):
        if target.get(field).strip() != operand.path:
            yield Link(
                f"Take {operand.name} as the limit", field, planned_on(target, partial(fill, field, operand.path))
            )
    if is_trigger and is_steady and operand.type is Type.DATE_TIME:
        deadline = NewNode(kinds.AT_DEADLINE.tag, {"expression": operand.path})
        adding = partial(add_row, kind=kinds.AT_DEADLINE, new=deadline)
        yield Link(f"When the clock reaches {operand.name}", kinds.AT_DEADLINE, planned_on(target, adding))


def _in_rows(operand: Operand, target: Element) -> Iterator[Link]:
    """Yield the uses of a value in the condition of each of the target's controls or roles."""
    for own in target.children:
        field, reference = own.kind.fields[-1], own.kind.reference
        if field in ROW_CONDITIONS and reference and (cause := named_by(own, reference)):
            for proposal in proposals(operand):
                testing = planned_on(own, partial(add_to_condition, field=field, proposal=proposal))
                yield Link(f"{own.kind.label} {cause.name} only if {proposal.label}", field, testing)


def _new_tests(snapshot: ProjectSnapshot, holder: Element, operand: Operand, rows: list[NewNode]) -> list[NewNode]:
    """Return those of the rows that a trigger needs, so as to notice when a value makes its condition true.

    One that is tested on an event or by a timer is meant to fire only then, and needs none.
    """
    assert snapshot.project
    value, sources = operand.element, holder.children
    if holder.kind is not kinds.TRIGGER or operand.path.startswith("..") or value.kind is kinds.STOPWATCH:
        return []
    if value.kind is kinds.KPI:
        return [] if sources else [NewNode(kinds.PERIOD.tag, {"minutes": "5"})]
    if any(source.kind is not kinds.ON_VALUE_CHANGE for source in sources):
        return []
    assert holder.context
    driven = {path_from(holder.context, node) for node in snapshot.project.flow.driven_by(holder) if node.id}
    left_out = {*driven, *(source.node.get("ref") for source in sources)}
    return [new for new in rows if left_out.isdisjoint((ref := new.attributes["ref"], ref.rpartition("/")[0] or ref))]


def _with_tests(field: Field, text: str, tested: list[NewNode], holder: Element) -> Edit:
    return add_children(holder, tested, fill(field, text, holder))


def _in_place_of_constants(
    snapshot: ProjectSnapshot, operand: Operand, target: Element, field: Field
) -> Iterator[Link]:
    assert snapshot.project
    text = target.get(field)
    tree = syntax_of(text)
    known = operands_of(target, snapshot.project.analysis) if tree and operand.element is operand.element.owner else {}
    for part in tree.walk() if tree and known else ():
        if isinstance(part, Operation) and len(part.operands) == 2:
            left, right = known.get(path_in(part.operands[0])), part.operands[1]
            if left and constant_in(right) is not None and are_comparable(left.type, operand.type):
                new, _ = splice(text, [Replacement(right.start, right.end, operand.path)])
                label = f"Use {operand.name} in place of {text[right.start : right.end]}"
                tested = _new_tests(snapshot, target, operand, [row(kinds.ON_VALUE_CHANGE, operand.path)])
                yield Link(label, field, planned_on(target, partial(_with_tests, field, new, tested)))
