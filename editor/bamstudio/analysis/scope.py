"""What an expression may read, depending on where in the model it stands."""

from collections.abc import Mapping
from dataclasses import dataclass

from bamstudio.analysis.findings import AlreadyReportedError
from bamstudio.analysis.names import DeadEndError, follow
from bamstudio.analysis.reads import FieldRead, ParameterRead, ValueRead
from bamstudio.events.shape import EventShape
from bamstudio.expressions.errors import UnknownNameError
from bamstudio.expressions.syntax import Path, Step
from bamstudio.expressions.terms import Term
from bamstudio.expressions.types import Value
from bamstudio.model import kinds
from bamstudio.model.elements import Element


@dataclass(frozen=True)
class ModelScope:
    element: Element
    shapes: Mapping[Element, EventShape]
    parameters: Mapping[Element, Value]
    own_event: Element | None = None
    """The event that the expression belongs to. It is what `*` stands for, and the only readable outbound event."""
    reads_only_own_event: bool = False

    @property
    def namespaces(self) -> Mapping[str, str]:
        return self.element.node.namespaces

    def resolve(self, path: Path) -> Term:
        target, used = self._target(path)
        last, rest = path.steps[used - 1], path.steps[used:]
        if misplaced := next((step for step in path.steps[:used] if step.position or step.is_attribute), None):
            raise _error(misplaced, "Positions and attributes belong inside an event only.")
        if target.kind is kinds.PARAMETER and not rest:
            if target.value_type is None or target not in self.parameters:
                raise AlreadyReportedError
            return ParameterRead(target.value_type, self.parameters[target], target)
        if self.reads_only_own_event and self.own_event and target is not self.own_event:
            raise _error(
                path, f"Only the event {self.own_event.id} can be read here, and {target.id} is not part of it."
            )
        if target.kind in (kinds.INBOUND, kinds.OUTBOUND):
            return self._field(target, last, rest)
        if target.kind not in kinds.VALUES:
            raise _error(path, f"{target.id} is a {target.kind.label.lower()}, which has no value.")
        if rest:
            raise _error(rest[0], f"{target.id} is a single value, with nothing inside it. Write 'div' to divide.")
        return self._value(target, path)

    def _target(self, path: Path) -> tuple[Element, int]:
        if path.steps[0].name == "*" and self.own_event:
            return self.own_event, 1
        assert self.element.context
        try:
            return follow(self.element.context, [step.name for step in path.steps], path.is_absolute)
        except DeadEndError as error:
            raise _error(path.steps[error.step], str(error)) from error

    def _value(self, target: Element, path: Path) -> Term:
        here = self.element.context
        if not (target.is_within(here) or self.element.is_within(target.context)):
            raise _error(path, f"{target.id} is in a context that is neither around this one nor inside it.")
        if target.value_type is None:
            raise AlreadyReportedError
        return ValueRead(target.value_type, target)

    def _field(self, event: Element, step: Step, inner: tuple[Step, ...]) -> Term:
        if event is not self.own_event:
            if event.kind is kinds.OUTBOUND:
                raise _error(step, f"{event.id} is an outbound event. Only its own filter can read it.")
            if self.own_event and self.own_event.kind is kinds.INBOUND:
                raise _error(step, f"Only {self.own_event.id} has arrived at this point, so {event.id} cannot be read.")
            if not event.is_within(self.element.context):
                raise _error(step, f"{event.id} is not in this context or inside it, so it never reaches this one.")
        if event not in self.shapes:
            raise AlreadyReportedError
        field = self.shapes[event].field(step, inner)
        return FieldRead(field.type, event, field)


def _error(place: Path | Step, message: str) -> UnknownNameError:
    return UnknownNameError(message, place.start, place.end)
