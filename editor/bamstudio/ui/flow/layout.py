"""This module computes a layered drawing of a graph as plain geometry. The same input always gives the same drawing.

An edge has a cell of its own in each column that it passes, so it never runs through a node. Edges from one node share
their cells until they part, and edges from different nodes never do.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from bamstudio.ui.flow import stacking
from bamstudio.ui.flow.layering import columns as node_columns
from bamstudio.ui.flow.shapes import Box, Point, Size
from bamstudio.ui.flow.stacking import LayerCell

COLUMN_GAP = 84
_MAX_GAP = 150
_AROUND_LABEL = 44


class LayoutEdge(NamedTuple):
    """A layout edge joins two nodes, given by their indexes. In a cycle, weak edges run backwards first."""

    source: int
    target: int | None
    """This is None for an edge that leaves the drawing on the right."""
    is_strong: bool = True
    label_width: float = 0


class GraphLayout(NamedTuple):
    """A graph layout holds a box for each node and a track for each edge. Its top left corner is at the origin."""

    boxes: list[Box]
    tracks: list[list[Point] | None]
    """A track has the points at which an edge enters and leaves each column between its ends.

    An edge that runs backwards has none.
    """


def lay_out(sizes: Sequence[Size], edges: Sequence[LayoutEdge]) -> GraphLayout:
    if not sizes:
        return GraphLayout([], [])
    strong, weak = (
        [(edge.source, edge.target) for edge in edges if edge.target is not None and edge.is_strong is strength]
        for strength in (True, False)
    )
    cells = [
        LayerCell(column, *size) for size, column in zip(sizes, node_columns(len(sizes), strong, weak), strict=True)
    ]
    columns: list[list[LayerCell]] = [[] for _ in range(max(cell.column for cell in cells) + 1)]
    passed = _passed_cells(cells, edges, len(columns))
    for cell in dict.fromkeys([*cells, *(cell for chain in passed for cell in chain or ())]):
        columns[cell.column].append(cell)
    stacking.order(columns)
    stacking.level(columns)
    widths = [max((cell.width for cell in column), default=0) for column in columns]
    starts = [0, *accumulate(width + gap for width, gap in zip(widths, _gaps(columns, cells, edges), strict=True))]
    top = min(cell.y - cell.height / 2 for column in columns for cell in column)
    boxes = [Box(starts[cell.column], round(cell.y - cell.height / 2 - top), cell.width, cell.height) for cell in cells]

    def track(chain: list[LayerCell]) -> list[Point]:
        return [(starts[cell.column] + across, cell.y - top) for cell in chain for across in (0, widths[cell.column])]

    return GraphLayout(boxes, [None if chain is None else track(chain) for chain in passed])


def _passed_cells(cells: list[LayerCell], edges: Sequence[LayoutEdge], end: int) -> list[list[LayerCell] | None]:
    """Return the cells that each edge passes between its source and its target, and link neighbouring cells."""
    shared: dict[tuple[int, bool, int], LayerCell] = {}
    joined: set[tuple[LayerCell, LayerCell]] = set()
    chains: list[list[LayerCell] | None] = []
    for edge in edges:
        source, targets = cells[edge.source], [] if edge.target is None else [cells[edge.target]]
        last = targets[0].column if targets else end
        if last <= source.column:
            chains.append(None)
            continue
        between = [
            shared.setdefault((edge.source, edge.is_strong, column), LayerCell(column))
            for column in range(source.column + 1, last)
        ]
        for left, right in pairwise([source, *between, *targets]):
            if (left, right) not in joined:
                joined.add((left, right))
                left.rights.append(right)
                right.lefts.append(left)
        chains.append(between)
    return chains


def _gaps(columns: list[list[LayerCell]], cells: list[LayerCell], edges: Sequence[LayoutEdge]) -> list[float]:
    """Return the room after each column. Labels need some, and so do steep edges, or they would run together."""
    climbs = (max((abs(cell.y - right.y) for cell in column for right in cell.rights), default=0) for column in columns)
    gaps = [min(COLUMN_GAP + climb // 7, _MAX_GAP) for climb in climbs]
    for edge in edges:
        if edge.target is not None and (column := cells[edge.target].column):
            gaps[column - 1] = max(gaps[column - 1], round(edge.label_width) + _AROUND_LABEL)
    return gaps
