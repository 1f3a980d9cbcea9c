"""What a traced run does, step by step. A second compilation of the model reports to this."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

from bamstudio.analysis.reads import Consultation, FieldRead, RecentRead, ValueRead
from bamstudio.model import kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field
from bamstudio.runtime.instances import Instance

Operand = ValueRead | FieldRead | RecentRead | Consultation


class StepKind(Enum):
    ROOT = auto()
    """Whether an XML event has the root element that an inbound event names."""
    FILTER = auto()
    POLICY = auto()
    OCCURRENCE = auto()
    """An event is delivered, a trigger fires or an agent runs."""
    WRITE = auto()
    """By a map, a default, a control or an agent."""
    ASSIGNMENT = auto()
    EMISSION = auto()
    TEST = auto()
    DEADLINE = auto()


class Unread(Enum):
    UNREAD = auto()
    """The value of an operand that its step did not get to."""


class Site(NamedTuple):
    """A place in the generated code."""

    sort: StepKind
    element: Element
    field: Field | None
    reads: tuple[Operand, ...]


@dataclass(slots=True, eq=False)
class TraceStep:
    site: Site
    cause: "TraceStep | None"
    instance: Instance | None
    origin: Instance | None
    operands: tuple[Any, ...]
    """The value of each of the site's reads."""
    old: Any
    new: Any = None
    is_done: bool = False
    """It stays False for the step that failed."""
    is_undone: bool = False

    def holder_of(self, member: Element) -> Instance | None:
        nearest = self.origin or self.instance
        return nearest.holder_of(member) if nearest else None


class Tracer:
    def __init__(self) -> None:
        self.steps: list[TraceStep] = []
        self._committed = 0

    def begin(
        self,
        site: Site,
        cause: TraceStep | None,
        instance: Instance | None,
        origin: Instance | None,
        operands: tuple[Any, ...],
        old: Any,
    ) -> TraceStep:
        if site.sort is StepKind.OCCURRENCE and site.element.kind not in kinds.AGENTS:
            # It follows the test, or the policy, that allowed it.
            cause = next(
                (
                    each
                    for each in reversed(self.steps)
                    if each.site.sort in (StepKind.TEST, StepKind.POLICY) and each.site.element is site.element
                ),
                None,
            )
        self.steps.append(TraceStep(site, cause, instance, origin, operands, old))
        return self.steps[-1]

    def end(self, step: TraceStep, new: Any) -> Any:
        step.new, step.is_done = new, True
        return new

    def operand(self, read: Operand, value: Any) -> Any:
        """A look-up or a call may fail or be skipped, so it is reported when it is made, and not made for the trace."""
        step = self.steps[-1] if self.steps else None
        if step and not step.is_done and read in step.site.reads:
            at = step.site.reads.index(read)
            step.operands = (*step.operands[:at], value, *step.operands[at + 1 :])
        return value

    def settle(self, is_undone: bool) -> None:
        for step in self.steps[self._committed :] if is_undone else ():
            step.is_undone = True
        self._committed = len(self.steps)

    def take(self) -> list[TraceStep]:
        steps, self.steps, self._committed = self.steps, [], 0
        return steps
