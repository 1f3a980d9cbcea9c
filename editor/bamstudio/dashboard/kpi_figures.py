"""This module makes the figures of a KPI: its tile, its history and the table of its instances."""

from datetime import datetime, timedelta
from typing import Any

from bamstudio.analysis.aggregates import SHARE
from bamstudio.dashboard import shares
from bamstudio.dashboard.figures import DrillDown, Figure, Grid, Series, Tile
from bamstudio.dashboard.instance_tables import Coverage
from bamstudio.dashboard.kpi_history import KpiHistory
from bamstudio.errors import counted
from bamstudio.expressions.display import as_float
from bamstudio.expressions.local_times import localized
from bamstudio.model.elements import Element
from bamstudio.model.kpi_scales import Scale, scale_of, shown_kpis
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.project.formats.gadget_kinds import Display
from bamstudio.runtime.aggregation.aggregates import Aggregate

_LOOKBACKS = (timedelta(days=30), timedelta(days=7), timedelta(days=1), timedelta(hours=1), timedelta(minutes=5))


def kpi_figure(kpi: Element, display: Display, coverage: Coverage, history: KpiHistory | None) -> Figure:
    """Return a KPI's figure. The history is of all instances, so a filtered KPI must be given none."""
    engine = coverage.engine
    scale = scale_of(kpi, kpi in engine.project.analysis.working_times)
    value, aggregates = coverage.kpis.read_all(engine.now, [kpi])[kpi.id], coverage.kpis.aggregates_behind(kpi)
    if display is Display.INSTANCES:
        return _instances(kpi, aggregates, coverage)
    points = [*(history.of(kpi.id, engine.now) if history else ()), (engine.now, value)]
    if display is Display.SERIES:
        return _line(kpi, points, scale)
    own = aggregates.get(kpi)
    fraction = shares.fraction(own.all_totals()) if own and own.function == SHARE else ""
    trend = [as_float(point_value) for _, point_value in points]
    tile = Tile(value, scale, fraction, trend, _change(points, scale, coverage))
    return Figure(kpi.name, tile, _left_out(own, coverage))


def table_of_kpis(coverage: Coverage) -> Figure:
    """Return a table with a row for each KPI that is not hidden, which says what its tile would."""
    rows, steps = [], []
    for kpi in shown_kpis(coverage.engine.project.model):
        tile = kpi_figure(kpi, Display.VALUE, coverage, None).content
        assert isinstance(tile, Tile)
        value = tile.scale.text(localized(tile.value, kpi.model_zone)) or "no value"
        rows.append([kpi.name, f"{value} ({tile.fraction})" if tile.fraction else value, tile.standing])
        steps.append(DrillDown(kpi.name, Gadget("instances", kpi=kpi.id)))
    if not rows:
        return Figure("KPIs", None, "The model has no KPIs.")
    width = 3 if any(standing for *_, standing in rows) else 2
    return Figure("KPIs", Grid(["KPI", "value", "standing"][:width], [row[:width] for row in rows], steps=steps))


def _instances(kpi: Element, aggregates: dict[Element, Aggregate], coverage: Coverage) -> Figure:
    if not aggregates:
        return Figure(kpi.name, None, "This KPI reads no instances.")
    widest, aggregate = max(aggregates.items(), key=lambda pair: pair[1].count)
    figure = coverage.table(aggregate.context, coverage.newest_in(aggregate), aggregate.count)
    return figure if widest is kpi else figure._replace(note=f"Those of {widest.name}, which it reads. {figure.note}")


def _line(kpi: Element, points: list[tuple[datetime, Any]], scale: Scale) -> Figure:
    if not kpi.is_quantity:
        return Figure(kpi.name, None, "Only numbers and durations can be drawn. Show it as a tile.")
    times, values = [time.timestamp() for time, _ in points], [value for _, value in points]
    if sum(value is not None for value in values) < 2:
        return Figure(kpi.name, None, "This KPI has no history yet.")
    return Figure(kpi.name, Series(times, values, scale, zone=str(kpi.model_zone)))


def _left_out(aggregate: Aggregate | None, coverage: Coverage) -> str:
    """Say how many instances a share leaves out, or another figure that could be taken to be of them all."""
    if aggregate is None or aggregate.function in ("count", "sum"):
        return ""
    if aggregate.function != SHARE and (aggregate.filters or aggregate.period):
        return ""
    left_out = coverage.count(aggregate.context) - aggregate.count
    return f"{counted(left_out, 'instance')} left out" if left_out > 0 else ""


def _change(points: list[tuple[datetime, Any]], scale: Scale, coverage: Coverage) -> str:
    """Describe how a KPI has changed over a round period that suits the duration of the run."""
    (now, value), engine = points[-1], coverage.engine
    back = next((back for back in _LOOKBACKS if 2 * back <= now - (engine.started or now)), _LOOKBACKS[-1])
    time, earlier = next((point for point in reversed(points) if now - point[0] >= back), (now, None))
    if value is None or earlier is None:
        return ""
    time = localized(time, engine.project.model.zone)
    when = f"{time:%H:%M}" if back < timedelta(days=1) else f"{time.day} {time:%b}"
    if value == earlier:
        return f"no change since {when}"
    return f"{scale.change(earlier, value)} since {when}"
