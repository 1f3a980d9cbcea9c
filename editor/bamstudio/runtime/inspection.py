"""Evaluates an expression of the user's on a living instance, and changes nothing."""

from datetime import datetime
from typing import Any

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.findings import AlreadyReportedError
from bamstudio.expressions.checker import Checker
from bamstudio.expressions.errors import EVALUATION_ERRORS, ExpressionError, cause_of
from bamstudio.expressions.numeric import exact_arithmetic
from bamstudio.model import fields
from bamstudio.model.elements import Element
from bamstudio.runtime.compiler.frames import Frame
from bamstudio.runtime.compiler.source import Source
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.population import Population


class Inspection:
    """No event is present, so fields read as empty. Raises `ExpressionError`."""

    def __init__(self, analysis: Analysis, population: Population, context: Element, expression: str) -> None:
        self.context = context
        try:
            self.term = Checker(analysis.scope(context, fields.CONDITION, context)).value(expression)
        except AlreadyReportedError as error:
            raise ExpressionError("This reads something that has an error.") from error
        source = Source()
        frame = Frame(source, population, {}, context)
        self._evaluate = source.namespace.evaluate(
            f"lambda instance, values, at, now: {frame.generator.value(self.term)}"
        )

    def value(self, instance: Instance, clock: datetime, values: list[Any] | None = None) -> Any:
        """`values` stands in for the instance's own."""
        try:
            with exact_arithmetic():
                return self._evaluate(instance, values or instance.values, clock, clock)
        except EVALUATION_ERRORS as error:
            raise ExpressionError(f"It cannot be worked out: {cause_of(error)}.") from error
