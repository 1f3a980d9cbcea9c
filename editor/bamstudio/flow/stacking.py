"""This module orders the cells of each column so that few edges cross, and places them so that edges run level."""

from bisect import bisect_right, insort
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import Protocol

_WORK_BUDGET = 60_000
_SWEEPS = range(4, 25)
_SWAPPING_ROUNDS = 12
_LEVELLINGS = 8
NODE_GAP = 12
_GAP_AT_LINE = 7


class Neighbour(Protocol):
    """A neighbour is the place in the next column that an edge leads to."""

    @property
    def column(self) -> int: ...

    @property
    def position(self) -> float: ...

    @property
    def y(self) -> float: ...


@dataclass(eq=False, slots=True)
class LayerCell:
    """A cell is the room in a column for a node, or for an edge that passes through."""

    column: int
    width: float = 0
    height: float = 0
    lefts: list[Neighbour] = field(default_factory=list)
    rights: list[Neighbour] = field(default_factory=list)
    position: float = 0
    y: float = 0


ABOVE, BELOW = LayerCell(-1, position=-0.5), LayerCell(-1, position=1.5)
"""These stand for neighbours outside the columns that are being ordered."""


def order(columns: list[list[LayerCell]]) -> None:
    """Reduce crossings by sorting each column by the mean position of its cells' neighbours.

    The sweeps go back and forth, and the order with the fewest crossings is kept.
    """
    for column in columns:
        _number(column)
    best, fewest = [list(column) for column in columns], _crossings(columns)
    affordable = _WORK_BUDGET // (1 + sum(map(len, columns)))
    for sweep in range(max(_SWEEPS.start, min(affordable, _SWEEPS.stop))):
        rightwards = sweep % 2 == 0
        for column in columns if rightwards else reversed(columns):
            column.sort(key=lambda cell: _mean_position(cell, cell.lefts if rightwards else cell.rights))
            _number(column)
        if (crossings := _crossings(columns)) < fewest:
            best, fewest = [list(column) for column in columns], crossings
    columns[:] = best
    for column in columns:
        _number(column)
    for _ in range(min(affordable // 8, _SWAPPING_ROUNDS)):
        if not sum(map(_swap_neighbours, columns)):
            break


def level(columns: list[list[LayerCell]]) -> None:
    """Set the `y` of each cell, so that edges run as level as possible."""
    stacks = [column for column in columns if column]
    offsets = [[0, *accumulate(_distance(upper, lower) for upper, lower in pairwise(stack))] for stack in stacks]
    for stack, its_offsets in zip(stacks, offsets, strict=True):
        for cell, offset in zip(stack, its_offsets, strict=True):
            cell.y = offset - its_offsets[-1] / 2
    pairs = list(zip(stacks, offsets, strict=True))
    for sweep in range(_LEVELLINGS):
        for stack, its_offsets in reversed(pairs) if sweep % 2 else pairs:
            _settle(stack, its_offsets, [cell.rights if sweep % 2 else cell.lefts for cell in stack])
    for stack, its_offsets in pairs:
        _settle(stack, its_offsets, [[] if cell.rights else cell.lefts for cell in stack])


def _number(column: list[LayerCell]) -> None:
    for position, cell in enumerate(column):
        cell.position = (position + 0.5) / len(column)


def _mean_position(cell: LayerCell, neighbours: list[Neighbour]) -> float:
    return sum([neighbour.position for neighbour in neighbours]) / len(neighbours) if neighbours else cell.position


def _crossings(columns: list[list[LayerCell]]) -> int:
    count = 0
    for column in columns:
        ends: list[float] = []
        for cell in column:
            for end in sorted([right.position for right in cell.rights]):
                count += len(ends) - bisect_right(ends, end)
                insort(ends, end)
    return count


def _swap_neighbours(column: list[LayerCell]) -> int:
    """Swap each two neighbouring cells whose edges then cross less, and return the number of swaps."""
    swaps = 0
    for index in range(len(column) - 1):
        upper, lower = column[index : index + 2]
        sides = (upper.lefts, lower.lefts), (upper.rights, lower.rights)
        rises = [high.position - low.position for highs, lows in sides for high in highs for low in lows]
        if sum(rise > 0 for rise in rises) > sum(rise < 0 for rise in rises):
            column[index : index + 2] = lower, upper
            upper.position, lower.position = lower.position, upper.position
            swaps += 1
    return swaps


def _distance(upper: LayerCell, lower: LayerCell) -> float:
    return (upper.height + lower.height) / 2 + (NODE_GAP if upper.height and lower.height else _GAP_AT_LINE)


def _settle(stack: list[LayerCell], offsets: list[float], neighbours: list[list[Neighbour]]) -> None:
    """Move cells as near to their neighbours as their order allows. Cells that would collide move as one pool."""
    pools: list[tuple[float, int]] = []
    for cell, offset, others in zip(stack, offsets, neighbours, strict=True):
        heights = sorted([other.y for other in others])
        ideal_y = (heights[len(heights) // 2] + heights[(len(heights) - 1) // 2]) / 2 if heights else cell.y
        total, size = ideal_y - offset, 1
        while pools and pools[-1][0] * size > total * pools[-1][1]:
            total, size = total + pools[-1][0], size + pools[-1][1]
            pools.pop()
        pools.append((total, size))
    bases = (total / size for total, size in pools for _ in range(size))
    for cell, offset, base in zip(stack, offsets, bases, strict=True):
        cell.y = base + offset
