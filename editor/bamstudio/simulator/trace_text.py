"""This module puts moments and trace steps into words."""

from collections.abc import Iterator
from datetime import tzinfo
from typing import Any

from bamstudio.analysis.reads import FieldRead, PythonCall, RecentRead, ValueRead
from bamstudio.analysis.working_time import WorkingTimes
from bamstudio.errors import quoted, suggestion
from bamstudio.events.display import readable_fields
from bamstudio.events.event import Event
from bamstudio.events.fields import xml_root
from bamstudio.expressions.display import readable
from bamstudio.expressions.local_times import localized
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.project.loading import Project
from bamstudio.replay.inputs import End
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.outcomes import Fate
from bamstudio.runtime.rules import changes as bits
from bamstudio.runtime.trace import Operand, StepKind, TraceStep, Unread
from bamstudio.simulator.rule_steps import is_idle, rule_step_text
from bamstudio.simulator.snapshot import MOST_ROWS, TraceLine, WhyStep
from bamstudio.simulator.timeline import Moment, Timeline

_MATCHES = {
    fields.NO_MATCH: "no instance matches",
    fields.ONE_MATCH: "one instance matches",
    fields.MANY_MATCHES: "several match",
}
_OCCURRENCES = {
    kinds.INBOUND: "is delivered to",
    kinds.TRIGGER: "fires for",
    **dict.fromkeys(rule_kinds.RULES, "is violated for"),
}


def shown(value: object, zone: tzinfo) -> str:
    """Return a value as a trace shows it, with text in quotes and None as "empty"."""
    return "empty" if value is None else f"'{value}'" if isinstance(value, str) else readable(localized(value, zone))


def shown_kpis(engine: Engine) -> dict[str, Any]:
    """Return the present value of each KPI by its id, for people to read."""
    marked = engine.project.analysis.working_times.marked
    return {id_: marked(engine.kpis.by_id[id_], value) for id_, value in engine.kpis.read_all(engine.now).items()}


def alert_details(type_name: str | None, data: dict[str, Any]) -> str:
    """Return the sentence of a rule's alert, or the fields of any other."""
    message = data.get("message") if type_name in rule_kinds.ALERT_TYPES else None
    return message or readable_fields(data)


def read_name(read: Operand) -> str:
    """Return the words that name an operand in a trace."""
    match read:
        case ValueRead():
            return read.element.name
        case FieldRead():
            return read.field.label
        case RecentRead():
            subject = read.field.label if read.field else read.event.name
            return f"{read.function} of {subject} in the last {readable(read.length)}"
        case PythonCall():
            return f"{read.consulted.name}(…)"
    return f"{read.consulted.name} in {read.consulted.parent and read.consulted.parent.name}"


def operands_of(step: TraceStep, working_times: WorkingTimes) -> list[tuple[Operand, object]]:
    """Return each operand that a step has read, with its value."""
    pairs = zip(step.site.reads, step.operands, strict=True)
    return [(read, working_times.marked(read, value)) for read, value in pairs if value is not Unread.UNREAD]


def moment_line(moment: Moment, number: int, zone: tzinfo) -> TraceLine:
    action, when = moment.action, shown(moment.clock, zone)
    if isinstance(action, Event):
        content = (
            f"XML with the root {xml_root(action.xml).tag!s}"
            if action.xml and not action.data
            else readable_fields(localized(action.data, zone))
        )
        return TraceLine(f"{action.type or 'An event'} arrived at {when}", content, moment=number)
    return TraceLine(f"{'Ended by hand' if isinstance(action, End) else 'The clock reached'} {when}", moment=number)


def trace_lines(project: Project, timeline: Timeline, number: int) -> Iterator[TraceLine]:
    """Yield the lines that describe a moment: what arrived, each step, and any failures."""
    moment, steps = timeline.moments[number], timeline.trace(number)
    yield moment_line(moment, number, project.model.zone)
    if isinstance(moment.action, Event) and moment.fate is Fate.UNKNOWN_TYPE and not steps:
        name = moment.action.type or ""
        yield TraceLine(
            "No inbound event takes this type", suggestion(name, project.catalog.definitions.keys() - {name}).strip()
        )
    elif isinstance(moment.action, Event) and not steps and moment.fate is not Fate.FAILED:
        yield TraceLine("It is held for reordering", "Its steps are those of the moment at which it is released.")
    # Timers of many instances can fall on one instant, and most of them do nothing.
    is_crowded = len(steps) > MOST_ROWS
    numbered = [
        (at, step) for at, step in enumerate(steps) if (step.cause or step.new or not is_crowded) and not is_idle(step)
    ]
    yield from (
        step_line(step, project.analysis.working_times)._replace(question=WhyStep(number, at))
        for at, step in numbered[:MOST_ROWS]
    )
    yield from (
        TraceLine("Failed", failure.reason) for at, failure in timeline.failures[-10 * MOST_ROWS :] if at == number
    )


