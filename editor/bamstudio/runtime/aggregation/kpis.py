"""The KPIs of a running model. Each is worked out when it is read, and costs nothing until then."""

from collections.abc import Callable, Iterable
from datetime import datetime
from decimal import Decimal
from graphlib import TopologicalSorter
from typing import Any

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.reads import values_read
from bamstudio.expressions.errors import EVALUATION_ERRORS
from bamstudio.expressions.numeric import exact_arithmetic
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.runtime.aggregation.aggregates import Aggregate
from bamstudio.runtime.compiler.frames import compiled
from bamstudio.runtime.population import Population


class Kpis:
    def __init__(self, analysis: Analysis, population: Population) -> None:
        self.by_id = {kpi.id: kpi for kpi in analysis.model.of_kind(kinds.KPI)}
        self._analysis = analysis
        self._population = population
        self._terms = {
            each.owner: analysis.terms[each, fields.CALCULATION] for each in analysis.model.of_kind(kinds.CALCULATION)
        }
        self._aggregates: dict[Element, Aggregate] = {}
        self._formulas: dict[Element, Callable[..., Any]] = {}
        self._orders: dict[Element, list[Element]] = {}
        self._latest: dict[Element, Any] = {}

    def read_all(self, now: datetime, kpis: Iterable[Element] | None = None) -> dict[str, Any]:
        wanted = list(self.by_id.values() if kpis is None else kpis)
        with exact_arithmetic():
            self._work_out(self._in_order(wanted), now)
        return {kpi.id: self._latest[kpi] for kpi in wanted}

    def read(self, kpi: Element, now: datetime) -> Any:
        """For generated code, which runs inside `exact_arithmetic`."""
        if kpi not in self._orders:
            self._orders[kpi] = self._in_order([kpi])
        self._work_out(self._orders[kpi], now)
        return self._latest[kpi]

    def aggregates_behind(self, kpi: Element) -> dict[Element, Aggregate]:
        """Its own, or those from which it is calculated, as of their last reading."""
        return {each: self._aggregates[each] for each in self._in_order([kpi]) if each in self._aggregates}

    def aggregates(self, now: datetime) -> dict[str, Aggregate]:
        """All of them, refreshed, by the id of their KPI."""
        self.read_all(now)
        return {kpi.id: aggregate for kpi, aggregate in self._aggregates.items()}

    def _work_out(self, kpis: list[Element], now: datetime) -> None:
        for kpi in kpis:
            self._latest[kpi] = self._calculated(kpi, now) if kpi in self._terms else self._aggregated(kpi, now)

    def _aggregated(self, kpi: Element, now: datetime) -> Any:
        if kpi not in self._aggregates:
            self._aggregates[kpi] = Aggregate(kpi.of_kind(kinds.AGGREGATION)[0], self._analysis, self._population)
        aggregate = self._aggregates[kpi]
        aggregate.refresh(now)
        value = aggregate.totals.result()
        return Decimal(value) if type(value) is int and kpi.declared_type is Type.DECIMAL else value

    def _calculated(self, kpi: Element, now: datetime) -> Any:
        if kpi not in self._formulas:
            assert kpi.context
            self._formulas[kpi] = compiled(
                self._terms[kpi], self._population, kpi.context, lambda each, _now: self._latest[each], as_stored=True
            )
        try:
            return self._formulas[kpi](None, None, now, now)
        except EVALUATION_ERRORS:
            return None

    def _in_order(self, kpis: list[Element]) -> list[Element]:
        """These and all that they read, inputs first."""
        inputs: dict[Element, list[Element]] = {}
        pending = list(kpis)
        while pending:
            if (kpi := pending.pop()) not in inputs:
                inputs[kpi] = values_read(self._terms.get(kpi))
                pending += inputs[kpi]
        return list(TopologicalSorter(inputs).static_order())
