"""This module presents a cube as a pivot table, a chart or a total."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from functools import partial
from heapq import nlargest, nsmallest
from sys import maxsize
from typing import Any, NamedTuple, Protocol

from bamstudio.analysis.aggregates import SHARES, Measure
from bamstudio.analysis.cubes import COUNT, CREATION, Axis, Cube
from bamstudio.dashboard import shares
from bamstudio.dashboard.figures import MOST_ROWS, DrillDown, Figure, Grid, Series, Tile
from bamstudio.errors import counted
from bamstudio.expressions.display import readable
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.project.formats.gadget_kinds import Display
from bamstudio.runtime.aggregation.accumulators import Accumulator
from bamstudio.runtime.aggregation.aggregates import Aggregate
from bamstudio.runtime.aggregation.pivots import Cells, Key, Pivot, Slice, key_order, shown_member
from bamstudio.runtime.aggregation.time_buckets import following
from bamstudio.runtime.engine import Engine

_MAX_BARS, _MAX_TIMES, _MAX_COLUMNS = 12, 120, 24
_GRAIN_UP_TO = {
    "minute": timedelta(hours=1),
    "hour": timedelta(days=2),
    "day": timedelta(days=60),
    "month": timedelta(days=2500),
}


class Shortlist(NamedTuple):
    """A shortlist says how many of the groups along some axes a view can show, and how it chooses them."""

    axes: tuple[Axis, ...]
    length: int = maxsize
    rank: "Callable[[ShownCells, Key], tuple[Any, ...]] | None" = None
    """This gives the sort key by which groups are chosen. Without it, they are chosen in the order of their keys."""


class Grouping(NamedTuple):
    """A grouping says which measures a gadget needs of a cube's instances, and along which axes."""

    cube: Cube
    rows: tuple[Axis, ...] = ()
    columns: tuple[Axis, ...] = ()
    measures: tuple[Measure, ...] = ()
    within: Slice = ()
    shortlists: tuple[Shortlist, ...] = ()
    like: Aggregate | None = None
    """If this is given, only the instances that this KPI's aggregate admits are measured."""

    @property
    def axes(self) -> tuple[Axis, ...]:
        return tuple(dict.fromkeys((*self.rows, *self.columns)))

    @property
    def pivot_key(self) -> Hashable:
        """Return a key that is equal for the groupings that can share a pivot."""
        return self.cube.id, self.axes, tuple(measure.id for measure in self.measures), self.within


class ShownCells(Protocol):
    """This is what a view reads of the groups along some axes."""

    @property
    def groups(self) -> Collection[Key]:
        """Return at least the groups that are on the view's shortlist."""

    @property
    def count(self) -> int:
        """Return the number of all groups."""

    def size(self, key: Key) -> int:
        """Return the number of instances in a group."""

    def totals(self, key: Key) -> list[Accumulator]:
        """Return the accumulators of a group, one for each measure."""


class ShownPivot(Protocol):
    """This is what a view reads of a pivot."""

    def cells(self, axes: Sequence[Axis]) -> ShownCells:
        """Return the groups along the axes of one of the view's shortlists."""


def cube_cells(cube: Cube, engine: Engine, by: Sequence[Axis]) -> Cells:
    """Compute all measures of a cube once, grouped by the given axes and the coarser levels above them."""
    pivot = Pivot(cube, engine.population, _with_coarser(by), list(cube.measures.values()))
    pivot.refresh(engine.now)
    pivot.close()
    return pivot.cells(_with_coarser(by))


