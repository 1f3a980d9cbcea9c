"""This module words the value of a parameter as a user would type it."""

from datetime import timedelta

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.working_time import calendar_of_parameter
from bamstudio.model import fields
from bamstudio.model.elements import Element
from bamstudio.sentences.durations import exact_duration


def parameter_name(parameter: Element) -> str:
    return parameter.id.replace("_", " ")


def parameter_text(parameter: Element, analysis: Analysis) -> str:
    """Return a parameter's value with nothing rounded. A duration that stands for working time says so."""
    value = analysis.parameters.get(parameter)
    if type(value) is timedelta:
        return exact_duration(value, calendar_of_parameter(parameter, analysis))
    return parameter.get(fields.PARAMETER_VALUE)
