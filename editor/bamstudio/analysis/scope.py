"""This module decides what an expression may read, which depends on where in the model it stands."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from bamstudio.analysis.findings import AlreadyReportedError
from bamstudio.analysis.model_calls import CallSite, model_call
from bamstudio.analysis.names import UnresolvedPathError, follow
from bamstudio.analysis.reads import FieldRead, ParameterRead, ValueRead
from bamstudio.errors import nearest_name, quoted
from bamstudio.events.shape import EventShape
from bamstudio.expressions.calendars import Calendar
from bamstudio.expressions.checker import Check
from bamstudio.expressions.errors import UnknownNameError
from bamstudio.expressions.syntax import Call, Path, PathStep
from bamstudio.expressions.terms import Term
from bamstudio.expressions.types import Value
from bamstudio.model import kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Kind
from bamstudio.suggestion_budget import within_budget


class Restriction(NamedTuple):
    """A restriction limits the kinds of element that an expression may read, if it is evaluated between events."""

    readable: tuple[Kind, ...]
    wording: str
    """This names what may be read, for an error message."""


@dataclass(frozen=True)
class ModelScope:
    """A model scope resolves the paths, calendars and model calls of one expression in a model."""

    element: Element
    context: Element | None
    """This is the context from which relative paths start, or None if the reference to it is broken."""
    shapes: Mapping[Element, EventShape]
    parameters: Mapping[Element, Value]
    calendars: Mapping[str, Calendar | None]
    own_event: Element | None = None
    """This is the event that the expression belongs to: what `*` stands for, and the only readable outbound event."""
    reads_only_own_event: bool = False
    restriction: Restriction | None = None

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
        if target.kind in rule_kinds.RULES:
            message = f"{target.id} is a rule. Read one of its values: {', '.join(target.by_id)}."
            last = path.steps[-1]
            raise UnknownNameError(message, last.start, last.end, f"{target.id}/verdict")
        if self.restriction and target.kind not in self.restriction.readable:
            raise _error(
                path, f"The {target.kind.noun} {target.id} cannot be read here, only {self.restriction.wording}."
            )
        if target.kind in (kinds.INBOUND, kinds.OUTBOUND):
            return self._field(target, last, rest)
        if target.kind not in (*kinds.VALUES, kinds.KPI):
            raise _error(path, f"{target.id} is a {target.kind.noun}, which has no value.")
        if rest:
            raise _error(rest[0], f"{target.id} is a single value, with nothing inside it. Write 'div' to divide.")
        return self._value(target, path)

    def calendar(self, name: str, start: int, end: int) -> Calendar:
        if name not in self.calendars:
            nearest = nearest_name(name, within_budget(self.calendars))
            advice = "" if nearest else " Add one to the model."
            raise UnknownNameError(f"There is no calendar {quoted(name)}.{advice}", start, end, nearest)
        if calendar := self.calendars[name]:
            return calendar
        raise AlreadyReportedError

    def call(self, tree: Call, check: Check) -> Term:
        is_unrestricted = not (self.restriction or self.reads_only_own_event)
        is_in_inbound_event = self.own_event is not None and self.own_event.kind is kinds.INBOUND
        site = CallSite(
            self.element.root,
            allows_recent_events=is_unrestricted and not is_in_inbound_event,
            allows_instance_lookup=is_unrestricted,
            past_event=self.past_event,
        )
        return model_call(site, tree, check)

    def past_event(self, path: Path) -> tuple[Element, FieldRead | None]:
        """Resolve a `bs:recent-*` path to an inbound event that the instance can remember, and its field, if any."""
        event, used = self._target(path)
        if event.kind is not kinds.INBOUND:
            raise _error(path, f"{event.id} is no inbound event.")
        if not (self.context and self.context.is_within(event.context)):
            raise _error(path, f"{event.id} is delivered to other instances. Take one of this context or around it.")
        if event not in self.shapes:
            raise AlreadyReportedError
        field = self.shapes[event].field(path.steps[used - 1], path.steps[used:]) if path.steps[used:] else None
        return event, FieldRead(field.type, event, field) if field else None

    def _target(self, path: Path) -> tuple[Element, int]:
        if path.steps[0].name == "*" and self.own_event:
            return self.own_event, 1
        if self.context is None:
            raise AlreadyReportedError
        try:
            return follow(self.context, [step.name for step in path.steps], path.is_absolute)
        except UnresolvedPathError as error:
            step = path.steps[error.step]
            raise UnknownNameError(error.message, step.start, step.end, error.nearest) from error

    def _value(self, target: Element, path: Path) -> Term:
        here = self.context
        assert here
        if target.kind is kinds.KPI:
            if not (here.is_in_kpi_context or self.restriction):
                raise _error(path, f"{target.id} is a KPI. Only KPI contexts and diagrams can read it.")
        elif here.is_in_kpi_context:
            raise _error(path, f"Each instance has its own {target.id}. Read a KPI that aggregates it.")
        elif self.restriction and not here.is_within(target.context):
            raise _error(path, f"{target.id} is neither in {here.id} nor in a context around it.")
        elif not (target.is_within(here) or here.is_within(target.context)):
            raise _error(path, f"{target.id} is in a context that is neither around this one nor inside it.")
        if target.value_type is None:
            raise AlreadyReportedError
        return ValueRead(target.value_type, target)

    def _field(self, event: Element, step: PathStep, inner: tuple[PathStep, ...]) -> Term:
        if event is not self.own_event:
            if event.kind is kinds.OUTBOUND:
                raise _error(step, f"{event.id} is an outbound event. Only its own filter can read it.")
            if self.own_event and self.own_event.kind is kinds.INBOUND:
                raise _error(step, f"Only {self.own_event.id} has arrived at this point, so {event.id} cannot be read.")
            if not event.is_within(self.context):
                raise _error(step, f"{event.id} is not in this context or inside it, so it never reaches this one.")
        if event not in self.shapes:
            raise AlreadyReportedError
        field = self.shapes[event].field(step, inner)
        return FieldRead(field.type, event, field)


def _error(place: Path | PathStep, message: str) -> UnknownNameError:
    return UnknownNameError(message, place.start, place.end)
