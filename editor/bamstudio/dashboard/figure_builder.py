"""This module computes the figures of a dashboard from a running engine."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import takewhile
from typing import Any

from bamstudio.analysis.aggregates import SHARE
from bamstudio.analysis.cubes import named
from bamstudio.dashboard import shares
from bamstudio.dashboard.cube_views import CubeView
from bamstudio.dashboard.diagrams import Diagram
from bamstudio.dashboard.evicted import Evicted
from bamstudio.dashboard.evicted_pivots import JoinedPivot
from bamstudio.dashboard.figures import MOST_ROWS, Figure, Grid, Series, Tile
from bamstudio.dashboard.instance_tables import Coverage, newest_note, none_figure
from bamstudio.dashboard.kpi_history import KpiHistory
from bamstudio.dashboard.rule_figures import RuleFigures
from bamstudio.errors import InputError, counted
from bamstudio.events.display import readable_fields
from bamstudio.events.event import Event
from bamstudio.expressions.display import as_float
from bamstudio.expressions.local_times import localized
from bamstudio.expressions.numeric import exact_arithmetic
from bamstudio.model import rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.kpi_scales import Scale, scale_of
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.project.formats.gadget_kinds import Display
from bamstudio.runtime.agenda import BEFORE_TIME
from bamstudio.runtime.aggregation.aggregates import Aggregate
from bamstudio.runtime.aggregation.pivots import Pivot
from bamstudio.runtime.engine import Engine

_LOOKBACKS = (timedelta(days=30), timedelta(days=7), timedelta(days=1), timedelta(hours=1), timedelta(minutes=5))
_SPARE_PIVOTS = 4
_EVICTIONS_UNTIL_STALE = 8
_INSTANCES_DRAWN = 6
_UP, _DOWN = "\N{BLACK UP-POINTING TRIANGLE}", "\N{BLACK DOWN-POINTING TRIANGLE}"


class FigureBuilder:
    """A figure builder makes a figure for each gadget, and keeps the KPI history and the pivots between refreshes."""

    def __init__(self, engine: Engine) -> None:
        self.history = KpiHistory(engine)
        self._engine = engine
        self._zone = engine.project.model.zone
        self._pivots: dict[Hashable, Pivot] = {}
        """This caches the pivots of cube gadgets, with the most recently used last."""
        self._diagrams: dict[Element, Diagram] = {}
        self._since = BEFORE_TIME
        self._evicted: Evicted | None = None
        self._unused_for: dict[Hashable, int] = {}
        """This counts the evictions since each pivot was last refreshed."""
        self._rules, self._rules_unused_for = RuleFigures(), 0
        engine.population.on_eviction = self._close_stale_pivots

    def catch_up(self, gadgets: Sequence[Gadget], evicted: Evicted, seconds: float) -> bool:
        """Spend about this long on counting evicted instances for the gadgets, and tell whether that is done."""
        pivots = []
        for gadget in gadgets:
            with suppress(InputError):  # Its figure will say what is wrong.
                if gadget.cube:
                    pivots.append(evicted.pivot(self._view(gadget), self._engine.population))
        with exact_arithmetic():
            return evicted.catch_up(pivots, seconds)

    def figures(
        self,
        gadgets: Sequence[Gadget],
        alerts: Sequence[Event],
        alert_count: int,
        period: timedelta | None = None,
        evicted: Evicted | None = None,
    ) -> list[Figure]:
        """Return a figure for each gadget, with its times in the model's zone.

        `alerts` are the latest ones, newest first. The period ends at the clock, and narrows all but KPIs' values.
        A service gives its `evicted` instances in place of a period, after `catch_up`.
        """
        now, self._evicted = self._engine.now, evicted
        self._since = now - period if period and period < now - BEFORE_TIME else BEFORE_TIME
        figures = []
        for gadget in gadgets:
            try:
                with exact_arithmetic():
                    figure = (
                        self._alerts(alerts, alert_count)
                        if gadget.kind.display is Display.ALERTS
                        else self._figure(gadget)
                    )
            except InputError as error:
                figure = Figure(gadget.source_id, None, error.message, is_broken=True)
            figures.append(figure._replace(title=gadget.title or figure.title[:1].upper() + figure.title[1:]))
        for key in list(self._pivots)[: -len(gadgets) - _SPARE_PIVOTS]:
            self._close_pivot(key)
        return localized(figures, self._zone)

    def _close_stale_pivots(self) -> None:
        """Close the pivots that nobody reads, since each holds on to evicted instances until it is refreshed."""
        self._rules_unused_for += 1
        if self._rules_unused_for >= _EVICTIONS_UNTIL_STALE:
            self._rules.close()
        for key in list(self._pivots):
            self._unused_for[key] += 1
            if self._unused_for[key] >= _EVICTIONS_UNTIL_STALE:
                self._close_pivot(key)

    def _close_pivot(self, key: Hashable) -> None:
        self._pivots.pop(key).close()
        del self._unused_for[key]

    @property
    def _coverage(self) -> Coverage:
        return Coverage(self._engine, self._since, self._evicted)

    @property
    def _span(self) -> timedelta:
        engine = self._engine
        return engine.now - max(self._since, engine.started or engine.now)

    def _figure(self, gadget: Gadget) -> Figure:
        if gadget.query:
            return Figure("Query", None, "This gadget queries a store, so only a running service can show it.")
        if gadget.kpi:
            return self._of_kpi(named(self._engine.kpis.by_id, gadget.kpi, "The model has no KPI"), gadget)
        if gadget.cube:
            return self._of_cube(gadget)
        if gadget.rule or gadget.kind.display in (Display.RULES, Display.AT_RISK):
            self._rules_unused_for = 0
            return self._rules.figure(gadget, self._coverage)
        if gadget.kind.display is Display.DIAGRAM:
            return self._diagram(gadget)
        context = named(
            {context.id: context for context in self._engine.population.contexts.values()},
            gadget.context,
            "The model has no context",
        )
        coverage = self._coverage
        if gadget.instance is not None:
            found = [instance for instance in coverage.numbered([gadget.instance]) if instance.context is context]
            return coverage.table(context, found, 1)
        recent = takewhile(lambda instance: instance.created > self._since, reversed(context.instances))
        instances = coverage.newest(recent, self._evicted.source.newest(context) if self._evicted else [])
        return coverage.table(context, instances, coverage.count(context) if self._since is BEFORE_TIME else None)

    def _of_kpi(self, kpi: Element, gadget: Gadget) -> Figure:
        engine = self._engine
        scale = scale_of(kpi, kpi in engine.project.analysis.working_times)
        value, aggregates = engine.kpis.read_all(engine.now, [kpi])[kpi.id], engine.kpis.aggregates_behind(kpi)
        if gadget.kind.display is Display.INSTANCES:
            if not aggregates:
                return Figure(kpi.name, None, "This KPI reads no instances.")
            widest, aggregate = max(aggregates.items(), key=lambda pair: pair[1].count)
            figure = self._coverage.table(aggregate.context, self._coverage.newest_in(aggregate), aggregate.count)
            return (
                figure
                if widest is kpi
                else figure._replace(note=f"Those of {widest.name}, which it reads. {figure.note}")
            )
        points = [*self.history.of(kpi.id, self._since, engine.now), (engine.now, value)]
        if gadget.kind.display is Display.SERIES:
            if not kpi.is_quantity:
                return Figure(kpi.name, None, "Only numbers and durations can be drawn. Show it as a tile.")
            times, values = [time.timestamp() for time, _ in points], [point_value for _, point_value in points]
            series = Series(times, values, scale, zone=str(self._zone))
            has_line = sum(point_value is not None for point_value in series.values) > 1
            return Figure(kpi.name, series) if has_line else Figure(kpi.name, None, "This KPI has no history yet.")
        own = aggregates.get(kpi)
        fraction = shares.fraction(own.all_totals()) if own and own.function == SHARE else ""
        trend = [as_float(point_value) for _, point_value in points]
        return Figure(kpi.name, Tile(value, scale, fraction, trend, self._change(points, scale)), self._left_out(own))

    def _left_out(self, aggregate: Aggregate | None) -> str:
        """Say how many instances a share leaves out, or another figure that could be taken to be of them all."""
        if aggregate is None or aggregate.function in ("count", "sum"):
            return ""
        if aggregate.function != SHARE and (aggregate.filters or aggregate.period):
            return ""
        left_out = self._coverage.count(aggregate.context) - aggregate.count
        return f"{counted(left_out, 'instance')} left out" if left_out > 0 else ""

    def _change(self, points: list[tuple[datetime, Any]], scale: Scale) -> str:
        """Describe how a KPI has changed over a round period that suits the duration of the run."""
        now, value = points[-1]
        back = next((lookback for lookback in _LOOKBACKS if 2 * lookback <= self._span), _LOOKBACKS[-1])
        time, earlier = next((point for point in reversed(points) if now - point[0] >= back), (now, None))
        if value is None or earlier is None:
            return ""
        time = localized(time, self._zone)
        when = f"{time:%H:%M}" if back < timedelta(days=1) else f"{time.day} {time:%b}"
        if value == earlier:
            return f"no change since {when}"
        amount = scale.text(abs(value - earlier)).replace("%", " points" if scale.is_percent else "%")
        return f"{_UP if value > earlier else _DOWN} {amount} since {when}"

    def _view(self, gadget: Gadget) -> CubeView:
        cube = named(self._engine.project.cubes, gadget.cube, "The model has no cube")
        return CubeView(cube, gadget, self._span)

    def _of_cube(self, gadget: Gadget) -> Figure:
        view, population = self._view(gadget), self._engine.population
        context = population.contexts[view.cube.context]
        evicted = self._evicted and self._evicted.pivot(view, population)
        if self._evicted and evicted and evicted.read < (total := self._evicted.source.count(context)):
            return Figure(view.title, None, f"Still counting: {evicted.read:,} of {counted(total, 'ended instance')}.")
        key = view.pivot_key
        pivot = self._pivots.pop(key, None) or Pivot(view.cube, population, view.axes, view.measures, view.within)
        self._pivots[key], self._unused_for[key] = pivot, 0
        pivot.refresh(self._engine.now, self._since)
        if gadget.kind.display is Display.INSTANCES:
            size, numbers = (evicted.size, evicted.newest) if evicted else (0, [])
            return self._coverage.table(context, self._coverage.newest(pivot.instances(), numbers), pivot.size + size)
        return view.figure(JoinedPivot(pivot, evicted) if evicted else pivot)

    def _diagram(self, gadget: Gadget) -> Figure:
        visualization = named(self._engine.project.visualizations, gadget.context, "There is no diagram of")
        if visualization not in self._diagrams:
            self._diagrams[visualization] = Diagram(visualization, self._engine)
        diagram = self._diagrams[visualization]
        diagrams = diagram.diagrams(gadget.instance, _INSTANCES_DRAWN, self._evicted)
        return Figure(
            diagram.context.name,
            diagrams if diagrams.drawn else None,
            "" if diagrams.drawn else "There is no instance yet.",
        )

    def _alerts(self, alerts: Sequence[Event], count: int) -> Figure:
        recent = [alert for alert in alerts[:MOST_ROWS] if alert.time and alert.time > self._since]
        rows = [[alert.time, alert.type, self._details(alert)] for alert in recent]
        note = newest_note(len(rows), count if self._since is BEFORE_TIME else None, "alert")
        return Figure("Alerts", Grid(["time", "alert", "details"], rows), note) if rows else none_figure("Alerts")

    def _details(self, alert: Event) -> str:
        message = alert.data.get("message") if alert.type in rule_kinds.ALERT_TYPES else None
        data = self._engine.project.analysis.working_times.marked_alert(alert).data
        return message if isinstance(message, str) else readable_fields(localized(data, self._zone))
