"""This module decides when the simulator stops at a breakpoint."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from bamstudio.expressions.errors import ExpressionError
from bamstudio.model import kinds, rule_kinds
from bamstudio.model.elements import Outline
from bamstudio.project.loading import Project
from bamstudio.runtime.inspection import Inspection
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.trace import StepKind, TraceStep
from bamstudio.simulator.inputs import Breakpoint
from bamstudio.simulator.timeline import Timeline

_EFFECTS = {StepKind.OCCURRENCE: "fired", StepKind.WRITE: "was updated", StepKind.EMISSION: "was emitted"}
_OWN_EFFECTS = {
    kinds.INBOUND: "was delivered",
    **dict.fromkeys(kinds.AGENTS, "ran"),
    **dict.fromkeys(rule_kinds.RULES, "was violated"),
}


class Stop(NamedTuple):
    """A stop says why the run met a breakpoint, and in which instance."""

    reason: str
    instance: Instance | None = None


def carried_over(breakpoints: Sequence[Breakpoint], old: Outline, new: Outline) -> list[Breakpoint]:
    """Return the breakpoints for an edited model. One moves along if its element has only got another id."""
    old_paths, new_paths = ({element.owner.path: element.owner for element in model.elements} for model in (old, new))
    moved = {}
    for path in {point.path for point in breakpoints} & (old_paths.keys() - new_paths.keys()):
        successor = new.nearest(old_paths[path].address)
        if successor.kind is old_paths[path].kind and successor.path not in old_paths:
            moved[path] = successor.path
    return [replace(point, path=moved.get(point.path, point.path)) for point in breakpoints]


class BreakpointChecker:
    """This class checks the trace of each new moment against the user's breakpoints."""

    def __init__(self, project: Project, timeline: Timeline, breakpoints: Iterable[Breakpoint]) -> None:
        self._timeline = timeline
        self._paths = {breakpoint_.path for breakpoint_ in breakpoints if not breakpoint_.condition}
        self._conditions: list[tuple[str, Inspection]] = []
        contexts = {context.path: context for context in project.model.of_kind(kinds.CONTEXT)}
        for breakpoint_ in breakpoints:
            if breakpoint_.condition and breakpoint_.path in contexts:
                with suppress(ExpressionError):  # The window has checked it; an edit may have broken it since.
                    inspection = Inspection(timeline.engine, contexts[breakpoint_.path], breakpoint_.condition)
                    self._conditions.append((breakpoint_.condition, inspection))

    def check(self, steps: list[TraceStep]) -> Stop | None:
        """Return the stop after the latest moment, which had these steps, if there is one."""
        timeline = self._timeline
        if "" in self._paths and timeline.failures and timeline.failures[-1][0] == timeline.position - 1:
            return Stop("something failed")
        for step in steps:
            kind, element, *_ = step.site
            if (
                kind in _EFFECTS
                and not step.is_undone
                and element.path in self._paths
                and (kind is StepKind.OCCURRENCE or element.kind not in rule_kinds.RULES)
                and (step.new or kind is StepKind.WRITE)
            ):
                return Stop(f"{element.owner.name} {_OWN_EFFECTS.get(element.kind, _EFFECTS[kind])}", step.instance)
        for instance in dict.fromkeys(step.instance for step in steps if step.instance and not step.is_undone):
            for text, condition in self._conditions:
                if instance.context.element is condition.context and self._turned_true(condition, instance):
                    return Stop(f"{text} turned true for {instance.label}", instance)
        return None

    def _turned_true(self, condition: Inspection, instance: Instance) -> bool:
        timeline = self._timeline
        before, clock = timeline.history.before(instance, timeline.position - 1), timeline.moments[-1].clock
        with suppress(ExpressionError):
            return bool(condition.value(instance, clock)) and not (before and condition.value(instance, clock, before))
        return False
