"""This module lists the links that can be made from one node of the monitoring flow to another."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from bamstudio.analysis.binding_links import emitted_type, sent_types
from bamstudio.analysis.names import named_by, path_to, subject_of
from bamstudio.document.rewriting import NewNode
from bamstudio.document.text import Replacement, splice
from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits.field_values import set_field
from bamstudio.editing.edits.metric_types import takes_any_type
from bamstudio.editing.edits.structure import add_child, is_blank, remove_blank_rows
from bamstudio.editing.flow import summaries
from bamstudio.editing.flow.alerts import emit_on
from bamstudio.editing.flow.comparisons import Proposal, add_to_condition, are_comparable, operand_of, proposals
from bamstudio.editing.flow.new_nodes import row
from bamstudio.editing.flow.ports import fields_of
from bamstudio.editing.flow.rows import add_map, add_row
from bamstudio.editing.quick_fix import EditPlanner, QuickFix
from bamstudio.editing.rules.operands import Operand, constant_in, operands_of, path_in, syntax_of
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.events.fields import PREDEFINED_DATA
from bamstudio.expressions.syntax import Operation
from bamstudio.expressions.types import Type
from bamstudio.model import connectivity_kinds, fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field, Kind

_MAX_FIELDS = 12
_OCCURRENCES = (kinds.INBOUND, kinds.TRIGGER, *rule_kinds.RULES)
_CONDITIONS = {
    kinds.TRIGGER: [(fields.CONDITION, "Fire if")],
    kinds.STOPWATCH: [(fields.RUNS_WHILE, "Run while")],
    rule_kinds.SUSTAINED: [(rule_kinds.CONDITION, "Watch whether"), (rule_kinds.CLEARS_WHEN, "Clear when")],
    rule_kinds.PROMISE: [(rule_kinds.PAUSED_WHILE, "Pause while")],
}
"""This maps a kind to the conditions in which a link can use a value, each with the start of the link's label."""


class Link(NamedTuple):
    """A link is one way to join two nodes. Its meaning is the kind of row that it adds, or the field that it fills."""

    label: str
    meaning: Kind | Field
    plan: EditPlanner


def link_choices(snapshot: ProjectSnapshot, source: Element, target: Element) -> list[QuickFix]:
    """Return the ways to link two elements, leaving out links that exist already or would be errors."""
    return [QuickFix(link.label, link.plan) for link in links(snapshot, source, target)]


def links(snapshot: ProjectSnapshot, source: Element, target: Element) -> list[Link]:
    project = snapshot.project
    if project is None or source is target or not source.id or target not in project.flow.graph:
        return []
    present = {effect.kind for effect in project.causes.effects(source) if effect.owner is target}
    found = [link for link in _all_links(snapshot, source, target) if link.meaning not in present]
    return found if found and source not in project.flow.driven_by(target) else []


def _on(element: Element, plan: Callable[[Element], Edit]) -> EditPlanner:
    place = Place.of(element)
    return lambda snapshot: plan(snapshot.require(place))


def _all_links(snapshot: ProjectSnapshot, source: Element, target: Element) -> Iterator[Link]:
    if source.kind in kinds.AGENTS:
        yield from _from_agent(snapshot, source, target)
    elif target.kind is kinds.KPI:
        yield from _to_kpi(source, target)
    elif target.kind is kinds.CUBE:
        yield from _to_cube(source, target)
    elif target.context is None:
        yield from _to_connectivity(source, target)
    elif source.context:
        if source.is_within(target.context):
            yield from _maps(snapshot, source, target) if target.kind is kinds.METRIC else _rows(source, target)
        if operand := operand_of(source, target.context):
            yield from _reads(snapshot, operand, target)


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
            adding = partial(add_row, kind=kind, new=row(kind, path), blank=fields.DUE_DURATION)
            yield Link("When it reaches…", kind, _on(target, adding))
        else:
            yield Link(
                f"{kind.label} {source.name}", kind, _on(target, partial(add_row, kind=kind, new=row(kind, path)))
            )


