"""This module lists what can be added to a context, and what can follow a node."""

from collections.abc import Iterator
from functools import partial

from bamstudio.document.rewriting import NewNode
from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits.starting_values import has_starting_value
from bamstudio.editing.edits.structure import add_child, home_for
from bamstudio.editing.flow import summaries
from bamstudio.editing.flow.addition import Addition
from bamstudio.editing.flow.alerts import add_alert
from bamstudio.editing.flow.comparisons import operand_of, proposals, tests_for
from bamstudio.editing.flow.new_nodes import NewElement, added_place, holding, parent_for, row
from bamstudio.editing.flow.ports import additions_from_field, fields_of
from bamstudio.editing.flow.subscriptions import subscribe_to_types
from bamstudio.editing.rules.operands import Operand
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.editing.templates.elements import new_map
from bamstudio.events.fields import PREDEFINED_DATA
from bamstudio.expressions.types import MOMENTS, Type
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Kind

_WORDS = {
    kinds.INBOUND: "subscribe receive input message",
    kinds.METRIC: "value keep remember field variable formula",
    kinds.COUNTER: "count how many number times",
    kinds.STOPWATCH: "time duration how long timer",
    kinds.TRIGGER: "when if condition situation",
    rule_kinds.PROMISE: "rule sla deadline within must",
    rule_kinds.SUSTAINED: "rule longer than stays threshold too long",
    rule_kinds.HEARTBEAT: "rule silence missing every alive",
    rule_kinds.REQUIRES: "rule only after order requires",
    rule_kinds.FORBIDS: "rule never forbids",
    rule_kinds.AT_MOST: "rule too many times rate",
    kinds.OUTBOUND: "alert emit send notify output",
    kinds.KPI: "figure aggregate",
    kinds.CUBE: "split group by dimension measure pivot",
    kinds.PYTHON_AGENT: "code script",
    kinds.SCORING_AGENT: "onnx predict machine learning",
    kinds.TABLE: "lookup csv",
    kinds.PYTHON_FUNCTION: "code script",
    kinds.CONTEXT: "case entity thing instance",
}
"""These are the kinds that the palette offers, in its order, with the words by which people may search for them."""
_UNLINKED_WORDS = {kinds.KPI: "share average percent total"}
_MAX_ALIKE = 50


def additions_in(snapshot: ProjectSnapshot, near: Element) -> list[Addition]:
    """Return what can be added, unlinked, in the context of an element. For the root, that is the first context."""
    if snapshot.project is None:
        return []
    place = Place.of(near if near.file == snapshot.path else snapshot.project.model.root)
    near = snapshot.require(place)
    found = [
        Addition(kind.label, partial(_add_unlinked, kind, place), kind, f"{words} {_UNLINKED_WORDS.get(kind, '')}")
        for kind, words in _WORDS.items()
        if home_for(kind, near)
    ]
    if near.context and near.context.kind is kinds.CONTEXT:
        plan = partial(_add_nested, Place.of(near.context))
        found.append(Addition(f"Nested context in {near.context.name}", plan, kinds.CONTEXT, "child part line item"))

    def subscribe(name: str, current: ProjectSnapshot) -> Edit:
        return subscribe_to_types(current, current.require(place), [name])

    emitted = {event.get(fields.EVENT_TYPE) for event in snapshot.project.model.of_kind(kinds.OUTBOUND)}
    return found + [
        Addition(f"Inbound event: {name}", partial(subscribe, name), kinds.INBOUND, f"type {name.replace('_', ' ')}")
        for name in sorted(snapshot.project.catalog.definitions, key=emitted.__contains__)
    ]


def _add_unlinked(kind: Kind, place: Place, snapshot: ProjectSnapshot) -> Edit:
    near = snapshot.require(place)
    edit = add_child(parent_for(kind, near.root if kind is kinds.CONTEXT else near), kind, about=near.context)
    added_place(edit)
    return edit


def _add_nested(context: Place, snapshot: ProjectSnapshot) -> Edit:
    edit = add_child(snapshot.require(context), kinds.CONTEXT)
    added_place(edit)
    return edit


def additions_after(snapshot: ProjectSnapshot, source: Element) -> list[Addition]:
    """Return what can follow a node, already linked to it, the most usual first."""
    if snapshot.project is None or source.context is None or not source.id:
        return []
    found: list[Addition] = []
    if source.kind is kinds.INBOUND and not source.is_in_kpi_context:
        found += (*_after_occurrence(source), *_from_fields(snapshot, source))
    elif source.kind in (kinds.INBOUND, kinds.TRIGGER):
        found += _after_occurrence(source)
    elif source.kind in rule_kinds.RULES:
        found += (*_kpis(source), *_splits_of_rule(source), *_after_occurrence(source))
    elif operand := operand_of(source, source.context):
        found += _after_kpi(operand) if source.kind is kinds.KPI else _after_value(operand)
    return [entry._replace(words=f"{entry.words} {_WORDS[entry.kind]}") for entry in found]


