"""This module evaluates a user's expression on an instance of a running engine, and changes nothing."""

from datetime import datetime
from typing import Any

from bamstudio.analysis.findings import AlreadyReportedError
from bamstudio.expressions.checker import Checker
from bamstudio.expressions.errors import EVALUATION_ERRORS, ExpressionError, cause_of
from bamstudio.expressions.numeric import exact_arithmetic
from bamstudio.expressions.terms import Term
from bamstudio.model import fields
from bamstudio.model.elements import Element
from bamstudio.runtime.compiler.frames import compiled
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.instances import Instance


class Inspection:
    """An inspection is a compiled expression that can be evaluated on the instances of one context, between events.

    No event is present, so fields read as empty. Compiling and evaluating both raise `ExpressionError`.
    """

    def __init__(self, engine: Engine, context: Element, expression: str | Term) -> None:
        self.context = context
        try:
            checker = Checker(engine.project.analysis.scope(context, fields.CONDITION, context))
            self.term = checker.value(expression) if isinstance(expression, str) else expression
        except AlreadyReportedError as error:
            raise ExpressionError("This reads something that has an error.") from error
        self._evaluate = compiled(self.term, engine.population, context, engine.kpis.read)

    def value(self, instance: Instance, clock: datetime, values: list[Any] | None = None) -> Any:
        """Evaluate the expression on an instance. If `values` is given, it is read in place of the instance's own."""
        try:
            with exact_arithmetic():
                return self._evaluate(instance, values or instance.values, clock, clock)
        except EVALUATION_ERRORS as error:
            raise ExpressionError(f"It cannot be worked out: {cause_of(error)}.") from error