def _maps(snapshot: ProjectSnapshot, source: Element, metric: Element) -> Iterator[Link]:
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
    is_free, blank = takes_any_type(metric), fields.MAP_TRIGGER if source.kind is kinds.STOPWATCH else None
    fitting = [value for value in values if value[2] and (is_free or (wanted and wanted.accepts(value[2])))]
    fitting.sort(key=lambda value: source.kind in rule_kinds.RULES and value[2] is not wanted)
    for name, expression, type_ in fitting[:_MAX_FIELDS]:
        adding = partial(add_map, expression=expression, type_=type_, blank=blank)
        yield Link(f"Set to {name}" + " when…" * bool(blank), kinds.MAP, _on(metric, adding))
    if source.kind in _OCCURRENCES and not is_key:
        adding = partial(add_map, expression="", when=path, blank=fields.MAP_VALUE)
        yield Link(f"On {source.name}, set to…", kinds.MAP, _on(metric, adding))


def _reads(snapshot: ProjectSnapshot, operand: Operand, target: Element) -> Iterator[Link]:
    """Yield the uses of a value in the target's conditions and limits."""
    assert snapshot.project
    assert target.context
    value, is_trigger = operand.element, target.kind is kinds.TRIGGER
    is_steady = target.is_within(value.context) and value.kind is not kinds.STOPWATCH
    if not (is_steady or (is_trigger and (target.children or value.kind is not kinds.STOPWATCH))):
        return
    is_controlled = any(not is_blank(control) for control in target.of_kind(kinds.START, kinds.STOP))
    for field, words in () if is_controlled else _CONDITIONS.get(target.kind, ()):
        tree = syntax_of(target.get(field))
        if tree and any(path_in(part) == operand.path for part in tree.walk()):
            continue
        yield from _in_place_of_constants(snapshot, operand, target, field)
        for proposal in proposals(operand):
            testing = partial(_add_test, field=field, proposal=proposal, operand=operand)
            yield Link(f"{words} {proposal.label}", field, _on(target, testing))
    is_duration = operand.type is Type.DURATION and is_steady
    for field in (limit for limit in rule_kinds.LIMITS if is_duration and limit in target.kind.fields):
        if target.get(field).strip() != operand.path:
            yield Link(f"Take {operand.name} as the limit", field, _on(target, partial(_set, field, operand.path)))
    if is_trigger and is_steady and operand.type is Type.DATE_TIME:
        deadline = NewNode(kinds.AT_DEADLINE.tag, {"expression": operand.path})
        adding = partial(add_row, kind=kinds.AT_DEADLINE, new=deadline)
        yield Link(f"When the clock reaches {operand.name}", kinds.AT_DEADLINE, _on(target, adding))


def _add_test(holder: Element, field: Field, proposal: Proposal, operand: Operand) -> Edit:
    """Plan a comparison in a condition. A trigger that nothing tests yet is then tested when the value can change."""
    if holder.kind is not kinds.TRIGGER or holder.children or operand.path.startswith(".."):
        return add_to_condition(holder, field, proposal)
    is_kpi = operand.element.kind is kinds.KPI
    tested = NewNode(kinds.PERIOD.tag, {"minutes": "5"}) if is_kpi else row(kinds.ON_VALUE_CHANGE, operand.path)
    return add_to_condition(holder, field, proposal, tested)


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
                yield Link(label, field, _on(target, partial(_set, field, new)))


def _set(field: Field, text: str, element: Element, is_unfinished: bool = False) -> Edit:
    leads_to = Place.of(element, field) if is_unfinished else Place.of(element.owner)
    return Edit(f"Link to {element.owner.name}", set_field(element, field, text).changes, leads_to)


def _from_agent(snapshot: ProjectSnapshot, agent: Element, target: Element) -> Iterator[Link]:
    assert snapshot.project
    is_permitted = agent in snapshot.project.causes.agents_of.get(target, [])
    if is_permitted or agent.parent is not target.parent or target.flag(fields.IS_KEY):
        return
    if agent.kind is kinds.SCORING_AGENT and target.kind is kinds.METRIC:
        setting = partial(_set, fields.SCORE_METRIC, target.id)
        yield Link(f"Keep the score in {target.name}", fields.SCORE_METRIC, _on(agent, setting))
    elif agent.kind is kinds.PYTHON_AGENT and target.kind in (kinds.METRIC, kinds.OUTBOUND):
        kind, verb = (kinds.WRITES, "set") if target.kind is kinds.METRIC else (kinds.EMITS, "emit")
        label, place = f"Let {agent.name} {verb} {target.name}", Place.of(target)
        adding = _on(agent, partial(add_child, kind=kind, new=row(kind, target.id)))

        def plan(current: ProjectSnapshot) -> Edit:
            edit = Edit(label, adding(current).changes, place)
            edit.merge(remove_blank_rows(current.require(place)))
            return edit

        yield Link(label, kind, plan)


