"""This module evaluates an expression that stands alone, outside any model."""

from collections.abc import Mapping
from datetime import datetime

from bamstudio.errors import quoted
from bamstudio.expressions.calendars import Calendar
from bamstudio.expressions.checker import Check, Checker
from bamstudio.expressions.codegen import constant_value
from bamstudio.expressions.errors import EVALUATION_ERRORS, ExpressionError, UnknownNameError, cause_of
from bamstudio.expressions.numeric import exact_arithmetic
from bamstudio.expressions.syntax import Call, Path
from bamstudio.expressions.terms import Term
from bamstudio.expressions.types import Value


class _NoModel:
    """This scope rejects every path, calendar and model function, because there is no model."""

    @property
    def namespaces(self) -> Mapping[str, str]:
        return {}

    def resolve(self, path: Path) -> Term:
        raise UnknownNameError(f"There is no {quoted(path.steps[0].name)} outside a model.", path.start, path.end)

    def calendar(self, name: str, start: int, end: int) -> Calendar:
        raise UnknownNameError("There are no calendars outside a model.", start, end)

    def call(self, tree: Call, check: Check) -> Term:
        raise UnknownNameError(f"{tree.name} works only inside a model.", tree.start, tree.start + len(tree.name))


def evaluate(text: str, now: datetime) -> Value:
    checker = Checker(_NoModel())
    term = checker.value(text)
    try:
        with exact_arithmetic():
            value: Value = constant_value(term, now)
    except EVALUATION_ERRORS as error:
        cause = cause_of(error)
        anywhere = ExpressionError(f"{cause[0].upper()}{cause[1:]}.", 0, len(text))
        raise checker.certain_failures.get(cause, anywhere) from error
    return value
