"""This module computes the KPIs of a running model."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime
from decimal import Decimal
from graphlib import TopologicalSorter
from typing import Any

from bamstudio.analysis.aggregates import measure_of
from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.reads import values_read
from bamstudio.expressions.errors import EVALUATION_ERRORS
from bamstudio.expressions.numeric import exact_arithmetic
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.runtime.aggregation.aggregates import Aggregate, kpi_aggregate
from bamstudio.runtime.aggregation.contributions import Selector, select_all
from bamstudio.runtime.aggregation.share_conditions import ShareCondition
from bamstudio.runtime.compiler.frames import compiled
from bamstudio.runtime.population import Population


class Kpis:
    """This class holds an engine's KPIs. Each is computed when it is read, and costs nothing until then."""

    def __init__(self, analysis: Analysis, population: Population) -> None:
        self.by_id = {kpi.id: kpi for kpi in analysis.model.of_kind(kinds.KPI)}
        self._analysis = analysis
        self._population = population
        self._selector: Selector = select_all
        self._of_all: Kpis | None = None
        self._terms = {
            calculation.owner: analysis.terms[calculation, fields.CALCULATION]
            for calculation in analysis.model.of_kind(kinds.CALCULATION)
        }
        self._aggregates: dict[Element, Aggregate] = {}
        self._of_cubes: dict[str, Aggregate] | None = None
        self._formulas: dict[Element, Callable[..., Any]] = {}
        self._orders: dict[Element, list[Element]] = {}
        self._latest: dict[Element, Any] = {}

    def restricted(self, selector: Selector) -> "Kpis":
        """Return the same KPIs for the selected instances. They have totals of their own, and never change these."""
        kpis = Kpis(self._analysis, self._population)
        kpis._selector, kpis._of_all = selector, self
        return kpis

    def read_all(self, now: datetime, kpis: Iterable[Element] | None = None) -> dict[str, Any]:
        """Return the values of the given KPIs, or of all, by id."""
        wanted = list(self.by_id.values() if kpis is None else kpis)
        with exact_arithmetic():
            self._compute(self._in_order(wanted), now)
        return {kpi.id: self._latest[kpi] for kpi in wanted}

    def read(self, kpi: Element, now: datetime) -> Any:
        """Return the value of one KPI. This is for generated code, which already runs inside `exact_arithmetic`."""
        if kpi not in self._orders:
            self._orders[kpi] = self._in_order([kpi])
        self._compute(self._orders[kpi], now)
        return self._latest[kpi]

    def aggregates_behind(self, kpi: Element) -> dict[Element, Aggregate]:
        """Return a KPI's own aggregate, or those from which it is calculated, as of their last reading."""
        return {source: self._aggregate(source) for source in self._in_order([kpi]) if source not in self._terms}

    def from_results(self, kpi: Element, results: Mapping[Element, Any], now: datetime) -> Any:
        """Return what a KPI would be if the aggregates behind it had these results. Call it in `exact_arithmetic`."""
        for source in self._in_order([kpi]):
            is_calculated = source in self._terms
            self._latest[source] = self._calculated(source, now) if is_calculated else _typed(source, results[source])
        return self._latest[kpi]

    def aggregates(self, now: datetime) -> dict[str, Aggregate]:
        """Refresh all aggregates, and return them by the id of their KPI.

        Among them are the shares of cubes that can change after an instance has ended, since a service must keep
        such instances in memory for a cube as it does for a KPI.
        """
        self.read_all(now)
        if self._of_cubes is None:
            self._of_cubes = dict(self._volatile_measures())
        return {kpi.id: aggregate for kpi, aggregate in self._aggregates.items()} | self._of_cubes

    def _volatile_measures(self) -> Iterator[tuple[str, Aggregate]]:
        for element in self._analysis.model.of_kind(kinds.MEASURE):
            measure = measure_of(element, self._analysis)
            if measure.condition and measure.source:
                context = self._population.context_of(measure.source).element
                if ShareCondition(measure.condition, self._population, context).is_volatile:
                    yield f"{element.path}/{element.id}", Aggregate(measure, self._population)

    def _compute(self, kpis: list[Element], now: datetime) -> None:
        for kpi in kpis:
            self._latest[kpi] = self._calculated(kpi, now) if kpi in self._terms else self._aggregated(kpi, now)

    def _aggregate(self, kpi: Element) -> Aggregate:
        if kpi not in self._aggregates:
            self._aggregates[kpi] = kpi_aggregate(kpi.of_kind(kinds.AGGREGATION)[0], self._analysis, self._population)
            if self._of_all and kpi in self._of_all._aggregates:
                self._aggregates[kpi].start_from(self._of_all._aggregates[kpi])
        return self._aggregates[kpi]

    def _aggregated(self, kpi: Element, now: datetime) -> Any:
        aggregate = self._aggregate(kpi)
        aggregate.refresh(now, self._selector(aggregate.context))
        return _typed(kpi, (aggregate.all_totals() if aggregate.evicted else aggregate.totals).result())

    def _calculated(self, kpi: Element, now: datetime) -> Any:
        if kpi not in self._formulas:
            assert kpi.context
            self._formulas[kpi] = compiled(
                self._terms[kpi],
                self._population,
                kpi.context,
                lambda source, _now: self._latest[source],
                as_stored=True,
            )
        try:
            return self._formulas[kpi](None, None, now, now)
        except EVALUATION_ERRORS:
            return None

    def _in_order(self, kpis: list[Element]) -> list[Element]:
        """Return these KPIs and all that they read, inputs first."""
        inputs: dict[Element, list[Element]] = {}
        pending = list(kpis)
        while pending:
            if (kpi := pending.pop()) not in inputs:
                inputs[kpi] = values_read(self._terms.get(kpi))
                pending += inputs[kpi]
        return list(TopologicalSorter(inputs).static_order())


def _typed(kpi: Element, result: Any) -> Any:
    return Decimal(result) if type(result) is int and kpi.declared_type is Type.DECIMAL else result
