"""This module computes a layered drawing of a graph as plain geometry. The same input always gives the same drawing.

An edge has a cell of its own in each column that it passes, so it never runs through a node. Edges from one node share
their cells until they part, and edges from different nodes never do.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from bamstudio.flow import layering, stacking
from bamstudio.flow.routing import approach_length
from bamstudio.flow.shapes import Box, Point, Size
from bamstudio.flow.stacking import LayerCell

COLUMN_GAP = 76
_ROOM_FOR_CURVES = 50
_MAX_ROOM_FOR_CLIMBS = 60
_CLIMB_BETWEEN_PARTS = 300


class LayoutEdge(NamedTuple):
    """A layout edge joins two nodes, given by their indexes. In a cycle, weak edges run backwards first."""

    source: int
    target: int | None
    """This is None for an edge that leaves the drawing on the right."""
    is_strong: bool = True
    label_width: float = 0


class GraphLayout(NamedTuple):
    """A graph layout holds a box for each node and a track for each edge. Each part has its top at the origin."""

    boxes: list[Box]
    tracks: list[list[Point] | None]
    """A track has the points at which an edge enters and leaves each column between its ends.

    An edge that runs backwards or into another part has none.
    """


def lay_out(sizes: Sequence[Size], edges: Sequence[LayoutEdge], parts: Sequence[Hashable]) -> GraphLayout:
    """Lay out nodes, each of which is in one of the `parts`. These share their columns, but are stacked separately."""
    if not sizes:
        return GraphLayout([], [])
    cells = [LayerCell(column, *size) for size, column in zip(sizes, _columns(sizes, edges, parts), strict=True)]
    count = max(cell.column for cell in cells) + 1
    passed = _passed_cells(cells, edges, parts, count)
    by_part: dict[Hashable, dict[LayerCell, None]] = defaultdict(dict)
    for cell, part in zip(cells, parts, strict=True):
        by_part[part][cell] = None
    for edge, chain in zip(edges, passed, strict=True):
        by_part[parts[edge.source]] |= dict.fromkeys(chain or ())
    _pull_towards_other_parts(cells, edges, parts)
    for its_cells in by_part.values():
        _stack(list(its_cells), count)
    width = max(cell.width for cell in cells)
    climbs = [0.0] * count
    for cell in (cell for its_cells in by_part.values() for cell in its_cells):
        climbs[cell.column] = max([climbs[cell.column], *(abs(cell.y - left.y) for left in cell.lefts)])
    starts = [0, *accumulate(width + gap for gap in _gaps(cells, edges, parts, climbs))]
    boxes = [Box(starts[cell.column], round(cell.y - cell.height / 2), cell.width, cell.height) for cell in cells]

    def track(chain: list[LayerCell]) -> list[Point]:
        return [(starts[cell.column] + across, cell.y) for cell in chain for across in (0, width)]

    return GraphLayout(boxes, [None if chain is None else track(chain) for chain in passed])


def _columns(sizes: Sequence[Size], edges: Sequence[LayoutEdge], parts: Sequence[Hashable]) -> list[int]:
    strong, weak = (
        [(edge.source, edge.target) for edge in edges if edge.target is not None and edge.is_strong is strength]
        for strength in (True, False)
    )
    columns = layering.columns(len(sizes), strong, weak)
    if len(set(parts)) > 1:
        return columns
    return layering.shortened(columns, [height + stacking.NODE_GAP for _, height in sizes], strong + weak)


def _pull_towards_other_parts(cells: list[LayerCell], edges: Sequence[LayoutEdge], parts: Sequence[Hashable]) -> None:
    """Have the ends of edges between parts ordered towards each other. Parts lie below one another as first named."""
    ranks = {part: rank for rank, part in enumerate(dict.fromkeys(parts))}
    for source, target, *_ in edges:
        if target is not None and parts[source] != parts[target]:
            is_downwards = ranks[parts[source]] < ranks[parts[target]]
            cells[source].rights.append(stacking.BELOW if is_downwards else stacking.ABOVE)
            cells[target].lefts.append(stacking.ABOVE if is_downwards else stacking.BELOW)


def _stack(cells: list[LayerCell], count: int) -> None:
    """Set the height of each cell of one part."""
    columns: list[list[LayerCell]] = [[] for _ in range(count)]
    for cell in cells:
        columns[cell.column].append(cell)
    stacking.order(columns)
    for cell in cells:
        cell.lefts, cell.rights = ([other for other in side if other.column >= 0] for side in (cell.lefts, cell.rights))
    stacking.level(columns)
    top = min(cell.y - cell.height / 2 for cell in cells)
    for cell in cells:
        cell.y -= top


def _passed_cells(
    cells: list[LayerCell], edges: Sequence[LayoutEdge], parts: Sequence[Hashable], end: int
) -> list[list[LayerCell] | None]:
    """Return the cells that each edge passes between its source and its target, and link neighbouring cells."""
    shared: dict[tuple[int, bool, int], LayerCell] = {}
    joined: set[tuple[LayerCell, LayerCell]] = set()
    chains: list[list[LayerCell] | None] = []
    for edge in edges:
        source, targets = cells[edge.source], [] if edge.target is None else [cells[edge.target]]
        last = targets[0].column if targets else end
        if last <= source.column or (edge.target is not None and parts[edge.target] != parts[edge.source]):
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


def _gaps(
    cells: list[LayerCell], edges: Sequence[LayoutEdge], parts: Sequence[Hashable], climbs: list[float]
) -> list[float]:
    """Return the room before each column but the first. Labels need some, and steep edges would run together."""
    labels = [0.0] * len(climbs)
    for edge in edges:
        if edge.target is not None:
            column = cells[edge.target].column
            labels[column] = max(labels[column], edge.label_width)
            if parts[edge.source] != parts[edge.target]:
                climbs[column] = max(climbs[column], _CLIMB_BETWEEN_PARTS)
    return [
        max(COLUMN_GAP, round(approach_length(label)) + _ROOM_FOR_CURVES) + min(climb // 7, _MAX_ROOM_FOR_CLIMBS)
        for label, climb in zip(labels[1:], climbs[1:], strict=True)
    ]
