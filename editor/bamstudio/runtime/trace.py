"""This module records the steps of a traced run, which a second compilation of the model reports."""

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
    """These are the kinds of step that a trace can hold."""

    ROOT = auto()
    """This step tests whether an XML event has the root element that an inbound event names."""
    FILTER = auto()
    POLICY = auto()
    OCCURRENCE = auto()
    """In this step an event is delivered, a trigger fires, a rule is violated or an agent runs."""
    WRITE = auto()
    """In this step a map, a default, a control or an agent changes a value."""
    ASSIGNMENT = auto()
    EMISSION = auto()
    TEST = auto()
    DEADLINE = auto()
    CONDITION = auto()
    """This step tests the condition of a control, of a rule's role, or of a stopwatch that runs while it is true."""
    RULE = auto()
    """In this step a rule takes its turn, follows its conditions or falls due. It gives the bits of its changes."""


class Unread(Enum):
    """This enum holds the marker for operands that were never evaluated."""

    UNREAD = auto()
    """This stands for the value of an operand that its step did not get to."""


class Site(NamedTuple):
    """A site is a place in the generated code that reports a step, with the element and the operands that it is for."""

    kind: StepKind
    element: Element
    field: Field | None
    reads: tuple[Operand, ...]


@dataclass(slots=True, eq=False)
class TraceStep:
    """A trace step is one execution of a site, with its cause, its operands, and the values before and after."""

    site: Site
    cause: "TraceStep | None"
    instance: Instance | None
    origin: Instance | None
    operands: tuple[Any, ...]
    """These are the values of the site's reads, in the same order."""
    old: Any
    new: Any = None
    is_done: bool = False
    """This says whether the step finished. It stays False for the step that failed."""
    is_undone: bool = False
    values_after: list[Any] | None = None
    """A rule's step has a copy of the instance's values from before it in `old`, and one from after it here."""

    def holder_of(self, member: Element) -> Instance | None:
        """Return the instance whose value of the member this step could see, if there is one."""
        nearest = self.origin or self.instance
        return nearest.holder_of(member) if nearest else None


class Tracer:
    """A tracer collects the steps that traced code reports."""

    def __init__(self) -> None:
        self.steps: list[TraceStep] = []
        self._committed = 0

    @property
    def open_steps(self) -> list[TraceStep]:
        """Return the steps of the present transaction."""
        return self.steps[self._committed :]

    def begin(
        self,
        site: Site,
        cause: TraceStep | None,
        instance: Instance | None,
        origin: Instance | None,
        operands: tuple[Any, ...],
        old: Any,
    ) -> TraceStep:
        if site.kind is StepKind.OCCURRENCE and site.element.kind in (kinds.INBOUND, kinds.TRIGGER):
            # A firing or a delivery is caused by the test or the policy that allowed it.
            cause = next(
                (
                    step
                    for step in reversed(self.steps)
                    if step.site.kind in (StepKind.TEST, StepKind.POLICY) and step.site.element is site.element
                ),
                None,
            )
        self.steps.append(TraceStep(site, cause, instance, origin, operands, old))
        return self.steps[-1]

    def end(self, step: TraceStep, new: Any) -> Any:
        step.new, step.is_done = new, True
        if step.site.kind is StepKind.RULE and step.instance:
            step.values_after = step.instance.values.copy()
        return new

    def operand(self, read: Operand, value: Any) -> Any:
        """Record the result of a look-up or a call in the current step, and return it.

        These may fail or be skipped, so they are reported when they are made, and never made just for the trace.
        """
        step = self.steps[-1] if self.steps else None
        if step and not step.is_done and read in step.site.reads:
            at = step.site.reads.index(read)
            step.operands = (*step.operands[:at], value, *step.operands[at + 1 :])
        return value

    def end_transaction(self, is_undone: bool) -> None:
        """Close the steps of the present transaction, and mark them as undone if it was rolled back."""
        for step in self.open_steps if is_undone else ():
            step.is_undone = True
        self._committed = len(self.steps)

    def take(self) -> list[TraceStep]:
        """Return the steps collected so far, and forget them."""
        steps, self.steps, self._committed = self.steps, [], 0
        return steps
