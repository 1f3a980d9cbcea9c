"""This module puts the trace steps of rules and shortcuts into words."""

from collections.abc import Iterator

from bamstudio.errors import quoted
from bamstudio.events.event import Event
from bamstudio.expressions.display import readable
from bamstudio.expressions.local_times import localized
from bamstudio.model import fields, rule_kinds
from bamstudio.runtime.rules import changes as bits
from bamstudio.runtime.rules.timed_rules import Promise, TimedRule
from bamstudio.runtime.trace import StepKind, TraceStep
from bamstudio.sentences.durations import exact_duration

_RUNNING_OUT = {bits.AT_RISK: "the time for a warning has come", bits.VIOLATED: "the limit is exceeded"}
_RULE_CHANGES = {
    rule_kinds.PROMISE: {
        **_RUNNING_OUT,
        bits.AT_END: "the instance ends with the round open",
        bits.WITHDRAWN: "the round was kept after all",
        bits.KEPT: "the round is kept",
        bits.CANCELLED: "the round is cancelled",
        bits.CLEARED: "the round closes late",
        bits.OPENED: "a round opens",
        bits.PAUSED: "it pauses",
        bits.RESUMED: "it resumes",
    },
    rule_kinds.SUSTAINED: {
        **_RUNNING_OUT,
        bits.OPENED: "the condition has become true",
        bits.KEPT: "the condition has become false in time",
        bits.CLEARED: "the violation clears",
    },
    rule_kinds.HEARTBEAT: {
        **_RUNNING_OUT,
        bits.KEPT: "this is in time",
        bits.CLEARED: "the violation clears",
        bits.OPENED: "the time counts from here",
    },
    rule_kinds.REQUIRES: {bits.ALLOWED: "this is allowed", bits.VIOLATED: "what must come before is missing"},
    rule_kinds.FORBIDS: {bits.ALLOWED: "this is allowed", bits.VIOLATED: "this is forbidden"},
    rule_kinds.AT_MOST: {bits.ALLOWED: "this is counted, and allowed", bits.VIOLATED: "this is one too many"},
}


def is_idle(step: TraceStep) -> bool:
    """Tell whether a step of a rule or a shortcut did nothing, or nothing that the step after it does not say."""
    kind, element, field, _ = step.site
    if not step.is_done:
        return False
    if kind is StepKind.CONDITION:
        return not step.new or field is fields.RUNS_WHILE or not (field and element.get(field).strip())
    return kind is StepKind.RULE and not _rule_change(step)


def rule_step_text(step: TraceStep) -> str | None:
    """Return what a finished step of a rule or a shortcut did, or None for any other step."""
    kind, element, field, _ = step.site
    name = element.owner.name
    match kind:
        case StepKind.RULE:
            return f"{name}: {_rule_change(step)}"
        case StepKind.CONDITION if element.kind in rule_kinds.ROLES:
            return f"{name}: this {'counts' if step.new else 'does not count'} as {quoted(element.kind.label)}"
        case StepKind.CONDITION:
            return f"{name}: the condition is {'true' if step.new else 'false'}"
        case StepKind.WRITE if field is fields.RUNS_WHILE:
            return f"{name}: {'start' if step.new else 'stop'} at {readable(step.old)}"
        case StepKind.EMISSION if isinstance(step.new, Event):
            return f"{name} emits {step.new.type}"
    return None


def _rule_change(step: TraceStep) -> str:
    changes, wordings = step.new, _RULE_CHANGES[step.site.element.kind]
    if changes & bits.AT_END:
        changes &= ~bits.VIOLATED
    if changes & (bits.WITHDRAWN | bits.CANCELLED):
        changes &= ~(bits.CLEARED | bits.KEPT)
    return ", and ".join([*(text for bit, text in wordings.items() if changes & bit), *_new_times(step)])


def _new_times(step: TraceStep) -> Iterator[str]:
    """Yield the limit and the due time that a step has given to a round which goes on."""
    assert step.instance
    element, values = step.site.element, step.values_after
    rule = step.instance.context.rules[element]
    if not (isinstance(rule, TimedRule) and values and values[rule.stage]):
        return
    if (limit := values[rule.limit]) != step.old[rule.limit]:
        yield "there is no limit" if limit is None else f"the limit is {exact_duration(limit, rule.calendar)}"
    if isinstance(rule, Promise) and step.new & bits.NEW_DUE and values[rule.due]:
        yield f"it is due at {readable(localized(values[rule.due], element.model_zone))}"
