"""This module says which durations of a model stand for working time, and by which calendar."""

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.reads import ParameterRead
from bamstudio.expressions.calendars import Calendar
from bamstudio.model import fields, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field


def calendar_of_field(element: Element, field: Field, analysis: Analysis) -> Calendar | None:
    """Return the calendar whose open time the durations in an expression stand for, if there is one."""
    if field is fields.DUE_DURATION:
        stopwatch = analysis.target(element)
        return analysis.calendar_counted_by(stopwatch.owner) if stopwatch else None
    return analysis.calendar_counted_by(element) if field in rule_kinds.LIMITS else None


def calendar_of_parameter(parameter: Element, analysis: Analysis) -> Calendar | None:
    """Return the calendar whose open time a parameter stands for, if all expressions that read it agree on one."""
    calendars = {
        calendar_of_field(element, field, analysis)
        for (element, field), term in analysis.terms.items()
        if parameter.id in element.get(field)
        and any(isinstance(part, ParameterRead) and part.element is parameter for part in term.walk())
    }
    return calendars.pop() if len(calendars) == 1 else None
