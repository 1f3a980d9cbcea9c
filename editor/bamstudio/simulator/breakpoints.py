"""Tells whether a moment has met a breakpoint."""

from collections.abc import Iterable
from contextlib import suppress

from bamstudio.expressions.errors import ExpressionError
from bamstudio.model import kinds
from bamstudio.project.loading import Project
from bamstudio.runtime.inspection import Inspection
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.trace import StepKind, TraceStep
from bamstudio.simulator.inputs import Breakpoint
from bamstudio.simulator.timeline import Timeline

_EFFECTS = {StepKind.OCCURRENCE: "fired", StepKind.WRITE: "was updated", StepKind.EMISSION: "was emitted"}
_OWN_EFFECTS = {kinds.INBOUND: "was delivered", **dict.fromkeys(kinds.AGENTS, "ran")}


class BreakpointChecker:
    def __init__(self, project: Project, timeline: Timeline, breakpoints: Iterable[Breakpoint]) -> None:
        self._timeline = timeline
        self._paths = {each.path for each in breakpoints if not each.condition}
        self._conditions: list[tuple[str, Inspection]] = []
        contexts = {context.path: context for context in project.model.of_kind(kinds.CONTEXT)}
        for each in breakpoints:
            if each.condition and each.path in contexts:
                with suppress(ExpressionError):  # The window has checked it; an edit may have broken it since.
                    inspection = Inspection(timeline.engine, contexts[each.path], each.condition)
                    self._conditions.append((each.condition, inspection))

    def reason(self, steps: list[TraceStep]) -> str:
        """Why to stop after the latest moment, which had these steps. Blank when there is no reason."""
        timeline = self._timeline
        if "" in self._paths and timeline.failures and timeline.failures[-1][0] == timeline.position - 1:
            return "something failed"
        for step in steps:
            sort, element, *_ = step.site
            if (
                sort in _EFFECTS
                and not step.is_undone
                and element.path in self._paths
                and (step.new or sort is StepKind.WRITE)
            ):
                return f"{element.owner.name} {_OWN_EFFECTS.get(element.kind, _EFFECTS[sort])}"
        for instance in dict.fromkeys(step.instance for step in steps if step.instance and not step.is_undone):
            for text, condition in self._conditions:
                if instance.context.element is condition.context and self._turned_true(condition, instance):
                    return f"{text} turned true for {instance.label}"
        return ""

    def _turned_true(self, condition: Inspection, instance: Instance) -> bool:
        timeline = self._timeline
        before, clock = timeline.history.before(instance, timeline.position - 1), timeline.moments[-1].clock
        with suppress(ExpressionError):
            return bool(condition.value(instance, clock)) and not (before and condition.value(instance, clock, before))
        return False
