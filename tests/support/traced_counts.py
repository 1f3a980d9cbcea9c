"""This module recounts a run from the trace of a fresh engine, which has no activity log and is never rewound."""

from collections import Counter, defaultdict
from typing import NamedTuple

from bamstudio.analysis.rules import watched_values
from bamstudio.events.event import Event
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.runtime.engine import Engine, EngineOptions
from bamstudio.runtime.rules.changes import UPDATE_BITS
from bamstudio.runtime.trace import StepKind

TIMER = "timer"
"""This stands for all schedules and deadlines of a trigger, since a trace does not say which of them tested it."""


class Recount(NamedTuple):
    """This is one moment. `passed` counts each instance's number with a source, which may be None, and a target."""

    passed: Counter
    values: dict
    families: dict


def recounted(run):
    """Return a recount for each moment of the run.

    A trace does not say which of a rule's changes came from a value that it watches, so those counts are upper bounds.
    """
    engine, moments = Engine(run.project, EngineOptions(run.options.reorder_delay)), []
    engine.set_tracing(True)
    engine.advance(run.engine.started)
    for moment in run.timeline.moments:
        engine.advance(moment.clock)
        if isinstance(moment.action, Event):
            engine.replay((moment.action,))
        elif moment.action:
            engine.end(moment.action.context, moment.action.key)
        steps = [step for step in engine.tracer.take() if not step.is_undone]
        instances = engine.population.instances
        moments.append(
            Recount(
                Counter(_passed(steps, run.project)),
                {instance.number: instance.shown_values(moment.clock) for instance in instances},
                {one.number: {other.number for other in instances if _are_related(one, other)} for one in instances},
            )
        )
    return moments


def _are_related(one, other):
    return any(inner.holder_of(outer.context.members[0]) is outer for inner, outer in ((one, other), (other, one)))


def _passed(steps, project):
    followers = defaultdict(list)
    for step in steps:
        followers[step.cause].append(step)
    for position, step in enumerate(steps):
        kind, element, field, _ = step.site
        is_switched = kind is StepKind.WRITE and field is fields.RUNS_WHILE
        if is_switched or (kind is StepKind.RULE and step.new):
            updated = {earlier.site.element.owner for earlier in steps[:position] if _updates(earlier)}
            sources = {value.owner for value in watched_values(element, project.analysis)} & updated - {element}
            yield from ((step.instance.number, source, element) for source in sources)
        if is_switched:
            yield step.instance.number, None, element
        elif kind in (StepKind.OCCURRENCE, StepKind.RULE):
            yield from ((step.instance.number, *ends) for ends in _of_occurrence(step, followers, project.causes))


def _updates(step):
    return step.site.kind is StepKind.WRITE or (step.site.kind is StepKind.RULE and step.new)


def _of_occurrence(head, followers, causes):
    """Return the sources and targets between which one delivery, firing, run or change of a rule had an effect."""
    element, own = head.site.element, followers[head]
    if head.site.kind is StepKind.RULE and any(step.site[:2] == (StepKind.OCCURRENCE, element) for step in own):
        return set()  # The violation's own step is the cause of all that follows.
    written = {step.site.element.owner for step in own if _is_update(step)}
    emitted = {step.site.element.owner for step in own if step.site.kind is StepKind.EMISSION and step.new}
    emitted = {outbound for outbound in emitted if outbound.kind is kinds.OUTBOUND}
    happened = written | ({element} if head.site.kind is StepKind.OCCURRENCE else set())
    found = {(None, target) for target in happened | emitted}
    if element.kind in rule_kinds.RULES:
        changes = head.new if head.site.kind is StepKind.RULE else head.cause.new
        happened |= {value for name, value in element.by_id.items() if changes & UPDATE_BITS[name]}
    if element.kind in kinds.AGENTS:
        found |= {(element, target) for target in written | emitted if element in causes.agents_of.get(target, ())}
    if element.kind is kinds.TRIGGER and head.cause.cause is None:
        found.add((TIMER, element))
    for cause in happened:
        found |= {(cause.owner, effect.owner) for effect in causes.effects(cause) if _ran(effect, own, followers)}
    return found


def _is_update(step):
    return step.site.kind is StepKind.WRITE and step.site.field not in (fields.DEFAULT, fields.RUNS_WHILE)


def _ran(effect, own, followers):
    if effect.kind in kinds.SOURCES:
        candidates = [*own, *(later for step in own if step.site.kind is StepKind.TEST for later in followers[step])]
        return any(step.site[:2] == (StepKind.OCCURRENCE, effect.owner) for step in candidates)
    steps = [step for step in own if step.site.element is effect]
    if effect.kind is kinds.MAP:
        return bool(steps)
    if effect.kind is kinds.EMISSION:
        return any(step.site.kind is StepKind.EMISSION and step.new for step in steps)
    is_conditional = effect.get(rule_kinds.ONLY_IF if effect.kind in rule_kinds.ROLES else fields.CONTROL_IF)
    return not is_conditional or any(step.site.kind is StepKind.CONDITION and step.new for step in steps)
