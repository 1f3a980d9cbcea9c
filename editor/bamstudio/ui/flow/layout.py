"""A layered drawing of a graph, as plain geometry. The same input always gives the same drawing.

Nodes take every other column, and labels those between. An edge has a slot of its own in each column that it passes,
so it never runs through a node or a label. Edges from one node share their slots until they part.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from bamstudio.ui.flow import stacking
from bamstudio.ui.flow.layering import columns as node_columns
from bamstudio.ui.flow.stacking import LayerCell

_COLUMN_GAP, _WIDEST_GAP = 22, 70
_LEAST_WIDTH = 6
_BAND_MARGIN = 16
BAND_TITLE = 26

Size = tuple[float, float]
Point = tuple[float, float]


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float


class LayoutNode(NamedTuple):
    size: Size
    band: int = 0
    """Nodes of one band are drawn in one strip across the picture."""


class LayoutEdge(NamedTuple):
    source: int
    target: int
    is_firm: bool = True
    label_size: Size | None = None


class EdgePath(NamedTuple):
    points: list[Point]
    """From source to target. Between two of them the edge is level at both ends."""
    label: Box | None


@dataclass(frozen=True)
class GraphLayout:
    boxes: list[Box]
    routes: list[EdgePath]
    bands: dict[int, Box]


def lay_out(nodes: Sequence[LayoutNode], edges: Sequence[LayoutEdge]) -> GraphLayout:
    if not nodes:
        return GraphLayout([], [], {})
    firm, loose = ([edge[:2] for edge in edges if edge.is_firm is firmness] for firmness in (True, False))
    placed = zip(nodes, node_columns(len(nodes), firm, loose), strict=True)
    slots = [LayerCell(2 * column, node.band, *node.size) for node, column in placed]
    chains = _chains(slots, edges)
    columns: list[list[LayerCell]] = [[] for _ in range(max(slot.column for slot in slots) + 1)]
    for slot in dict.fromkeys([*slots, *(slot for chain in chains for slot in chain)]):
        columns[slot.column].append(slot)
    stacking.order(columns)
    stacking.level(columns)
    grid = _Grid(columns)
    bands = _stack_bands(columns, grid.width)
    return GraphLayout(list(map(grid.box, slots)), list(map(grid.route, chains)), bands)


def _chains(slots: list[LayerCell], edges: Sequence[LayoutEdge]) -> list[list[LayerCell]]:
    shared: dict[tuple[int, bool, int, int], LayerCell] = {}
    joined: set[tuple[LayerCell, LayerCell]] = set()
    chains = []
    for edge in edges:
        source, target = slots[edge.source], slots[edge.target]
        step = 1 if source.column < target.column else -1
        chain = [source]
        for column in range(source.column + step, target.column, step):
            if edge.label_size and column == target.column - step:
                chain.append(LayerCell(column, target.band, *edge.label_size))
            else:
                chain.append(
                    shared.setdefault((edge.source, edge.is_firm, target.band, column), LayerCell(column, target.band))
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
    members: dict[int, list[LayerCell]] = defaultdict(list)
    for column in columns:
        for slot in column:
            members[slot.band].append(slot)
    bands, top = {}, 0.0
    for band, slots in sorted(members.items()):
        shift = top + BAND_TITLE + _BAND_MARGIN / 2 - min(slot.y - slot.height / 2 for slot in slots)
        for slot in slots:
            slot.y += shift
        bottom = max(slot.y + slot.height / 2 for slot in slots) + _BAND_MARGIN
        bands[band] = Box(-_BAND_MARGIN, top, width + 2 * _BAND_MARGIN, bottom - top)
        top = bottom + _BAND_MARGIN
    return bands


class _Grid:
    def __init__(self, columns: list[list[LayerCell]]) -> None:
        self._widths = [max([_LEAST_WIDTH, *(slot.width for slot in column)]) for column in columns]
        # Steep edges get more room, or they would run together.
        climbs = (
            max((abs(slot.y - right.y) for slot in column for right in slot.rights), default=0) for column in columns
        )
        gaps = [min(_COLUMN_GAP + climb / 8, _WIDEST_GAP) for climb in climbs]
        self._starts = [0, *accumulate(width + gap for width, gap in zip(self._widths, gaps, strict=True))]
        self.width = self._starts[-1] - gaps[-1]

    def box(self, slot: LayerCell) -> Box:
        x = self._starts[slot.column] + (self._widths[slot.column] - slot.width) / 2
        return Box(x, slot.y - slot.height / 2, slot.width, slot.height)

    def route(self, chain: list[LayerCell]) -> EdgePath:
        is_backwards = chain[0].column > chain[-1].column
        first, *between, last = chain[::-1] if is_backwards else chain
        points = [(self.box(first).x + first.width, first.y), self._ends(first)[1]]
        for slot in between:
            # A bare pass between two node columns needs no level stretch, and looks smoother without one.
            is_bare_gap = slot.column % 2 and self._widths[slot.column] == _LEAST_WIDTH
            points += () if is_bare_gap else self._ends(slot)
        points += self._ends(last)[0], (self.box(last).x, last.y)
        label = self.box(chain[-2]) if chain[-2].width else None
        return EdgePath(points[::-1] if is_backwards else points, label)

    def _ends(self, slot: LayerCell) -> tuple[Point, Point]:
        start = self._starts[slot.column]
        return (start, slot.y), (start + self._widths[slot.column], slot.y)
