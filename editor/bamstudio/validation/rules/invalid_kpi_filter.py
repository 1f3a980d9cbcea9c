"""A KPI's filter does not suit the value that it tests, or has the wrong number of values to compare with. A filter on
a period must test a date or a dateTime. In a filter on a value, `in` and `notIn` take one or more values, `isNull` and
`isNotNull` take none, and every other test takes exactly one. `like` and `notLike` work only on strings. Choose another
test or value, or add or remove values to compare with.
"""

from collections.abc import Iterator

from bamstudio.analysis.cubes import DATED
from bamstudio.analysis.findings import Finding
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.model.relevance import TESTS_WITHOUT_OPERANDS
from bamstudio.project.loading import Project

CODE = "CWMMV5043E"


def check(project: Project) -> Iterator[Finding]:
    for element in project.model.of_kind(kinds.TIME_FILTER):
        value = project.analysis.target(element)
        if value and value.value_type and value.value_type not in DATED:
            yield Finding(
                f"{value.name} is {value.value_type.with_article}. Choose a date or a dateTime.",
                element,
                fields.DATED_VALUE,
            )
    for element in project.model.of_kind(kinds.METRIC_FILTER):
        if message := _filter_error(element, project.analysis.target(element)):
            yield Finding(message, element, fields.OPERATOR)


def _filter_error(element: Element, value: Element | None) -> str:
    test, count = element.get(fields.OPERATOR), len(element.children)
    wording = fields.OPERATOR.choices.get(test)
    if wording is None:
        return ""
    if test in TESTS_WITHOUT_OPERANDS:
        return f"'{wording}' compares with nothing. Remove the values below it." if count else ""
    if test in ("like", "notLike") and value and value.value_type not in (None, Type.STRING):
        return f"'{wording}' needs a string, and {value.name} is none."
    if count == 0:
        return f"'{wording}' needs a value to compare with. Add one."
    if count > 1 and test not in ("in", "notIn"):
        return f"'{wording}' takes one value. For several, choose 'is one of'."
    return ""