def _after_occurrence(source: Element) -> Iterator[Addition]:
    """Yield what can follow an inbound event, a trigger or a violation of a rule."""
    is_rule, place = source.kind in rule_kinds.RULES, Place.of(source)
    name, path = f"{source.name} violated" if is_rule else source.name, source.id
    tested = row(kinds.ON_EVENT if source.kind is kinds.INBOUND else kinds.ON_TRIGGER, path)
    alert = Addition(f"Outbound event on {name}", lambda now: add_alert(now, now.require(place)), kinds.OUTBOUND)
    trigger = NewElement(kinds.TRIGGER, f"on {name}", [tested], {fields.IS_REPEATABLE: "true"})
    if source.kind is not kinds.INBOUND or source.is_in_kpi_context:
        yield alert
    if source.is_in_kpi_context:
        yield trigger.offered(f"Trigger on {name}", source)
        return
    yield NewElement(kinds.COUNTER, f"{name} count", [row(kinds.INCREMENT, path)]).offered(f"Counter of {name}", source)
    yield from _stopwatches(source, name)
    yield from _rules(source, name)
    yield trigger.offered(f"Trigger on {name}", source)
    ending = NewElement(kinds.TRIGGER, f"end on {name}", [tested], {fields.TERMINATES: "true"})
    yield ending.offered(f"End the instance on {name}", source, "terminate close finish")
    if source.kind is kinds.INBOUND:
        yield alert
        time = new_map(f"{path}/{PREDEFINED_DATA}/creationTime")
    else:
        time = new_map("current-dateTime()", path)
    metric = NewElement(kinds.METRIC, f"time of {name}", [time], type=Type.DATE_TIME)
    yield metric.offered(f"Metric: time of {name}", source, "when date")
    rows = [holding(fields.DEFAULT, "false()"), new_map("true()", path)]
    metric = NewElement(kinds.METRIC, f"{name} happened", rows, type=Type.BOOLEAN)
    yield metric.offered(f"Metric: whether {name} has happened", source, "flag boolean")


def _other_events(source: Element) -> list[Element]:
    assert source.context
    return [event for event in source.context.of_kind(kinds.INBOUND) if event is not source and event.id][:_MAX_ALIKE]


def _stopwatches(source: Element, name: str) -> Iterator[Addition]:
    assert source.context
    start = row(kinds.START, source.id)
    yield NewElement(kinds.STOPWATCH, f"time since {name}", [start]).offered(f"Stopwatch from {name}", source, "start")
    for other in _other_events(source):
        pair = [(source.id, name), (other.id, other.name)]
        (first, first_name), (last, last_name) = pair[::-1] if other in source.context.creating_events else pair
        rows = [row(kinds.START, first), row(kinds.STOP, last)]
        stopwatch = NewElement(kinds.STOPWATCH, f"{first_name} to {last_name}", rows)
        yield stopwatch.offered(f"Stopwatch from {first_name} until {last_name}", source, "between start stop")


def _rules(source: Element, name: str) -> Iterator[Addition]:
    path, on, until = source.id, row(rule_kinds.ON, source.id), rule_kinds.UNTIL
    promise = NewElement(rule_kinds.PROMISE, f"{name} in time", [row(until, path)], blank=rule_kinds.WITHIN)
    yield promise.offered(f"Promise: {name} within…", source, "until")
    opening = row(rule_kinds.FROM, path)
    for other in _other_events(source):
        if other.choice(fields.NO_MATCH) != "createNewContext":
            rows = [opening, row(until, other.id)]
            promise = NewElement(rule_kinds.PROMISE, f"{other.name} after {name}", rows, blank=rule_kinds.WITHIN)
            yield promise.offered(f"Promise: from {name} until {other.name} within…", source)
    heartbeat = NewElement(rule_kinds.HEARTBEAT, f"{name} keeps coming", [on], blank=rule_kinds.EVERY)
    yield heartbeat.offered(f"Heartbeat: {name} at least every…", source)
    at_most = NewElement(rule_kinds.AT_MOST, f"{name} not too often", [on], blank=rule_kinds.COUNT)
    yield at_most.offered(f"At most so many times: {name}", source)
    yield NewElement(rule_kinds.FORBIDS, f"never {name}", [on]).offered(f"Prohibition: never {name}", source)
    rows, blank_row = [on, NewNode(rule_kinds.AFTER.tag)], ((rule_kinds.AFTER.tag, 0),)
    requires = NewElement(rule_kinds.REQUIRES, f"{name} in order", rows, blank=rule_kinds.SOURCE, blank_row=blank_row)
    yield requires.offered(f"Requirement: {name} only after…", source)


def _from_fields(snapshot: ProjectSnapshot, event: Element) -> Iterator[Addition]:
    for field in fields_of(snapshot, event):
        yield from additions_from_field(snapshot, event, field.name)