def _to_kpi(source: Element, kpi: Element) -> Iterator[Link]:
    for calculation in kpi.of_kind(kinds.CALCULATION) if source.kind is kinds.KPI else ():
        old, path = (
            calculation.get(fields.CALCULATION).strip(),
            source.id if source.parent is kpi.parent else source.path,
        )
        if are_comparable(source.value_type, kpi.value_type):
            adding = partial(_set, fields.CALCULATION, f"{old} + {path}" if old else path, is_unfinished=True)
            yield Link(f"Add {source.name} to the formula", fields.CALCULATION, _on(calculation, adding))
    aggregation = next(iter(kpi.of_kind(kinds.AGGREGATION)), None)
    own = fields.KPI_FUNCTION, fields.AGGREGATED_VALUE, fields.SHARE_CONDITION
    shown = tuple(map(aggregation.get, own)) if aggregation else ()
    for figure in summaries.figures_of(source):
        if (figure.function, figure.value, figure.condition) != shown:
            showing = partial(summaries.aggregate_in, figure=figure)
            yield Link(f"Show the {figure.label}", kinds.AGGREGATION, _on(kpi, showing))
    if aggregation and source.kind in (kinds.METRIC, kinds.COUNTER) and subject_of(aggregation) is source.context:
        yield Link(
            f"Only where {source.name} is…", kinds.METRIC_FILTER, _on(aggregation, partial(_filter, source.path))
        )


def _filter(path: str, aggregation: Element) -> Edit:
    new = row(kinds.METRIC_FILTER, path, operator="equals")
    new.children.append(NewNode(kinds.OPERAND.tag))
    edit = add_row(aggregation, kinds.METRIC_FILTER, new, fields.OPERAND)
    assert edit.leads_to
    edit.leads_to = edit.leads_to._replace(address=(*edit.leads_to.address, (kinds.OPERAND.tag, 0)))
    return edit


def _to_cube(source: Element, cube: Element) -> Iterator[Link]:
    context, place = source.context, Place.of(source)
    if context is None or summaries.cube_of(context) is not cube:
        return

    def plan(figures: list[summaries.Figure], current: ProjectSnapshot) -> Edit:
        value = current.require(place)
        assert value.context
        return summaries.add_to_cube(value.context, figures, [] if figures else [value])

    if summaries.can_split_by(source) and summaries.lacks_dimension(cube, source):
        yield Link(f"Split by {source.name}", kinds.LEVEL, partial(plan, []))
    for figure in summaries.figures_of(source):
        if not figure.is_unfinished and summaries.lacks_measure(cube, figure):
            yield Link(f"Measure the {figure.label}", kinds.MEASURE, partial(plan, [figure]))


def _to_connectivity(source: Element, target: Element) -> Iterator[Link]:
    is_outbound = source.kind is connectivity_kinds.OUTBOUND_BINDING
    binding, endpoint = (source, target) if is_outbound else (target, source)
    field = binding.kind.reference if is_outbound or target.kind is connectivity_kinds.INBOUND_BINDING else None
    if field and endpoint.id and endpoint.kind.tag in field.targets and named_by(binding, field) is not endpoint:
        label = f"{'Send to' if is_outbound else 'Take from'} {endpoint.name}"
        yield Link(label, field, _on(binding, partial(_set, field, endpoint.id)))
    sent = sent_types(target) if target.kind is connectivity_kinds.OUTBOUND_BINDING else []
    if sent and source.kind is kinds.OUTBOUND and emitted_type(source) not in sent:  # With no types, it sends all.
        new = NewNode(connectivity_kinds.SENDS.tag, {"eventType": emitted_type(source)})
        adding = partial(add_row, kind=connectivity_kinds.SENDS, new=new)
        yield Link(f"Send {source.name}", connectivity_kinds.SENDS, _on(target, adding))
