"""The content of each sort of gadget. A figure is small however large the run is."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from bamstudio.model.kpi_scales import Scale
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.project.formats.svg_drawing import ShapeStyle

MOST_ROWS = 200


class DrillDown(NamedTuple):
    """Where a click on a row or a bar leads."""

    label: str
    gadget: Gadget


class Tile(NamedTuple):
    value: Any
    scale: Scale = Scale()
    fraction: str = ""
    """A share's numerator and denominator."""
    trend: Sequence[float] = ()
    change: str = ""

    @property
    def remarks(self) -> str:
        target = f"target {self.scale.text(self.scale.target)}" if self.scale.target is not None else ""
        return " \N{MIDDLE DOT} ".join(filter(None, (self.fraction, target)))


class Series(NamedTuple):
    positions: list[float]
    """Seconds since 1970 if there are no labels, and otherwise 0, 1, 2…"""
    values: list[Any]
    scale: Scale = Scale()
    labels: Sequence[str] = ()
    steps: Sequence[DrillDown] = ()


class Grid(NamedTuple):
    header: list[str]
    rows: list[list[Any]]
    has_total: bool = False
    """As its last row."""
    steps: Sequence[DrillDown] = ()


class DiagramState(NamedTuple):
    """One instance in its context's diagram."""

    context: str
    instance: int
    label: str
    looks: dict[str, ShapeStyle]
    links: dict[str, DrillDown]
    """By shape."""


class DiagramContent(NamedTuple):
    drawn: list[DiagramState]
    choices: dict[int, str]
    """The instances on offer, by number."""


Content = Tile | Series | Grid | DiagramContent


class Figure(NamedTuple):
    title: str
    content: Content | None
    note: str = ""
    """Without content, why there is none."""
    is_broken: bool = False
    """The gadget names something that the model does not have."""
