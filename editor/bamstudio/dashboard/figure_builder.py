"""This module computes the figures of a dashboard from a running engine."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from bamstudio.analysis.cubes import named
from bamstudio.dashboard.alert_figures import alerts_figure
from bamstudio.dashboard.case_conditions import contexts_of, group_condition
from bamstudio.dashboard.cube_views import CubeView, Grouping
from bamstudio.dashboard.diagrams import Diagram
from bamstudio.dashboard.evicted import Evicted
from bamstudio.dashboard.figures import Figure
from bamstudio.dashboard.instance_tables import Coverage
from bamstudio.dashboard.kpi_figures import kpi_figure, table_of_kpis
from bamstudio.dashboard.kpi_history import KpiHistory
from bamstudio.dashboard.pivot_cache import EVICTIONS_UNTIL_STALE, PivotCache, still_counting
from bamstudio.dashboard.rule_figures import RuleFigures
from bamstudio.dashboard.selection import EVERYTHING, Selection
from bamstudio.dashboard.trends import Trend
from bamstudio.errors import InputError
from bamstudio.events.event import Event
from bamstudio.expressions.local_times import localized
from bamstudio.expressions.numeric import exact_arithmetic
from bamstudio.model.elements import Element
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.project.formats.gadget_kinds import Display
from bamstudio.runtime.aggregation.contributions import Selected
from bamstudio.runtime.aggregation.pivots import member_reading
from bamstudio.runtime.aggregation.verdicts import Verdicts
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.instances import Context

_INSTANCES_DRAWN = 6
_INCOMPLETE = "Incomplete: dropped or erased cases lack a value that this reads."
_NO_HISTORY = "A filtered KPI has no history, so this is its trend."


class FigureBuilder:
    """A figure builder makes a figure for each gadget, and keeps the KPI history and the totals between refreshes."""

    def __init__(self, engine: Engine) -> None:
        self.history = KpiHistory(engine)
        self.is_incomplete: Callable[[Gadget], bool] = lambda _: False
        """A service tells with this whether a gadget reads values that it has dropped."""
        self._engine = engine
        self._pivots = PivotCache()
        self._diagrams: dict[Element, Diagram] = {}
        self._rules, self._rules_unused_for = RuleFigures(), 0
        self._coverage = Coverage(engine, engine.kpis, engine.verdicts)
        # A filter has totals of its own, since the model's triggers read the engine's.
        self._filtered_kpis = engine.kpis.restricted(self._selected)
        self._filtered_verdicts = Verdicts(engine.project.analysis, engine.population, self._selected)
        engine.population.on_eviction = self._note_eviction

    def catch_up(self, gadgets: Sequence[Gadget], evicted: Evicted, seconds: float) -> bool:
        """Spend about this long on counting evicted instances for the gadgets, and tell whether that is done."""
        self._cover(EVERYTHING, evicted)
        groupings = []
        for gadget in gadgets:
            with suppress(InputError):  # Its figure will say what is wrong.
                groupings += self._groupings(gadget)
        with exact_arithmetic():
            return evicted.catch_up([evicted.pivot(own, self._engine.population) for own in groupings], seconds)

    def figures(
        self,
        gadgets: Sequence[Gadget],
        alerts: Sequence[Event],
        alert_count: int,
        selection: Selection = EVERYTHING,
        evicted: Evicted | None = None,
    ) -> list[Figure]:
        """Return a figure of the selected instances for each gadget, with its times in the model's zone.

        `alerts` are the latest ones, newest first, or all of them if there is a selection. A service gives its
        `evicted` instances in place of a selection, after `catch_up`.
        """
        self._cover(selection, evicted)
        figures = []
        for gadget in gadgets:
            try:
                with exact_arithmetic():
                    is_alerts = gadget.kind.display is Display.ALERTS
                    figure = alerts_figure(alerts, alert_count, self._coverage) if is_alerts else self._figure(gadget)
                figure = self._with_coverage(figure, gadget)
                if self.is_incomplete(gadget):
                    figure = as_incomplete(figure)
            except InputError as error:
                figure = Figure(gadget.source_id, None, error.message, is_broken=True)
            figures.append(figure._replace(title=gadget.title or figure.title[:1].upper() + figure.title[1:]))
        self._pivots.trim()
        return localized(figures, self._engine.project.model.zone)

    def _cover(self, selection: Selection, evicted: Evicted | None) -> None:
        engine = self._engine
        kpis, verdicts = (
            (self._filtered_kpis, self._filtered_verdicts) if selection.conditions else (engine.kpis, engine.verdicts)
        )
        self._coverage = Coverage(engine, kpis, verdicts, selection, evicted)

    def _selected(self, context: Context) -> Selected:
        return self._coverage.selection.of(context)

    def _note_eviction(self) -> None:
        self._rules_unused_for += 1
        if self._rules_unused_for >= EVICTIONS_UNTIL_STALE:
            self._rules.close()
        self._pivots.note_eviction()

    def _with_coverage(self, figure: Figure, gadget: Gadget) -> Figure:
        if gadget.instance is not None and gadget.kind.display is Display.INSTANCES:
            return figure
        selection, contexts = self._coverage.selection, contexts_of(gadget, self._engine.project)
        follows_cases = gadget.kind.display in (Display.ALERTS, Display.DIAGRAM)
        if not contexts and follows_cases and selection.context:
            contexts = [selection.context]
        is_reached = all(selection.reaches(self._engine.population.contexts[context]) for context in contexts)
        return figure._replace(
            covers="; ".join(map(self._coverage.in_words, contexts)), is_beyond_filter=not is_reached
        )

    def _groupings(self, gadget: Gadget) -> list[Grouping]:
        if gadget.cube:
            return [self._view(gadget).grouping]
        return Trend(gadget, self._engine).groupings(self._coverage) if _is_of_trend(gadget) else []

    def _figure(self, gadget: Gadget) -> Figure:
        if gadget.query:
            return Figure("Query", None, "This gadget queries a store, so only a running service can show it.")
        if gadget.cube:
            return self._of_cube(gadget)
        if _is_of_trend(gadget):
            return Trend(gadget, self._engine).figure(self._coverage, self._pivots)
        if gadget.kpi:
            return self._of_kpi(gadget)
        if gadget.kind.display is Display.KPIS:
            return table_of_kpis(self._coverage)
        if gadget.rule or gadget.kind.display in (Display.RULES, Display.AT_RISK):
            self._rules_unused_for = 0
            return self._rules.figure(gadget, self._coverage)
        return self._diagram(gadget) if gadget.kind.display is Display.DIAGRAM else self._of_context(gadget)

    def _of_context(self, gadget: Gadget) -> Figure:
        coverage, contexts = self._coverage, self._engine.population.contexts.values()
        context = named({context.id: context for context in contexts}, gadget.context, "The model has no context")
        if gadget.instance is not None:
            found = [instance for instance in coverage.numbered([gadget.instance]) if instance.context is context]
            return coverage.table(context, found, 1)
        return coverage.table(context, coverage.newest_of(context), coverage.count(context))

    def _of_kpi(self, gadget: Gadget) -> Figure:
        coverage, display = self._coverage, gadget.kind.display
        kpi = named(coverage.kpis.by_id, gadget.kpi, "The model has no KPI")
        contexts = (self._engine.population.contexts[own] for own in contexts_of(gadget, self._engine.project))
        is_filtered = any(self._selected(context) is not None for context in contexts)
        if is_filtered and display is Display.SERIES:
            figure = Trend(gadget, self._engine).figure(coverage, self._pivots)
            return figure._replace(note=f"{_NO_HISTORY} {figure.note}".strip())
        return kpi_figure(kpi, display, coverage, None if is_filtered else self.history)

    def _view(self, gadget: Gadget) -> CubeView:
        cube, engine = named(self._engine.project.cubes, gadget.cube, "The model has no cube"), self._engine
        first, last = (self._coverage.selection.conditions and self._coverage.starts(cube.context)) or (
            engine.started or engine.now,
            engine.now,
        )
        return CubeView(cube, gadget, engine.now - first, last - first)

    def _of_cube(self, gadget: Gadget) -> Figure:
        view = self._view(gadget)
        while finer := self._below_filter(view):
            view = self._view(finer)
        if progress := still_counting(view.grouping, self._coverage):
            return Figure(view.title, None, progress)
        if gadget.kind.display is Display.INSTANCES:
            return self._pivots.instances(view.grouping, self._coverage)
        return view.figure(self._pivots.shown(view.grouping, self._coverage))

    def _below_filter(self, view: CubeView) -> Gadget | None:
        """Return the gadget of the next finer level, if the filter has chosen one of the view's own groups."""
        cube, selection = view.cube, self._coverage.selection
        context = self._engine.population.contexts[cube.context]
        if not (view.rows and selection.context is cube.context and (cases := selection.of(context))):
            return None
        key = tuple(member_reading(axis, cube, context)(next(iter(cases)), self._engine.now) for axis in view.rows)
        is_chosen = all(
            group_condition(cube, *pair) in selection.conditions for pair in zip(view.rows, key, strict=True)
        )
        finer = view.drill_down(key).gadget
        return finer if is_chosen and finer.kind.display is not Display.INSTANCES else None

    def _diagram(self, gadget: Gadget) -> Figure:
        visualization = named(self._engine.project.visualizations, gadget.context, "There is no diagram of")
        if visualization not in self._diagrams:
            self._diagrams[visualization] = Diagram(visualization, self._coverage)
        diagram = self._diagrams[visualization]
        diagrams = diagram.diagrams(gadget.instance, _INSTANCES_DRAWN, self._coverage)
        nothing = (
            "The filter leaves no instance." if self._coverage.selection.conditions else "There is no instance yet."
        )
        return Figure(diagram.context.name, diagrams if diagrams.drawn else None, "" if diagrams.drawn else nothing)


def as_incomplete(figure: Figure) -> Figure:
    return figure._replace(note=f"{_INCOMPLETE} {figure.note}".strip())


def _is_of_trend(gadget: Gadget) -> bool:
    """Tell whether a gadget is a trend, or lists the instances of one of its periods."""
    return gadget.kind.display is Display.TREND or bool(gadget.within and (gadget.kpi or gadget.rule))
