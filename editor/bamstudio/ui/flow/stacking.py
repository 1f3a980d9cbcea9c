"""Orders the slots of each column so that few edges cross, and gives them heights so that edges run level."""

from bisect import bisect_right, insort
from dataclasses import dataclass, field
from itertools import accumulate, groupby, pairwise

_WORK_BUDGET = 60_000
_SWEEPS = range(4, 25)
_LEVELLINGS = 8
_GAP_AT_BOX = 14
_GAP_AT_LINE = 7


@dataclass(eq=False, slots=True)
class LayerCell:
    """Room in a column for a node or a label, or for an edge that passes through."""

    column: int
    band: int
    width: float = 0
    height: float = 0
    lefts: "list[LayerCell]" = field(default_factory=list)
    rights: "list[LayerCell]" = field(default_factory=list)
    position: float = 0
    y: float = 0


def order(columns: list[list[LayerCell]]) -> None:
    """Sorts each column by the mean position of its slots' neighbours, back and forth, and keeps the best."""
    for column in columns:
        column.sort(key=lambda slot: slot.band)
        _number(column)
    best, fewest = [list(column) for column in columns], _crossings(columns)
    affordable = _WORK_BUDGET // (1 + sum(map(len, columns)))
    for sweep in range(max(_SWEEPS.start, min(affordable, _SWEEPS.stop))):
        rightwards = sweep % 2 == 0
        for column in columns if rightwards else reversed(columns):
            column.sort(key=lambda slot: (slot.band, _mean_position(slot, slot.lefts if rightwards else slot.rights)))
            _number(column)
        if (crossings := _crossings(columns)) < fewest:
            best, fewest = [list(column) for column in columns], crossings
    columns[:] = best


def level(columns: list[list[LayerCell]]) -> None:
    """Gives each slot its `y` within its band."""
    stacks = [list(slots) for column in columns for _, slots in groupby(column, lambda slot: slot.band)]
    offsets = [[0, *accumulate(_distance(upper, lower) for upper, lower in pairwise(stack))] for stack in stacks]
    for stack, its_offsets in zip(stacks, offsets, strict=True):
        for slot, offset in zip(stack, its_offsets, strict=True):
            slot.y = offset - its_offsets[-1] / 2
    pairs = list(zip(stacks, offsets, strict=True))
    for sweep in range(_LEVELLINGS):
        for stack, its_offsets in reversed(pairs) if sweep % 2 else pairs:
            _settle(stack, its_offsets, looks_left=sweep % 2 == 0)


def _number(column: list[LayerCell]) -> None:
    for position, slot in enumerate(column):
        slot.position = (position + 0.5) / len(column)


def _mean_position(slot: LayerCell, neighbours: list[LayerCell]) -> float:
    return sum([each.position for each in neighbours]) / len(neighbours) if neighbours else slot.position


def _crossings(columns: list[list[LayerCell]]) -> int:
    count = 0
    for column in columns:
        ends: list[float] = []
        for slot in column:
            for end in sorted([right.position for right in slot.rights]):
                count += len(ends) - bisect_right(ends, end)
                insort(ends, end)
    return count


def _distance(upper: LayerCell, lower: LayerCell) -> float:
    return (upper.height + lower.height) / 2 + (_GAP_AT_BOX if upper.height or lower.height else _GAP_AT_LINE)


def _settle(stack: list[LayerCell], offsets: list[float], looks_left: bool) -> None:
    """Moves slots as near to their neighbours as their order allows. Slots that would collide move as one pool."""
    pools: list[tuple[float, int]] = []
    for slot, offset in zip(stack, offsets, strict=True):
        heights = sorted([each.y for each in (slot.lefts if looks_left else slot.rights) if each.band == slot.band])
        wish = (heights[len(heights) // 2] + heights[(len(heights) - 1) // 2]) / 2 if heights else slot.y
        total, size = wish - offset, 1
        while pools and pools[-1][0] * size > total * pools[-1][1]:
            total, size = total + pools[-1][0], size + pools[-1][1]
            pools.pop()
        pools.append((total, size))
    bases = (total / size for total, size in pools for _ in range(size))
    for slot, offset, base in zip(stack, offsets, bases, strict=True):
        slot.y = base + offset
