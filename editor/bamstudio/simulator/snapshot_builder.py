"""This module builds the snapshots that the window shows of a run."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import islice
from operator import itemgetter
from typing import Any

from bamstudio.dashboard.axis_ticks import Quantity
from bamstudio.dashboard.figures import Figure
from bamstudio.dashboard.selection import EVERYTHING, Selection, selection_of
from bamstudio.errors import InputError
from bamstudio.events.event import Event
from bamstudio.expressions.display import as_float, readable
from bamstudio.expressions.local_times import localized
from bamstudio.expressions.temporal import MICROSECOND
from bamstudio.expressions.types import Type
from bamstudio.model.elements import Element
from bamstudio.runtime.deadlines import Pending
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.rules.timed_rules import TimedRule
from bamstudio.simulator.explanations import Explainer
from bamstudio.simulator.followed import followed, has_text, latest_alert_of, reached_at
from bamstudio.simulator.live_figures import live_figures
from bamstudio.simulator.rule_results import rule_results
from bamstudio.simulator.run import Run
from bamstudio.simulator.snapshot import (
    MOST_LINES,
    MOST_ROWS,
    ChartLine,
    DueRow,
    EventRow,
    InstanceRow,
    RunSnapshot,
    SnapshotRequest,
    WhyNotFired,
    WhyRule,
)
from bamstudio.simulator.stories.episodes import limit_time
from bamstudio.simulator.trace_text import shown_kpis, trace_lines

_ROWS_WHILE_BUSY = 40
_POINTS_OF_A_LINE = 600
_MAX_KEY_CHOICES = 30
_MARKS = 300


def snapshot_of(run: Run, request: SnapshotRequest, is_busy: bool) -> RunSnapshot:
    """Build a snapshot. While the run is busy, only what fits the screen is computed, and no question is answered."""
    timeline, engine = run.timeline, run.engine
    # The dashboard and Explore show none of the simulator's lists, which would slow each of their answers.
    has_lists = not (is_busy or request.gadgets or request.queries)
    max_rows = MOST_ROWS if has_lists else _ROWS_WHILE_BUSY
    position = timeline.position
    alert_count, failure_count = (
        bisect_left(outputs, position, key=itemgetter(0)) for outputs in (timeline.alerts, timeline.failures)
    )
    instances = next(
        (context.instances for context in engine.population.contexts.values() if context.id == request.context), []
    )
    listed = list(islice((instance for instance in instances if has_text(instance, request.search)), max_rows))
    chosen = [instance for instance in map(engine.population.numbered, request.chosen) if instance]
    has_moment = not is_busy and request.moment is not None and request.moment < len(timeline.moments)
    own = request.instance and followed(run, request.instance)
    pointed_at = [own] if own else _reached(run, request) if has_moment else []
    focused = (chosen or pointed_at or ([] if has_moment else _asked_about(run, request, is_busy)) or listed)[:1]
    latest = latest_alert_of(run, own) if own else alert_count - 1 if alert_count and not request.instance else None
    snapshot = RunSnapshot(
        view=request,
        zone=run.project.model.zone,
        clock=engine.clock,
        is_busy=is_busy,
        has_next=run.has_next,
        has_timer=engine.next_due is not None,
        position=position,
        moment_count=len(timeline.moments),
        waiting_count=run.arrivals.count,
        event_count=engine.fates.total(),
        events=[_moment_row(run, number) for number in range(position)[: -max_rows - 1 : -1]],
        alert_count=alert_count,
        alerts=[_alert_row(run, number) for number in range(alert_count)[: -max_rows - 1 : -1]],
        latest_alert=None if latest is None else _alert_row(run, latest),
        is_alert_new=latest in timeline.alerts_at(position - 1),
        alert_marks=_marks(timeline.alerts, len(timeline.moments)),
        failure_marks=_marks(timeline.failures, len(timeline.moments)),
        failure_count=failure_count,
        failures=timeline.failures[max(0, failure_count - max_rows) : failure_count][::-1],
        held=[_event_row(event, number) for number, event in enumerate(engine.waiting_events()[:max_rows])],
        instance_count=len(instances),
        case_counts={context.id: len(context.instances) for context in engine.population.contexts.values()},
        instances=[_instance_row(run, instance, depth=0) for instance in listed],
        focus=next((_instance_row(run, instance, depth=3) for instance in focused), None),
        keys=dict(_keys(run)),
        lines=[
            _line(run, instance, member)
            for instance in (chosen or listed)[:MOST_LINES]
            if (member := _charted(instance, request))
        ],
    )
    if not is_busy:
        if engine.deadlines.all and has_lists:
            pending, snapshot.deadline_count = engine.deadlines.pending(MOST_ROWS)
            snapshot.deadlines = [_due_row(run, deadline) for deadline in pending]
        snapshot.kpis = shown_kpis(engine)
        snapshot.steps = list(trace_lines(run.project, timeline, request.moment or 0)) if has_moment else []
        snapshot.answer = Explainer(run).answer(request.question) if request.question else []
    snapshot = localized(snapshot, snapshot.zone)
    snapshot.account, snapshot.has_far_times = run.account, run.has_far_times
    if request.live:
        snapshot.live = live_figures(run, request, request.live, is_busy)
    if request.rule and not is_busy:
        snapshot.rule_results = rule_results(engine, request.rule, run.clock)
    if not is_busy and (request.queries or (request.gadgets and request.filter.conditions)):
        snapshot.exploration = run.case_logs.explore(request.filter, request.queries)
    if request.gadgets and not (is_busy and request.filter.conditions):
        snapshot.figures = figures_of(run, request)
    return snapshot


def selection_for(run: Run, request: SnapshotRequest) -> Selection:
    """Return the instances that the request's filter leaves. Raises `InputError` if it does not fit the model."""
    return selection_of(run.case_logs.log(request.filter)) if request.filter.conditions else EVERYTHING


