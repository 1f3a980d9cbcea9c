"""This module chooses the gadgets of a model that has no saved layout, and arranges gadgets in rows."""

from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from math import ceil

from bamstudio.analysis.cubes import COUNT, CREATION, Cube
from bamstudio.dashboard.splits import groupings, split_of
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.project.formats.dashboard_layout import WIDTHS, Gadget
from bamstudio.project.loading import Project
from bamstudio.project.saved_layout import saved_layout

_TILES_IN_A_ROW = 6
_MAX_TILES = 18
_MAX_PER_KIND = 3
_MAX_RULES = 4


def saved_or_automatic(project: Project) -> list[Gadget]:
    saved = saved_layout(project)
    return automatic_layout(project) if saved is None else saved


def automatic_layout(project: Project) -> list[Gadget]:
    """Return gadgets that suit the model's rules, KPIs, cubes, diagrams, alerts and top contexts."""
    model = project.model
    kpis = [kpi for kpi in model.of_kind(kinds.KPI) if not kpi.flag(fields.IS_OFF_DASHBOARD)]
    roots = [context for details in model.of_kind(kinds.DETAILS) for context in details.children][:_MAX_PER_KIND]
    declared = [project.cubes[cube.id] for cube in model.of_kind(kinds.CUBE)][:_MAX_PER_KIND]
    cubes = declared or [project.cubes[root.id] for root in roots]
    tiles = [Gadget("gauge" if kpi.of_kind(kinds.RANGE) else "tile", kpi=kpi.id) for kpi in kpis][:_MAX_TILES]
    trends = [kpi for kpi in kpis if kpi.is_quantity and kpi.choice(fields.KEEPS_HISTORY) == "true"]
    trends.sort(key=lambda kpi: (not kpi.of_kind(kinds.RANGE), _only_grows(kpi)))
    charts = [
        *(Gadget("line", kpi=kpi.id, width="third") for kpi in trends[:1]),
        *(gadget for cube in cubes for gadget in _bars(cube, bool(declared))),
        *(
            Gadget("diagram", context=context_id, width="third")
            for context_id in list(project.visualizations)[:_MAX_PER_KIND]
        ),
    ]
    rules = model.of_kind(*rule_kinds.RULES)
    return [
        *(Gadget("tile", rule=rule.id) for rule in rules[:_MAX_TILES]),
        *(tiles or list(_totals(cubes))[: _TILES_IN_A_ROW - len(rules) % _TILES_IN_A_ROW]),
        *(
            gadget
            for rule in rules[:_MAX_RULES]
            for gadget in (Gadget("at-risk", rule=rule.id), split_of(rule, project))
        ),
        *([Gadget("rules"), Gadget("at-risk")] if len(rules) > _MAX_RULES else []),
        *charts,
        *(Gadget("pivot", cube=cube.id, by=cube.first_axis) for cube in declared),
        *([Gadget("alerts")] if rules or model.of_kind(kinds.OUTBOUND) else []),
        *(Gadget("instances", context=root.id, width="full") for root in roots),
    ]


def share_of_row(gadget: Gadget) -> int:
    """Return a gadget's width in sixths of a row. The gadgets of a row that is not full stretch to fill it."""
    return 1 if gadget.is_small else WIDTHS[gadget.width or "half"]


def rows_of(gadgets: Sequence[Gadget]) -> list[list[int]]:
    """Arrange the gadgets in rows, and return the positions of those in each row."""
    rows: list[list[int]] = []
    for is_small, run in groupby(range(len(gadgets)), lambda position: gadgets[position].is_small):
        positions = list(run)
        room = ceil(len(positions) / ceil(len(positions) / _TILES_IN_A_ROW)) if is_small else WIDTHS["full"]
        used = room
        for position in positions:
            if used + share_of_row(gadgets[position]) > room:
                rows.append([])
                used = 0
            rows[-1].append(position)
            used += share_of_row(gadgets[position])
    return rows


def _only_grows(kpi: Element) -> bool:
    """Tell whether a KPI is a count or a sum, whose line chart says little because it mostly just grows."""
    return any(child.get(fields.KPI_FUNCTION) in ("count", "sum") for child in kpi.children)


def _totals(cubes: list[Cube]) -> Iterator[Gadget]:
    yield from (Gadget("tile", cube=cube.id) for cube in cubes)
    for cube in cubes:
        yield from (
            Gadget("tile", cube=cube.id, measure=measure.id)
            for measure in cube.measures.values()
            if measure.function == "avg"
        )


def _bars(cube: Cube, is_declared: bool) -> Iterator[Gadget]:
    first, second, *_ = cube.dimensions.values()
    if is_declared and first.is_time:
        yield from (
            Gadget("bar", cube=cube.id, by=dimension.id, width="third")
            for dimension in (first, second)
            if dimension.levels
        )
        return
    if is_declared:
        own = (measure for measure in cube.measures.values() if measure.source and not measure.is_of_rule)
        measure = next((measure.id for measure in own if measure.is_quantity), COUNT)
        yield Gadget("bar", cube=cube.id, measure=measure, by=cube.first_axis, width="third")
        return
    yield Gadget("bar", cube=cube.id, by=CREATION, width="third")
    yield from (Gadget("bar", cube=cube.id, by=dimension.id, width="third") for dimension in islice(groupings(cube), 1))
