"""This module presents a cube as a pivot table, a chart or a total."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from heapq import nlargest, nsmallest
from typing import Any

from bamstudio.analysis.cubes import COUNT, Axis, Cube, Measure
from bamstudio.dashboard.figures import MOST_ROWS, DrillDown, Figure, Grid, Series, Tile
from bamstudio.errors import counted
from bamstudio.expressions.display import readable
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.project.formats.gadget_kinds import Display
from bamstudio.runtime.aggregation.pivots import Cells, Key, Pivot, key_order, shown_member
from bamstudio.runtime.aggregation.time_buckets import following
from bamstudio.runtime.engine import Engine

_MAX_BARS, _MAX_TIMES, _MAX_COLUMNS = 12, 120, 24
_GRAIN_UP_TO = {
    "minute": timedelta(hours=1),
    "hour": timedelta(days=2),
    "day": timedelta(days=60),
    "month": timedelta(days=2500),
}


def cube_cells(cube: Cube, engine: Engine, by: Sequence[Axis]) -> Cells:
    """Compute all measures of a cube once, grouped by the given axes and the coarser levels above them."""
    pivot = Pivot(cube, engine.population, _with_coarser(by), list(cube.measures.values()))
    pivot.refresh(engine.now)
    pivot.close()
    return pivot.cells(_with_coarser(by))


def _with_coarser(by: Sequence[Axis]) -> list[Axis]:
    return list(dict.fromkeys(level for axis in by for level in axis.path))


def cube_rows(cube: Cube, cells: Cells, by: Sequence[Axis]) -> Iterator[list[Any]]:
    """Yield a header of ids, and then a row for every group with every measure."""
    axes = _with_coarser(by)
    yield [*map(str, axes), *cube.measures]
    for key in sorted(cells.groups, key=key_order) if axes else [()]:
        yield [*(shown_member(member, axis, cube) for member, axis in zip(key, axes, strict=True)), *cells.results(key)]


class CubeView:
    """A cube view resolves the axes and measures that one gadget wants of a cube, and makes the gadget's figure.

    Creating it raises `InputError` if the cube does not have them.
    """

    def __init__(self, cube: Cube, gadget: Gadget, span: timedelta) -> None:
        """Resolve what the gadget names. A time axis with no grain gets one that suits the `span`."""
        self._cube = cube
        self._gadget = gadget
        self.within = tuple((cube.axis(text), member) for text, member in gadget.within)
        by = gadget.by or cube.first_axis
        self._rows = self._axes(by, span) if "by" in gadget.kind.axis_keys else ()
        self._columns = (
            self._axes(gadget.across, span) if gadget.kind.display is Display.PIVOT and gadget.across else ()
        )
        self.axes = tuple(dict.fromkeys((*self._rows, *self._columns)))
        has_all = gadget.kind.display is Display.PIVOT and not (gadget.measure or gadget.across)
        self.measures: tuple[Measure, ...] = (
            tuple(cube.measures.values()) if has_all else (cube.measure(gadget.measure or COUNT),)
        )

    @property
    def title(self) -> str:
        is_named = len(self.measures) == 1 and self.measures[0].source
        what = (
            self.measures[0].name
            if is_named
            else f"{self._cube.context.name} count"
            if len(self.measures) == 1
            else self._cube.name
        )
        by = " and ".join(axes[-1].name for axes in (self._rows, self._columns) if axes)
        return f"{what} by {by}" if by else what

    def figure(self, pivot: Pivot) -> Figure:
        if self._gadget.kind.display is Display.VALUE:
            return Figure(self.title, Tile(pivot.cells(()).results(())[0]))
        if not pivot.cells(self._rows).groups:
            return Figure(self.title, None, "No instance was created in this period.")
        return self._table(pivot) if self._gadget.kind.display is Display.PIVOT else self._chart(pivot)

    def _axes(self, text: str, span: timedelta) -> tuple[Axis, ...]:
        axis = self._cube.axis(text)
        if axis.dimension.is_time and ":" not in text:
            fitting = (
                grain for grain, max_span in _GRAIN_UP_TO.items() if span <= max_span and grain in axis.dimension.steps
            )
            axis = axis._replace(step=next(fitting, "year"))
        return tuple(level for level in axis.path if level == axis or level not in dict(self.within))

    def _table(self, pivot: Pivot) -> Figure:
        by_row = pivot.cells(self._rows)
        keys = _limited(by_row.groups, self._rows, MOST_ROWS)
        columns = _limited(pivot.cells(self._columns).groups, self._columns, _MAX_COLUMNS) if self._columns else []
        inner, by_column = pivot.cells((*self._rows, *self._columns)), pivot.cells(self._columns)
        titles = (
            [*(self._label(column, self._columns) for column in columns), "Total"]
            if columns
            else [measure.name for measure in self.measures]
        )
        rows = [
            [
                self._label(key, self._rows),
                *(inner.results(key + column)[0] for column in columns),
                *by_row.results(key),
            ]
            for key in keys
        ]
        rows.append(["Total", *(by_column.results(column)[0] for column in columns), *pivot.cells(()).results(())])
        drill_downs = [
            *map(self._drill_down, keys),
            DrillDown("", Gadget("instances", cube=self._cube.id, within=self._gadget.within)),
        ]
        notes = [
            _truncation_note(len(keys), len(by_row.groups), "row"),
            _truncation_note(len(columns), len(by_column.groups), "column") if columns else "",
        ]
        return Figure(
            self.title, Grid([self._rows[-1].name, *titles], rows, True, drill_downs), " ".join(notes).strip()
        )

    def _chart(self, pivot: Pivot) -> Figure:
        if not self.measures[0].is_quantity:
            return Figure(self.title, None, "Only numbers and durations can be drawn. Show it as a pivot table.")
        cells, axis = pivot.cells(self._rows), self._rows[-1]
        if axis.dimension.is_time:
            dated = [key for key in cells.groups if key[0]]
            keys = _without_gaps(sorted(nlargest(_MAX_TIMES, dated)), axis.step)
            note = _truncation_note(_MAX_TIMES, len(dated), axis.step, "latest")
        else:
            sizes = {key: cells.results(key)[0] for key in cells.groups}
            keys = nlargest(
                _MAX_BARS, sorted(sizes, key=key_order), key=lambda key: (sizes[key] is not None, sizes[key])
            )
            note = _truncation_note(len(keys), len(sizes), "group", "largest")
        values, labels = [cells.results(key)[0] for key in keys], [self._label(key, self._rows) for key in keys]
        series = Series(list(range(len(keys))), values, labels=labels, steps=list(map(self._drill_down, keys)))
        return (
            Figure(self.title, series, note) if keys else Figure(self.title, None, "No instance has such a time yet.")
        )

    def _label(self, key: Key, axes: Sequence[Axis]) -> str:
        members = (shown_member(member, axis, self._cube) for member, axis in zip(key, axes, strict=True))
        return " / ".join(
            "(empty)" if member is None else str(member) if type(member) is int else readable(member)
            for member in members
        )

    def _drill_down(self, key: Key) -> DrillDown:
        within = (*self._gadget.within, *zip(map(str, self._rows), key, strict=True))
        finer = self._rows[-1].finer if key[-1] is not None else None
        deeper = (
            replace(self._gadget, by=str(finer), within=within)
            if finer
            else Gadget("instances", cube=self._cube.id, within=within)
        )
        return DrillDown(self._label(key, self._rows), deeper)


def _limited(keys: Iterable[Key], axes: Sequence[Axis], max_count: int) -> list[Key]:
    """Return up to `max_count` keys in order: the first ones, or the latest on a time axis."""
    return sorted(
        (nlargest if axes[-1].dimension.is_time else nsmallest)(max_count, keys, key=key_order), key=key_order
    )


def _without_gaps(keys: list[Key], grain: str) -> list[Key]:
    """Return the keys with the time buckets in which nothing happened filled in, unless there are too many."""
    filled = keys[:1]
    for key in keys[1:]:
        while len(filled) <= _MAX_TIMES and (between := following(filled[-1][0], grain)) < key[0]:
            filled.append((between,))
        filled.append(key)
    return filled if len(filled) <= _MAX_TIMES else keys


def _truncation_note(shown: int, total: int, noun: str, which: str = "") -> str:
    if shown >= total:
        return ""
    part = f"{shown:,} of {counted(total, noun)}."
    return f"The {which} {part}" if which else part