def figures_of(run: Run, request: SnapshotRequest) -> list[Figure]:
    try:
        selection = selection_for(run, request)
    except InputError as error:
        return [Figure(gadget.title, None, f"The filter does not fit. {error.message}") for gadget in request.gadgets]
    alerts = run.timeline.alerts
    count = bisect_left(alerts, run.timeline.position, key=itemgetter(0))
    first = 0 if selection.conditions else max(0, count - MOST_ROWS)
    latest = [alert for _, alert in reversed(alerts[first:count])]
    return run.figure_builder.figures(request.gadgets, latest, count, selection)


def _reached(run: Run, request: SnapshotRequest) -> list[Instance]:
    """Return, in a list, the instance of the chosen moment that was asked about, or else changed, or else tested."""
    asked = request.question and Explainer(run).instance_of(request.question)
    steps = sorted(
        run.timeline.trace(request.moment or 0),
        key=lambda step: (not (asked and step.instance and step.instance.number == asked.number), not step.new),
    )
    found = (
        run.engine.population.numbered(step.instance.number) for step in steps if step.instance and step.instance.key
    )
    instance = next(filter(None, found), None)
    while instance and instance.parent and instance.context.id != request.context:
        instance = instance.parent
    return [instance] if instance else []


def _asked_about(run: Run, request: SnapshotRequest, is_busy: bool) -> list[Instance]:
    instance = Explainer(run).instance_of(request.question) if request.question and not is_busy else None
    while instance and instance.parent and instance.context.id != request.context:
        instance = instance.parent
    return [instance] if instance and instance.key else []


def _due_row(run: Run, pending: Pending) -> DueRow:
    instance = run.engine.population.numbered(pending.instance)
    assert instance
    rule = instance.context.rules.get(instance.context.element.by_id[pending.trigger_id])
    if not isinstance(rule, TimedRule):
        return DueRow(pending.time, pending.trigger, pending.label, WhyNotFired(pending.instance, pending.trigger_id))
    reached, is_warning = limit_time(rule, instance.values, run.clock), pending.time != instance.values[rule.exceeds]
    return DueRow(
        pending.time - MICROSECOND if is_warning else reached or pending.time,
        f"{pending.trigger}: {'warning' if is_warning else 'limit'}",
        pending.label,
        WhyRule(pending.instance, pending.trigger_id),
        is_warning,
        reached,
    )


