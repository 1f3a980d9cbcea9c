"""This module evaluates a user's expression on an instance of a running engine, and changes nothing."""

from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any

from bamstudio.analysis.findings import AlreadyReportedError
from bamstudio.analysis.scope import ModelScope
from bamstudio.events.event import Event
from bamstudio.expressions.checker import Checker
from bamstudio.expressions.errors import EVALUATION_ERRORS, ExpressionError, cause_of
from bamstudio.expressions.numeric import exact_arithmetic
from bamstudio.expressions.terms import Term
from bamstudio.model import fields
from bamstudio.model.elements import Element
from bamstudio.runtime.compiler.frames import Frame
from bamstudio.runtime.compiler.source import SourceBuilder
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.instances import Instance


class Inspection:
    """An inspection is a compiled expression that can be evaluated on the instances of one context, between events.

    Fields read as empty unless an event is given for them. Compiling and evaluating both raise `ExpressionError`.
    """

    def __init__(
        self,
        engine: Engine,
        context: Element,
        expression: str | Term,
        scope: ModelScope | None = None,
        read_kpi: Callable[[Element, datetime], Any] | None = None,
    ) -> None:
        self.context = context
        try:
            checker = Checker(scope or engine.project.analysis.scope(context, fields.CONDITION, context))
            self.term = checker.value(expression) if isinstance(expression, str) else expression
        except AlreadyReportedError as error:
            raise ExpressionError("This reads something that has an error.") from error
        read_kpi = read_kpi or engine.kpis.read
        frame = Frame(SourceBuilder(), engine.population, {}, context, reads_latest_events=True, read_kpi=read_kpi)
        value = frame.generator.value(self.term)
        self._evaluate = frame.source.namespace.evaluate(f"lambda instance, values, at, now, events: {value}")

    def value(
        self,
        instance: Instance,
        clock: datetime,
        values: list[Any] | None = None,
        events: Mapping[Element, Event] | None = None,
    ) -> Any:
        """Evaluate the expression on an instance. If `values` is given, it is read in place of the instance's own."""
        try:
            with exact_arithmetic():
                return self._evaluate(instance, values or instance.values, clock, clock, events or {})
        except EVALUATION_ERRORS as error:
            raise ExpressionError(f"It cannot be worked out: {cause_of(error)}.") from error
