"""This module computes a layered drawing of a graph as plain geometry. The same input always gives the same drawing.

Nodes take every other column, and labels those between. An edge has a cell of its own in each column that it passes, so
it never runs through a node or a label. Edges from one node share their cells until they part.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from bamstudio.ui.flow import stacking
from bamstudio.ui.flow.layering import columns as node_columns
from bamstudio.ui.flow.stacking import LayerCell

_COLUMN_GAP, _MAX_GAP = 22, 70
_MIN_WIDTH = 6
_BAND_MARGIN = 16
BAND_TITLE = 26

Size = tuple[float, float]
Point = tuple[float, float]


class Box(NamedTuple):
    """A box is a rectangle, given by its top left corner and its size."""

    x: float
    y: float
    width: float
    height: float


class LayoutNode(NamedTuple):
    """A layout node is all that the layout needs to know of a node: its size and its band."""

    size: Size
    band: int = 0
    """This is the number of the node's band. Nodes of one band are drawn in one strip across the picture."""


class LayoutEdge(NamedTuple):
    """A layout edge joins two nodes, given by their indexes. In a cycle, weak edges run backwards first."""

    source: int
    target: int
    is_strong: bool = True
    label_size: Size | None = None


class EdgePath(NamedTuple):
    """An edge path is the route of one edge, with the box for its label if it has one."""

    points: list[Point]
    """These are the points from source to target. The curve between two of them is horizontal at both ends."""
    label: Box | None


@dataclass(frozen=True)
class GraphLayout:
    """A graph layout holds a box for each node, a route for each edge and a box for each band."""

    boxes: list[Box]
    routes: list[EdgePath]
    bands: dict[int, Box]


def lay_out(nodes: Sequence[LayoutNode], edges: Sequence[LayoutEdge]) -> GraphLayout:
    if not nodes:
        return GraphLayout([], [], {})
    strong, weak = ([edge[:2] for edge in edges if edge.is_strong is strength] for strength in (True, False))
    placed = zip(nodes, node_columns(len(nodes), strong, weak), strict=True)
    cells = [LayerCell(2 * column, node.band, *node.size) for node, column in placed]
    chains = _chains(cells, edges)
    columns: list[list[LayerCell]] = [[] for _ in range(max(cell.column for cell in cells) + 1)]
    for cell in dict.fromkeys([*cells, *(cell for chain in chains for cell in chain)]):
        columns[cell.column].append(cell)
    stacking.order(columns)
    stacking.level(columns)
    grid = _Grid(columns)
    bands = _stack_bands(columns, grid.width)
    return GraphLayout(list(map(grid.box, cells)), list(map(grid.route, chains)), bands)


def _chains(cells: list[LayerCell], edges: Sequence[LayoutEdge]) -> list[list[LayerCell]]:
    """Return the cells that each edge passes through from source to target, and link neighbouring cells."""
    shared: dict[tuple[int, bool, int, int], LayerCell] = {}
    joined: set[tuple[LayerCell, LayerCell]] = set()
    chains = []
    for edge in edges:
        source, target = cells[edge.source], cells[edge.target]
        step = 1 if source.column < target.column else -1
        chain = [source]
        for column in range(source.column + step, target.column, step):
            if edge.label_size and column == target.column - step:
                chain.append(LayerCell(column, target.band, *edge.label_size))
            else:
                chain.append(
                    shared.setdefault(
                        (edge.source, edge.is_strong, target.band, column), LayerCell(column, target.band)
                    )
                )
        chain.append(target)
        for left, right in pairwise(chain[::step]):
            if (left, right) not in joined:
                joined.add((left, right))
                left.rights.append(right)
                right.lefts.append(left)
        chains.append(chain)
    return chains


def _stack_bands(columns: list[list[LayerCell]], width: float) -> dict[int, Box]:
    """Move the cells so that the bands lie one below another, and return the box of each band."""
    members: dict[int, list[LayerCell]] = defaultdict(list)
    for column in columns:
        for cell in column:
            members[cell.band].append(cell)
    bands, top = {}, 0.0
    for band, cells in sorted(members.items()):
        shift = top + BAND_TITLE + _BAND_MARGIN / 2 - min(cell.y - cell.height / 2 for cell in cells)
        for cell in cells:
            cell.y += shift
        bottom = max(cell.y + cell.height / 2 for cell in cells) + _BAND_MARGIN
        bands[band] = Box(-_BAND_MARGIN, top, width + 2 * _BAND_MARGIN, bottom - top)
        top = bottom + _BAND_MARGIN
    return bands


class _Grid:
    """The grid gives each column its horizontal position, and turns cells into boxes and routes."""

    def __init__(self, columns: list[list[LayerCell]]) -> None:
        self._widths = [max([_MIN_WIDTH, *(cell.width for cell in column)]) for column in columns]
        # Steep edges get more room, or they would run together.
        climbs = (
            max((abs(cell.y - right.y) for cell in column for right in cell.rights), default=0) for column in columns
        )
        gaps = [min(_COLUMN_GAP + climb / 8, _MAX_GAP) for climb in climbs]
        self._starts = [0, *accumulate(width + gap for width, gap in zip(self._widths, gaps, strict=True))]
        self.width = self._starts[-1] - gaps[-1]

    def box(self, cell: LayerCell) -> Box:
        x = self._starts[cell.column] + (self._widths[cell.column] - cell.width) / 2
        return Box(x, cell.y - cell.height / 2, cell.width, cell.height)

    def route(self, chain: list[LayerCell]) -> EdgePath:
        is_backwards = chain[0].column > chain[-1].column
        first, *between, last = chain[::-1] if is_backwards else chain
        points = [(self.box(first).x + first.width, first.y), self._ends(first)[1]]
        for cell in between:
            # In a label column without labels, an edge needs no horizontal part, and looks smoother without one.
            is_bare_gap = cell.column % 2 and self._widths[cell.column] == _MIN_WIDTH
            points += () if is_bare_gap else self._ends(cell)
        points += self._ends(last)[0], (self.box(last).x, last.y)
        label = self.box(chain[-2]) if chain[-2].width else None
        return EdgePath(points[::-1] if is_backwards else points, label)

    def _ends(self, cell: LayerCell) -> tuple[Point, Point]:
        start = self._starts[cell.column]
        return (start, cell.y), (start + self._widths[cell.column], cell.y)