def slice_of(cube: Cube, gadget: Gadget) -> Slice:
    """Return the members that a gadget has been drilled into."""
    return tuple((cube.axis(text), member) for text, member in gadget.within)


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

    def __init__(self, cube: Cube, gadget: Gadget, span: timedelta, span_of_starts: timedelta) -> None:
        """Resolve what the gadget names. A time axis with no grain gets one that suits the span of its times."""
        self._span, self._span_of_starts = span, span_of_starts
        self.cube = cube
        self._gadget = gadget
        self.within = slice_of(cube, gadget)
        by = gadget.by or cube.first_axis
        self.rows = self._axes(by) if "by" in gadget.kind.axis_keys else ()
        self.columns = self._axes(gadget.across) if gadget.kind.display is Display.PIVOT and gadget.across else ()
        has_all = gadget.kind.display is Display.PIVOT and not (gadget.measure or gadget.across)
        whole = (measure for measure in cube.measures.values() if not measure.is_part_of_share)
        self.measures = tuple(whole) if has_all else (cube.measure(gadget.measure or COUNT),)
        self._adds_up = self.measures[0].function in ("count", "countdistinct", "sum")
        """A bar of such a measure grows with its group. Any other says little without the number of its cases."""

    @property
    def grouping(self) -> Grouping:
        return Grouping(self.cube, self.rows, self.columns, self.measures, self.within, self._shortlists)

    @property
    def _shortlists(self) -> tuple[Shortlist, ...]:
        """Return all the groupings that `figure` reads."""
        rows, columns = self.rows, self.columns
        match self._gadget.kind.display:
            case Display.VALUE:
                return (Shortlist(()),)
            case Display.PIVOT:
                across = (Shortlist(columns, _MAX_COLUMNS), Shortlist((*rows, *columns))) if columns else ()
                # With the same axes both ways, the longer list is the one that stays.
                return Shortlist(()), *across, Shortlist(rows, MOST_ROWS)
            case Display.SERIES if rows[-1].dimension.is_time or not self.measures[0].is_quantity:
                return (Shortlist(rows, _MAX_TIMES + 1),)  # One of them may be the empty member.
            case Display.SERIES if self._adds_up:
                return (Shortlist(rows, _MAX_BARS, _by_value),)
            case Display.SERIES:
                return Shortlist(()), Shortlist(rows, _MAX_BARS, _by_cases)
        return ()

    @property
    def title(self) -> str:
        is_named = len(self.measures) == 1 and self.measures[0].source
        what = (
            self.measures[0].name
            if is_named
            else f"{self.cube.context.name} count"
            if len(self.measures) == 1
            else self.cube.name
        )
        by = " and ".join(axes[-1].name for axes in (self.rows, self.columns) if axes)
        return f"{what} by {by}" if by else what

    def figure(self, pivot: ShownPivot) -> Figure:
        if self._gadget.kind.display is Display.VALUE:
            return self._tile(pivot.cells(()))
        if not pivot.cells(self.rows).count:
            return Figure(self.title, None, "There are no cases.")
        return self._table(pivot) if self._gadget.kind.display is Display.PIVOT else self._chart(pivot)

    def _axes(self, text: str) -> tuple[Axis, ...]:
        axis = self.cube.axis(text)
        if axis.dimension.is_time and ":" not in text:
            span = self._span_of_starts if axis.dimension.id == CREATION else self._span
            fitting = (
                grain for grain, max_span in _GRAIN_UP_TO.items() if span <= max_span and grain in axis.dimension.steps
            )
            axis = axis._replace(step=next(fitting, "year"))
        return tuple(level for level in axis.path if level == axis or level not in dict(self.within))

    def _tile(self, cells: ShownCells) -> Figure:
        [measure], [totals] = self.measures, cells.totals(())
        counts = shares.fraction(totals) if measure.function in SHARES else ""
        return Figure(self.title, Tile(totals.result(), shares.scale_of_measure(measure), counts))

    def _cells(self, cells: ShownCells, key: Key) -> list[Any]:
        return list(map(shares.table_cell, self.measures, cells.totals(key)))

    def _table(self, pivot: ShownPivot) -> Figure:
        by_row = pivot.cells(self.rows)
        keys = limited(by_row.groups, self.rows, MOST_ROWS)
        columns = limited(pivot.cells(self.columns).groups, self.columns, _MAX_COLUMNS) if self.columns else []
        inner, by_column = pivot.cells((*self.rows, *self.columns)), pivot.cells(self.columns)
        titles = (
            [*(self._label(column, self.columns) for column in columns), "Total"]
            if columns
            else [measure.name for measure in self.measures]
        )
        rows = [
            [
                self._label(key, self.rows),
                *(self._cells(inner, key + column)[0] for column in columns),
                *self._cells(by_row, key),
            ]
            for key in keys
        ]
        rows.append(
            ["Total", *(self._cells(by_column, column)[0] for column in columns), *self._cells(pivot.cells(()), ())]
        )
        drill_downs = [
            *map(self.drill_down, keys),
            DrillDown("", Gadget("instances", cube=self.cube.id, within=self._gadget.within)),
        ]
        notes = [
            _truncation_note(len(keys), by_row.count, "row"),
            _truncation_note(len(columns), by_column.count, "column") if columns else "",
        ]
        return Figure(self.title, Grid([self.rows[-1].name, *titles], rows, True, drill_downs), " ".join(notes).strip())

    def _chart(self, pivot: ShownPivot) -> Figure:
        if not self.measures[0].is_quantity:
            return Figure(self.title, None, "Only numbers and durations can be drawn. Show it as a pivot table.")
        cells, axis = pivot.cells(self.rows), self.rows[-1]
        groups = cells.groups
        if axis.dimension.is_time:
            dated = [key for key in groups if key[0]]
            keys = _without_gaps(sorted(nlargest(_MAX_TIMES, dated)), axis.step)
            note = _truncation_note(_MAX_TIMES, cells.count - (len(groups) - len(dated)), axis.step, "latest")
        else:
            keys = nsmallest(_MAX_BARS, groups, key=partial(_by_value if self._adds_up else _by_cases, cells))
            note = _truncation_note(len(keys), cells.count, "group", "largest")
        if not keys:
            return Figure(self.title, None, "No instance has such a time yet.")
        bars = [_Bar(self._label(key, self.rows), cells.totals(key)[0], cells.size(key)) for key in keys]
        if len(keys) < cells.count and not (self._adds_up or axis.dimension.is_time):
            everything = pivot.cells(())
            size = everything.size(()) - sum(bar.size for bar in bars)
            rest = everything.totals(())[0].minus(bar.totals for bar in bars)
            bars += [_Bar("other", rest, size)] if rest else []
            note = (
                f"The {len(keys)} of {cells.count:,} groups with the most cases. "
                f"{'“other” has the rest' if rest else 'Not shown'}: {counted(size, 'case')}."
            )
        series = Series(
            list(range(len(bars))),
            [bar.totals.result() for bar in bars],
            shares.scale_of_measure(self.measures[0]),
            [bar.label for bar in bars],
            [*map(self.drill_down, keys), *[self._as_table()] * (len(bars) - len(keys))],
            counts=[] if self._adds_up else list(map(self._counts, bars)),
        )
        return Figure(self.title, series, note)

    def _counts(self, bar: "_Bar") -> tuple[int, str]:
        if self.measures[0].function in SHARES:
            return bar.totals.count, shares.fraction(bar.totals)
        return bar.size, counted(bar.size, "case")

    def _as_table(self) -> DrillDown:
        return DrillDown("all groups", replace(self._gadget, show="pivot", measure=self.measures[0].id, across=""))

    def _label(self, key: Key, axes: Sequence[Axis]) -> str:
        members = (shown_member(member, axis, self.cube) for member, axis in zip(key, axes, strict=True))
        return " / ".join(
            "(empty)" if member is None else str(member) if type(member) is int else readable(member)
            for member in members
        )

    def drill_down(self, key: Key) -> DrillDown:
        """Return where a group leads: to the next finer level, or else to its instances."""
        within = (*self._gadget.within, *zip(map(str, self.rows), key, strict=True))
        finer = self.rows[-1].finer if key[-1] is not None else None
        deeper = (
            replace(self._gadget, by=str(finer), within=within)
            if finer
            else Gadget("instances", cube=self.cube.id, within=within)
        )
        return DrillDown(self._label(key, self.rows), deeper)


def limited(keys: Iterable[Key], axes: Sequence[Axis], max_count: int) -> list[Key]:
    """Return up to `max_count` keys in order: the first ones, or the latest on a time axis."""
    choose = nlargest if axes and axes[-1].dimension.is_time else nsmallest
    return sorted(choose(max_count, keys, key=key_order), key=key_order)


class _Bar(NamedTuple):
    """A bar stands for one group of a chart, or for all that have no bar of their own."""

    label: str
    totals: Accumulator
    size: int


def _by_value(cells: ShownCells, key: Key) -> tuple[Any, ...]:
    """Return the sort key by which the group with the largest value comes first, and one without a value last."""
    value = cells.totals(key)[0].result()
    return value is None, value.copy_negate() if type(value) is Decimal else value and -value, key_order(key)


def _by_cases(cells: ShownCells, key: Key) -> tuple[Any, ...]:
    return -cells.size(key), key_order(key)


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
