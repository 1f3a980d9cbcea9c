"""Which gadgets a model gets when nobody has chosen any, and how gadgets fall into rows."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import ceil

from bamstudio.analysis.cubes import COUNT, CREATION, Cube
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.project.formats.dashboard_layout import WIDTHS, Gadget
from bamstudio.project.loading import Project
from bamstudio.project.saved_layout import saved_layout

_TILES_IN_A_ROW = 6
_MOST_TILES = 18
_MOST_OF_A_SORT = 3


def saved_or_automatic(project: Project) -> list[Gadget]:
    saved = saved_layout(project)
    return automatic_layout(project) if saved is None else saved


def automatic_layout(project: Project) -> list[Gadget]:
    model = project.model
    kpis = [each for each in model.of_kind(kinds.KPI) if not each.flag(fields.IS_OFF_DASHBOARD)]
    roots = [each for details in model.of_kind(kinds.DETAILS) for each in details.children][:_MOST_OF_A_SORT]
    declared = [project.cubes[each.id] for each in model.of_kind(kinds.CUBE)][:_MOST_OF_A_SORT]
    cubes = declared or [project.cubes[each.id] for each in roots]
    tiles = [Gadget("gauge" if each.of_kind(kinds.RANGE) else "tile", kpi=each.id) for each in kpis][:_MOST_TILES]
    trends = [each for each in kpis if each.is_quantity and each.choice(fields.KEEPS_HISTORY) == "true"]
    trends.sort(key=lambda each: (not each.of_kind(kinds.RANGE), _only_grows(each)))
    charts = [
        *(Gadget("line", kpi=each.id, width="third") for each in trends[:1]),
        *(gadget for cube in cubes for gadget in _bars(cube, bool(declared))),
        *(Gadget("diagram", context=each, width="third") for each in list(project.visualizations)[:_MOST_OF_A_SORT]),
    ]
    return [
        *(tiles or list(_totals(cubes))[:_TILES_IN_A_ROW]),
        *charts,
        *(Gadget("pivot", cube=each.id, by=each.first_axis) for each in declared),
        *([Gadget("alerts")] if model.of_kind(kinds.OUTBOUND) else []),
        *(Gadget("instances", context=each.id, width="full") for each in roots),
    ]


def share_of_row(gadget: Gadget) -> int:
    """In sixths. The gadgets of a row that is not full stretch to fill it."""
    return 1 if gadget.is_small else WIDTHS[gadget.width or "half"]


def rows_of(gadgets: Sequence[Gadget]) -> list[list[int]]:
    """The positions of the gadgets in each row."""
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
    """Then its line says little."""
    return any(each.get(fields.KPI_FUNCTION) in ("count", "sum") for each in kpi.children)


def _totals(cubes: list[Cube]) -> Iterator[Gadget]:
    yield from (Gadget("tile", cube=cube.id) for cube in cubes)
    for cube in cubes:
        yield from (
            Gadget("tile", cube=cube.id, measure=each.id) for each in cube.measures.values() if each.function == "avg"
        )


def _bars(cube: Cube, is_declared: bool) -> Iterator[Gadget]:
    first, second, *_ = cube.dimensions.values()
    if is_declared and first.is_time:
        yield from (Gadget("bar", cube=cube.id, by=each.id, width="third") for each in (first, second) if each.levels)
        return
    if is_declared:
        measure = next((each for each in cube.measures if each != COUNT and cube.measures[each].is_quantity), COUNT)
        yield Gadget("bar", cube=cube.id, measure=measure, by=cube.first_axis, width="third")
        return
    yield Gadget("bar", cube=cube.id, by=CREATION, width="third")
    values = (level for each in cube.dimensions.values() for level in each.levels)
    labels = [
        each for each in values if each.value_type in (Type.STRING, Type.BOOLEAN) and not each.flag(fields.IS_KEY)
    ]
    yield from (Gadget("bar", cube=cube.id, by=each.id, width="third") for each in labels[:1])