def _moment_row(run: Run, number: int) -> EventRow:
    moment, reached = run.timeline.moments[number], reached_at(run, number)
    action, label = moment.action, reached.label if reached else ""
    if isinstance(action, Event):
        fate = "held" if moment.fate is None else moment.fate
        return EventRow(number, action.time, action.type or "", action.data, fate, label, run.name_of(action))
    if action:
        key = ", ".join(map(readable, action.key))
        return EventRow(number, moment.clock, "Ended by hand", {"key": action.key}, None, key, "Ended by hand")
    others = f" and {moment.timer_count - 1:,} more" if moment.timer_count > 1 else ""
    name = f"Timer of {moment.timer[0].name}{others}" if moment.timer else "Timer"
    timed = moment.timer and run.engine.population.numbered(moment.timer[1])
    return EventRow(number, moment.clock, "Timer", {}, None, timed.label if timed else label, name)


def _marks(outputs: Sequence[tuple[int, object]], moment_count: int) -> list[int]:
    """Return the first moment with an output in each of a few hundred equal parts of the timeline."""
    width, marks, position = 1 + moment_count // _MARKS, [], 0
    while position < len(outputs):
        marks.append(moment := outputs[position][0])
        position = bisect_left(outputs, moment - moment % width + width, position, key=itemgetter(0))
    return marks


def _alert_row(run: Run, number: int) -> EventRow:
    return _event_row(run.project.analysis.working_times.marked_alert(run.timeline.alerts[number][1]), number)


def _event_row(event: Event, number: int) -> EventRow:
    return EventRow(number, event.time, event.type or "", event.data)


def _instance_row(run: Run, instance: Instance, depth: int) -> InstanceRow:
    context, before = (
        instance.context,
        run.timeline.history.before(instance, run.timeline.position - 1) or instance.context.initial,
    )
    changed: frozenset[str] = frozenset()
    if before is not instance.values:
        changed = frozenset(
            member.id
            for member in context.members
            if before[context.slots_of(member)] != instance.values[context.slots_of(member)]
        )
    listed = instance.children[:_ROWS_WHILE_BUSY] if instance.children and depth else []
    children = tuple(_instance_row(run, child, depth - 1) for child in listed)
    values, state = instance.shown_values(run.clock), instance.shown_state(run.clock)
    return InstanceRow(instance.number, context.id, instance.key, instance.state, values, changed, children, state)


def _keys(run: Run) -> Iterator[tuple[str, list[Any]]]:
    for context in run.engine.population.contexts.values():
        newest = list(islice(reversed(context.by_key.values()), _MAX_KEY_CHOICES))
        for key in context.element.keys:
            yield key.path, list(dict.fromkeys(instance.values[context.slots[key]] for instance in newest))


def _charted(instance: Instance, request: SnapshotRequest) -> Element | None:
    member = instance.context.element.by_id.get(request.charted)
    return member if member and member.is_quantity else None


def _quantity(instance: Instance, member: Element) -> Quantity:
    if member.value_type is not Type.DURATION:
        return Quantity.NUMBER
    return Quantity.WORKING_TIME if member in instance.context.working_times else Quantity.DURATION


def _line(run: Run, instance: Instance, member: Element) -> ChartLine:
    timeline, line = run.timeline, ChartLine(instance.label, [], [], _quantity(instance, member))
    stopwatch, slot = instance.context.stopwatches.get(member), instance.context.slots[member]
    points = [(run.clock, instance.values)] if instance.is_active else []
    for moment, before in timeline.history.changes(instance, timeline.position, _POINTS_OF_A_LINE):
        # Each change is drawn with the value just before it, so a metric shows as steps and a stopwatch as a ramp.
        states = timeline.history.after(instance, moment, timeline.position), before
        points += ((timeline.moments[moment].clock, values) for values in states if values)
    for time, values in reversed(points):
        line.times.append(time.timestamp())
        line.values.append(as_float(stopwatch.read(values, time) if stopwatch else values[slot]))
    return line
