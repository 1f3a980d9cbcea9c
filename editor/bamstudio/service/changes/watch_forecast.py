"""This module applies conditions and limits to a copy of an instance, as a start will, but without any cascade."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from bamstudio.analysis.rules import limit_field, watching_elements
from bamstudio.model import fields, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field
from bamstudio.runtime.compiler.frames import compiled
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.rules.timed_rules import Heartbeat, Promise, Sustained


class WatchForecast:
    """This class brings the timed rules of one context, and its stopwatches with a condition, up to date."""

    def __init__(self, engine: Engine, context: Element) -> None:
        analysis = engine.project.analysis
        self._elements = [element for element in watching_elements(analysis) if element.context is context]
        self._functions: dict[tuple[Element, Field], Callable[..., Any]] = {
            (element, field): compiled(term, engine.population, context, engine.kpis.read, as_stored=True)
            for element in self._elements
            for field in element.texts
            if (term := analysis.term(element, field))
        }

    def apply(self, instance: Instance, now: datetime) -> None:
        """Raises an evaluation error if a condition or a limit fails."""
        for element in self._elements:
            self._follow(element, instance, now)

    def _follow(self, element: Element, instance: Instance, now: datetime) -> None:
        values, rule = instance.values, instance.context.rules.get(element)

        def read(field: Field, if_blank: object = None) -> Any:
            function = self._functions.get((element, field))
            return function(instance, values, now, now) if function else if_blank

        match rule:
            case None:
                stopwatch = instance.context.stopwatches[element]
                (stopwatch.start if read(fields.RUNS_WHILE) else stopwatch.stop)(values, now)
            case Promise() if values[rule.stage]:
                rule.follow(values, read(rule_kinds.PAUSED_WHILE), read(limit_field(element)), now)
            case Heartbeat() if values[rule.stage]:
                rule.follow(values, read(limit_field(element)), now)
            case Sustained() if values[rule.violations] is not None:
                holds, clears = read(rule_kinds.CONDITION), read(rule_kinds.CLEARS_WHEN, True)
                rule.follow(values, holds, clears, read(limit_field(element)), now)
