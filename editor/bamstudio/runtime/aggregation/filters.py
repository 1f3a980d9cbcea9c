"""This module applies a KPI's metric filters to instances."""

import fnmatch
import glob
import operator
import re
from collections.abc import Callable
from datetime import UTC, datetime, time
from typing import Any

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.reads import reads_time
from bamstudio.expressions.errors import EVALUATION_ERRORS
from bamstudio.expressions.numeric import exact_arithmetic
from bamstudio.expressions.terms import Constant
from bamstudio.model import fields
from bamstudio.model.elements import Element
from bamstudio.runtime.aggregation.contributions import reading_of
from bamstudio.runtime.aggregation.running_stopwatches import ValueTest
from bamstudio.runtime.compiler.frames import compiled
from bamstudio.runtime.instances import Context, Instance
from bamstudio.runtime.population import Population

_COMPARISONS = {
    "lessThan": operator.lt,
    "lessThanOrEquals": operator.le,
    "greaterThan": operator.gt,
    "greaterThanOrEquals": operator.ge,
    "equals": operator.eq,
    "notEquals": operator.ne,
}


class MetricFilter:
    """A metric filter compares one value of an instance with its operands, to decide whether the instance counts."""

    def __init__(self, element: Element, analysis: Analysis, population: Population, context: Context) -> None:
        self.value = value = analysis.targets[element, fields.FILTERED_VALUE]
        terms = [analysis.terms[child, fields.OPERAND] for child in element.children]
        self.reads_clock = any(map(reads_time, terms))
        self.tests = [ValueTest(value, term.value if isinstance(term, Constant) else None) for term in terms]
        self._operands = [compiled(term, population, context.element) for term in terms]
        self.operator = element.get(fields.OPERATOR)
        self.read = reading_of(context, value)
        self._test: Callable[[Any], object] | None = None
        self._test_time: datetime | None = None

    def passes(self, instance: Instance, now: datetime) -> object:
        if self._test is None or (self.reads_clock and now is not self._test_time):
            self._test, self._test_time = self._test_at(now), now
        value = self.read(instance, now)
        return self.operator == "isNull" if value is None else self._test(value)

    def operands_at(self, now: datetime) -> list[Any] | None:
        """Return the operands that are not empty, or None if one of them fails."""
        try:
            with exact_arithmetic():
                values = [evaluate(None, None, now, now) for evaluate in self._operands]
        except EVALUATION_ERRORS:
            return None
        return [_comparable(value) for value in values if value is not None]

    def _test_at(self, now: datetime) -> Callable[[Any], object]:
        name, operands = self.operator, self.operands_at(now)
        if operands is None:
            return lambda _value: False
        if name in ("in", "notIn"):
            listed = set(operands)
            return lambda value: (value in listed) == (name == "in")
        if not operands:
            return lambda _value: name == "isNotNull"
        if name in _COMPARISONS:
            compare, operand = _COMPARISONS[name], operands[0]
            return lambda value: compare(value, operand)
        # The patterns that fnmatch writes cannot backtrack without end.
        matches = re.compile(fnmatch.translate(glob.escape(operands[0]).replace("%", "*").replace("_", "?"))).match
        return lambda value: bool(matches(value)) == (name == "like")


def _comparable(value: Any) -> Any:
    return value if not isinstance(value, datetime | time) or value.tzinfo else value.replace(tzinfo=UTC)
