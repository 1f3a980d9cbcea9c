"""This module says which durations of a model stand for working time, and by which calendar."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from bamstudio.analysis.reads import InstanceLookup, ParameterRead, ValueRead
from bamstudio.events.event import Event
from bamstudio.expressions.calendars import Calendar
from bamstudio.expressions.display import in_hours
from bamstudio.expressions.terms import Application, Term
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field

if TYPE_CHECKING:
    from bamstudio.analysis.analysis import Analysis

_BETWEEN = "bs:working-time"


class WorkingTimes:
    """This is the set of a model's durations that count working time, or that are worked out from any that do."""

    def __init__(self, analysis: "Analysis") -> None:
        self._elements: set[Element] = set()
        self._alert_types: set[str] = set()
        if not analysis.calendars:
            return
        derived: dict[Element | str, list[Element]] = defaultdict(list)
        for element, source in _derivations(analysis):
            derived[source].append(element)
        pending = [*_counted_by_calendars(analysis), *derived[_BETWEEN]]
        while pending:
            if (element := pending.pop()) not in self._elements:
                self._elements.add(element)
                pending += derived[element]
        for assignment in analysis.model.of_kind(kinds.ASSIGNMENT):
            if analysis.term(assignment, fields.ASSIGNED_VALUE) in self:
                self._elements.add(assignment)
                self._alert_types.add(assignment.owner.get(fields.EVENT_TYPE) or assignment.owner.id)

    def __contains__(self, source: Element | Term | None) -> bool:
        if isinstance(source, Term):
            return any(part == _BETWEEN or part in self._elements for part in _sources(source))
        return source in self._elements

    def marked(self, source: Element | Term | None, value: Any) -> Any:
        """Return the value of an element or an expression, marked to be shown in hours if it is working time."""
        return in_hours(value) if source in self else value

    def marked_alert(self, alert: Event) -> Event:
        """Return an outbound event with all its durations marked, if one of its fields can hold working time."""
        return replace(alert, data=_all_in_hours(alert.data)) if alert.type in self._alert_types else alert


def _all_in_hours(data: Any) -> Any:
    if isinstance(data, dict):
        return {name: _all_in_hours(value) for name, value in data.items()}
    return list(map(_all_in_hours, data)) if isinstance(data, list) else in_hours(data)


def _counted_by_calendars(analysis: "Analysis") -> Iterator[Element]:
    """Yield the durations that count a calendar's open time, and those that limit such a count."""
    for element in filter(analysis.calendar_counted_by, analysis.model.of_kind(kinds.STOPWATCH, *rule_kinds.RULES)):
        values = [element] if element.kind is kinds.STOPWATCH else element.by_id.values()
        yield from (value for value in values if value.value_type is Type.DURATION)
    for (element, field), term in analysis.terms.items():
        if calendar_of_field(element, field, analysis):
            yield from (source for source in _sources(term) if isinstance(source, Element))


def _derivations(analysis: "Analysis") -> Iterator[tuple[Element, Element | str]]:
    """Yield each metric and KPI with everything from which it may get a duration."""
    for (element, _), term in analysis.terms.items():
        if element.owner.kind in (kinds.METRIC, kinds.KPI):
            yield from ((element.owner, source) for source in _sources(term))
    for aggregation in analysis.model.of_kind(kinds.AGGREGATION):
        if source := analysis.target(aggregation, fields.AGGREGATED_VALUE):
            yield aggregation.owner, source


def _sources(term: Term) -> Iterator[Element | str]:
    """Yield the elements and the names of the functions whose durations make up a term's duration."""
    pending = [term]
    while pending:
        if (part := pending.pop()).type is not Type.DURATION:
            continue
        pending += part.parts
        match part:
            case ValueRead() | ParameterRead():
                yield part.element
            case InstanceLookup():
                yield part.consulted
            case Application():
                yield part.name


def calendar_of_field(element: Element, field: Field, analysis: "Analysis") -> Calendar | None:
    """Return the calendar whose open time the durations in an expression stand for, if there is one."""
    if field is fields.DUE_DURATION:
        stopwatch = analysis.target(element)
        return analysis.calendar_counted_by(stopwatch.owner) if stopwatch else None
    return analysis.calendar_counted_by(element) if field in rule_kinds.LIMITS else None


def calendar_of_parameter(parameter: Element, analysis: "Analysis") -> Calendar | None:
    """Return the calendar whose open time a parameter stands for, if all expressions that read it agree on one."""
    calendars = {
        calendar_of_field(element, field, analysis)
        for (element, field), term in analysis.terms.items()
        if parameter.id in element.get(field)
        and any(isinstance(part, ParameterRead) and part.element is parameter for part in term.walk())
    }
    return calendars.pop() if len(calendars) == 1 else None
