"""This module lets an expression be typed with durations as people say them, such as `opened + 30 min`."""

import re
from datetime import timedelta

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.working_time import calendar_of_field
from bamstudio.editing.rules.operands import constant_in, syntax_of, written
from bamstudio.expressions.parser import STRING
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field
from bamstudio.sentences.durations import exact_duration, parse_typed_duration

_AMOUNT = (
    r"[0-9]+(?:\.[0-9]+)? *(?:(?:working|business|office) +)?"
    r"(?:w(?:eeks?)?|(?:work ?)?d(?:ays?)?|h(?:(?:ou)?rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)"
)
_IN_EXPRESSION = re.compile(
    rf"{STRING}|\(:.*?:\)|['\"].*|(?<![\w.])(?P<duration>{_AMOUNT}(?: *{_AMOUNT})*(?: +of working time)?)\b",
    re.IGNORECASE | re.DOTALL,
)


def as_written(text: str, element: Element, field: Field, analysis: Analysis) -> str:
    """Return typed text as the file holds it. Raise `InputError` for working time where no calendar counts."""
    if syntax_of(text):
        return text
    calendar = calendar_of_field(element, field, analysis)
    return _IN_EXPRESSION.sub(
        lambda found: written(parse_typed_duration(found[0], calendar)) if found["duration"] else found[0], text
    )


def as_shown(text: str, element: Element, field: Field, analysis: Analysis) -> str:
    """Return an expression as a form shows it, which is in words if it is nothing but a duration."""
    tree = syntax_of(text) if text.lstrip().startswith("duration") else None
    duration = constant_in(tree) if tree else None
    if not isinstance(duration, timedelta):
        return text
    return exact_duration(duration, calendar_of_field(element, field, analysis))