def step_line(step: TraceStep, working_times: WorkingTimes) -> TraceLine:
    element = step.site.element
    operands = ", ".join(
        f"{read_name(read)} = {shown(value, element.model_zone)}" for read, value in operands_of(step, working_times)
    )
    text = (
        (rule_step_text(step) or _step_text(step, working_times))
        if step.is_done
        else f"{element.owner.name} fails here"
    )
    depth, cause = 0, step.cause
    while cause:
        depth, cause = depth + (cause.site.kind is StepKind.OCCURRENCE), cause.cause
    if step.is_undone and step.is_done:
        text += " (undone)"
    return TraceLine(
        text, operands, element.address, depth, writes=() if step.is_undone else tuple(_writes(step, working_times))
    )


def _writes(step: TraceStep, working_times: WorkingTimes) -> Iterator[tuple[int, str, object]]:
    kind, element, *_ = step.site
    if kind is StepKind.WRITE and (holder := step.holder_of(element.owner)):
        yield holder.number, element.owner.id, working_times.marked(element.owner, step.old)
    elif kind is StepKind.RULE and step.is_done and step.instance:
        for name, value in element.by_id.items():
            if step.new & bits.UPDATE_BITS[name] and value.kind not in kinds.RUNNING_VALUES:
                old = step.old[step.instance.context.slots[value]]
                yield step.instance.number, value.id, working_times.marked(value, old)


def _step_text(step: TraceStep, working_times: WorkingTimes) -> str:
    kind, element, field, _ = step.site
    name, zone = element.owner.name, element.model_zone
    match kind:
        case StepKind.ROOT:
            return f"{name}: the root element {'is' if step.new else 'is not'} {_wanted_root(step)}"
        case StepKind.FILTER:
            return f"{name}: the filter {'accepts' if step.new else 'turns away'} the event"
        case StepKind.POLICY if field:
            return f"{name}: {_MATCHES[field]}, so: {field.choices[element.choice(field)].lower()}"
        case StepKind.OCCURRENCE if step.instance:
            return f"{name} {_OCCURRENCES.get(element.kind, 'runs for')} {step.instance.label}"
        case StepKind.WRITE if element.owner.kind is kinds.STOPWATCH:
            return f"{name}: {element.kind.label.removesuffix(' on').lower()} at {shown(step.old, zone)}"
        case StepKind.WRITE:
            old, new = (shown(working_times.marked(element.owner, value), zone) for value in (step.old, step.new))
            return f"{name}: {old} → {new}"
        case StepKind.ASSIGNMENT:
            value = shown(working_times.marked(element, step.new), zone)
            return f"{name}: {element.get(fields.ASSIGNED_FIELD).strip().rpartition('/')[2]} = {value}"
        case StepKind.DEADLINE:
            return f"{name}: {_deadline_change(step)}"
        case StepKind.EMISSION:
            return f"{name} is {'emitted' if step.new else 'held back by its filter'}"
    return f"{name}: {_test_result(step)}"


def _test_result(step: TraceStep) -> str:
    if step.new and step.old:
        return "true, but it has fired and not been false since"
    if not step.site.element.get(fields.CONDITION):
        return "tested, with no condition to meet"
    return f"the condition is {'true' if step.new else 'false'}"


def _deadline_change(step: TraceStep) -> str:
    if step.new is None:
        return "the deadline is cancelled" if step.old else "there is no deadline"
    due = shown(step.new, step.site.element.model_zone)
    return f"the deadline {'stays at' if step.new == step.old else 'is set to'} {due}"


def _wanted_root(step: TraceStep) -> str:
    namespace, name = step.site.element.qualified_name(fields.ROOT_ELEMENT)
    return f"{name} in the namespace {quoted(namespace, 200)}" if namespace else name