def _after_value(operand: Operand) -> Iterator[Addition]:
    value, name = operand.element, operand.name
    if value.kind is kinds.STOPWATCH:
        yield _on_deadline(value, row(kinds.AFTER_DURATION, value.id), f"{name} too long", f"when {name} reaches…")
    elif not value.flag(fields.IS_KEY):
        if operand.type is Type.STRING:
            yield from _split(value)
        yield from _watching(operand)
    yield from _kpis(value)
    if operand.type is Type.DATE_TIME:
        deadline = NewNode(kinds.AT_DEADLINE.tag, {"expression": value.id})
        yield NewElement(kinds.TRIGGER, f"{name} reached", [deadline]).offered(f"Trigger at {name}", value, "deadline")
    if operand.type is not Type.STRING:
        yield from _split(value)
    if value.kind is kinds.STOPWATCH:
        return
    start = [holding(fields.DEFAULT, value.id)] if has_starting_value(value) else []
    rows, at = [*start, new_map(value.id)], ((kinds.MAP.tag, 0),)
    derived = NewElement(kinds.METRIC, f"from {name}", rows, type=operand.type, blank=fields.MAP_VALUE, blank_row=at)
    yield derived.offered(f"Metric: a formula of {name}…", value, "derived calculate")
    for keep in ("highest", "lowest") if value.is_quantity or operand.type in MOMENTS else ():
        kept = NewElement(kinds.METRIC, f"{keep} {name}", rows, {fields.KEEP: keep}, operand.type)
        yield kept.offered(f"Metric: {keep} {name}", value)


def _on_deadline(value: Element, deadline: NewNode, name: str, words: str) -> Addition:
    trigger = NewElement(kinds.TRIGGER, name, [deadline], blank=fields.DUE_DURATION, blank_row=((deadline.tag, 0),))
    return trigger.offered(f"Trigger {words}", value, "deadline overdue")


def _watching(operand: Operand) -> Iterator[Addition]:
    value = operand.element
    for proposal in proposals(operand):
        text, is_open = proposal.expression, proposal.is_unfinished
        blank = rule_kinds.CONDITION if is_open else rule_kinds.FOR
        rule = NewElement(rule_kinds.SUSTAINED, proposal.opposite, [], {rule_kinds.CONDITION: text}, blank=blank)
        yield rule.offered(f"Sustained condition: {proposal.label}", value)
        watch = NewElement(
            kinds.STOPWATCH,
            f"time with {proposal.name}",
            values={fields.RUNS_WHILE: text},
            blank=fields.RUNS_WHILE if is_open else None,
        )
        yield watch.offered(f"Stopwatch that runs while {proposal.label}", value)
        rows = [*tests_for(operand, proposal), holding(fields.CONDITION, text)]
        trigger = NewElement(kinds.TRIGGER, proposal.name, rows, blank=fields.CONDITION if is_open else None)
        yield trigger.offered(f"Trigger when {proposal.label}", value)


def _kpis(node: Element) -> Iterator[Addition]:
    for figure in summaries.figures_of(node):
        yield figure.kpi().offered(f"KPI: {figure.label}", node, figure.words)


def _split(value: Element) -> Iterator[Addition]:
    assert value.context
    is_new = summaries.lacks_dimension(summaries.cube_of(value.context), value)
    if is_new and summaries.can_split_by(value) and not value.flag(fields.IS_KEY):
        yield Addition(f"Split by {value.name}", partial(_add_split, [], Place.of(value)), kinds.CUBE)


def _splits_of_rule(rule: Element) -> Iterator[Addition]:
    assert rule.context
    cube, figures = summaries.cube_of(rule.context), list(summaries.figures_of(rule))[:1]
    shares = [figure for figure in figures if figure.can_be_measure]  # Every cube has the share kept anyway.
    values = [value for value in rule.context.of_kind(kinds.METRIC) if value.value_type in (Type.STRING, Type.BOOLEAN)]
    for value in [value for value in values if value.id and not value.flag(fields.IS_KEY)][:_MAX_ALIKE]:
        if summaries.lacks_dimension(cube, value) or any(summaries.lacks_measure(cube, share) for share in shares):
            plan = partial(_add_split, shares, Place.of(value))
            label = f"Split by {value.name}: share {'violated' if shares else 'kept'}"
            yield Addition(label, plan, kinds.CUBE, "percent of violations")


def _add_split(figures: list[summaries.Figure], place: Place, snapshot: ProjectSnapshot) -> Edit:
    value = snapshot.require(place)
    assert value.context
    return summaries.add_to_cube(value.context, figures, [value])


def _after_kpi(operand: Operand) -> Iterator[Addition]:
    kpi = operand.element
    for proposal in proposals(operand):
        rows = [NewNode(kinds.PERIOD.tag, {"minutes": "5"}), holding(fields.CONDITION, proposal.expression)]
        blank = fields.CONDITION if proposal.is_unfinished else None
        yield NewElement(kinds.TRIGGER, proposal.name, rows, blank=blank).offered(f"Trigger when {proposal.label}", kpi)
    rows = [NewNode(kinds.CALCULATION.tag, children=[holding(fields.CALCULATION, kpi.id)])]
    at = ((kinds.CALCULATION.tag, 0),)
    derived = NewElement(kinds.KPI, f"from {kpi.name}", rows, type=operand.type, blank=fields.CALCULATION, blank_row=at)
    yield derived.offered(f"KPI: a formula of {kpi.name}…", kpi, "derived calculate")
