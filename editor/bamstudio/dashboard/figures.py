"""A figure is the content of one gadget, as plain data. It is small however large the run is."""

from collections.abc import Iterable, Sequence
from datetime import timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from bamstudio.expressions.display import WorkingTime
from bamstudio.model.kpi_scales import Scale
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.project.formats.svg_drawing import ShapeStyle
from bamstudio.runtime.instances import Instance

MOST_ROWS = 200
CaseName = tuple[int, str, tuple[Any, ...], str]
"""A case name has an instance's number, the id of its context, its key and its label."""


def case_name(instance: Instance) -> CaseName:
    return instance.number, instance.context.id, tuple(instance.key), instance.label


def newest_rows(numbers: Iterable[int], more: Iterable[int]) -> list[int]:
    """Return the highest of some instances' numbers, as many as a table shows."""
    return sorted([*numbers, *more])[-MOST_ROWS:]


class DrillDown(NamedTuple):
    """A drill-down is the gadget that a click on a row, a bar or a shape leads to, with a label for it."""

    label: str
    gadget: Gadget


class Tile(NamedTuple):
    """A tile shows a single value, with its scale, its trend and its recent change."""

    value: Any
    scale: Scale = Scale()
    fraction: str = ""
    """This gives a share's numerator and denominator, as in "4 of 5"."""
    trend: Sequence[float] = ()
    change: str = ""

    @property
    def remarks(self) -> str:
        """Return the line under the value, which gives the fraction and the target."""
        return " \N{MIDDLE DOT} ".join(filter(None, (self.fraction, self.target)))

    @property
    def target(self) -> str:
        return f"target {self.scale.text(self.scale.target)}" if self.scale.target is not None else ""

    @property
    def standing(self) -> str:
        """Return the name of the range that the value is in, and the target."""
        within = self.scale.range_of(self.value)
        return " \N{MIDDLE DOT} ".join(filter(None, (within and within.name, self.target)))


class Series(NamedTuple):
    """A series holds the points of a line chart or a bar chart."""

    positions: list[float]
    """These are the horizontal positions: seconds since 1970 if there are no labels, and otherwise 0, 1, 2…"""
    values: list[Any]
    scale: Scale = Scale()
    labels: Sequence[str] = ()
    steps: Sequence[DrillDown] = ()
    zone: str = "UTC"
    """This names the time zone in which positions that are times are labelled."""
    counts: Sequence[tuple[int, str]] = ()
    """For a share or an average, this says on how many cases each point rests, as a number and in words."""
    caveats: Sequence[str] = ()
    """For a trend, this says why each point is biased, or has "" for one that is not. Such a point is drawn hollow."""
    grain: str = ""
    """For a trend, this is the length of its periods: day, week or month."""

    def described(self, position: int) -> str:
        """Return the label, the value and the counts of one point."""
        counts = f" ({self.counts[position][1]})" if self.counts else ""
        caveat = f"; {self.caveats[position]}" if self.caveats and self.caveats[position] else ""
        return f"{self.labels[position]}: {self.scale.text(self.values[position]) or 'no value'}{counts}{caveat}"


class Grid(NamedTuple):
    """A grid is a table of values, whose rows may each lead to a drill-down."""

    header: list[str]
    rows: list[list[Any]]
    has_total: bool = False
    """This says whether the last row is a total."""
    steps: Sequence[DrillDown] = ()
    cases: Sequence[CaseName | None] = ()
    """If the rows are about cases, this names the case of each."""

    def is_numeric(self, column: int) -> bool:
        """Tell whether a column has numbers or durations, which are aligned on the right."""
        return any(type(row[column]) in (int, Decimal, timedelta, WorkingTime) for row in self.rows)


class DiagramState(NamedTuple):
    """A diagram state says how the shapes of a context's diagram look for one instance."""

    context: str
    instance: int
    label: str
    looks: dict[str, ShapeStyle]
    links: dict[str, DrillDown]
    """This maps the name of a shape to where a click on it leads."""


class DiagramContent(NamedTuple):
    """This is the content of a diagram gadget: the instances that are drawn, and those that can be chosen."""

    drawn: list[DiagramState]
    choices: dict[int, str]
    """This maps the number of each instance that the user can choose to its label."""


Content = Tile | Series | Grid | DiagramContent


class Figure(NamedTuple):
    """A figure is all that one gadget shows: a title, its content and a note."""

    title: str
    content: Content | None
    note: str = ""
    """This is a line under the content or, without content, the reason why there is none."""
    is_broken: bool = False
    """This is True when the gadget names something that the model does not have."""
    covers: str = ""
    """This says how many cases the figure covers, and whether a filter fails to reach them."""
    is_beyond_filter: bool = False
    """This is True when the filter, or a part of it, does not apply to those cases."""
