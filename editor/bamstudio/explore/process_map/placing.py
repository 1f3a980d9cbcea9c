"""This module places the nodes of a map in their columns, so that few edges cross and the frequent ones run level."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

from bamstudio.explore.process_map.columns import Link, Stack
from bamstudio.flow import stacking
from bamstudio.flow.shapes import Size
from bamstudio.flow.stacking import LayerCell

LOOP_HEIGHT = 30
_STACK_GAP = 44
_MARGIN = 10
_TRACK = 16
_MAX_PULL = 3
_WORK_BUDGET = 1200
"""Other placings are tried while this many cells have not been placed in all."""
_CROSSING_COST, _UPWARDS_COST = 70, 130
"""These are in pixels of climb."""


@dataclass(slots=True)
class _Seen:
    """This is a cell as a link sees it from the next column: its ends may be off the middle of their stacks."""

    cell: LayerCell
    shift: float
    rise: float

    @property
    def column(self) -> int:
        return self.cell.column

    @property
    def position(self) -> float:
        return self.cell.position + self.shift * 1e-5

    @property
    def y(self) -> float:
        return self.cell.y + self.rise


class Placing:
    """A placing has the height of each node's middle, and of each link in each column that it is in."""

    def __init__(
        self, sizes: Sequence[Size], stacks: dict[Stack, int], links: Sequence[Link], upwards: Collection[Stack]
    ) -> None:
        """Place the nodes. The stacks in `upwards` are read from the bottom up."""
        self._sizes, self._looping = sizes, {link.source for link in links if link.source == link.target}
        self._columns: list[list[LayerCell]] = [[] for _ in range(max(stacks.values()) + 1)]
        self._places: dict[int, tuple[LayerCell, float]] = {}
        """This has each node's cell, and how far the node's middle is below the cell's."""
        for stack, column in stacks.items():
            self._add_stack(stack[::-1] if stack in upwards else stack, column)
        most = max(link.weight for link in links)
        # Frequent links count several times, so that they are the last to be bent or crossed.
        pulls = [1 + round(_MAX_PULL * link.weight / most) for link in links]
        chains = list(map(self._add_link, links, pulls))
        stacking.order(self._columns)
        stacking.level(self._columns)
        self.middles = {node: cell.y + shift for node, (cell, shift) in self._places.items()}
        self.levels = [{cell.column: cell.y + shift for cell, shift in chain} for chain in chains]
        """For each link, this has its height by column, from left to right. It is empty within one column."""
        self.work = sum(map(len, self._columns))
        self._pulls, self._upwards = pulls, upwards

    def cost(self) -> float:
        gaps: list[list[tuple[float, float, int]]] = [[] for _ in self._columns]
        for levels, pull in zip(self.levels, self._pulls, strict=True):
            for (column, left), (_, right) in pairwise(levels.items()):
                gaps[column].append((left, right, pull))
        pairs = (pair for gap in gaps for pair in combinations(gap, 2))
        crossings = sum(one[2] + other[2] for one, other in pairs if (one[0] - other[0]) * (one[1] - other[1]) < 0)
        climb = sum(pull * abs(right - left) for gap in gaps for left, right, pull in gap)
        return climb + _CROSSING_COST * crossings + _UPWARDS_COST * sum(len(stack) - 1 for stack in self._upwards)

    def _add_stack(self, from_top: Stack, column: int) -> None:
        above = _MARGIN + LOOP_HEIGHT * (from_top[0] in self._looping)
        heights = [self._sizes[node][1] for node in from_top]
        cell = LayerCell(column, height=above + sum(heights) + _STACK_GAP * (len(from_top) - 1) + _MARGIN)
        self._columns[column].append(cell)
        top = above - cell.height / 2
        for node, height in zip(from_top, heights, strict=True):
            self._places[node] = cell, top + height / 2
            top += height + _STACK_GAP

    def _add_link(self, link: Link, pull: int) -> list[tuple[LayerCell, float]]:
        """Give a link a cell in each column between its ends, and return all its places from left to right."""
        first, last = sorted((self._places[node] for node in link[:2]), key=lambda place: place[0].column)
        if first[0].column == last[0].column:
            return []
        between = [LayerCell(column, height=_TRACK) for column in range(first[0].column + 1, last[0].column)]
        for cell in between:
            self._columns[cell.column].append(cell)
        chain = [first, *((cell, 0.0) for cell in between), last]
        for (left, left_shift), (right, right_shift) in pairwise(chain):
            left.rights += [_Seen(right, right_shift, right_shift - left_shift)] * pull
            right.lefts += [_Seen(left, left_shift, left_shift - right_shift)] * pull
        return chain


def best_placing(sizes: Sequence[Size], stacks: dict[Stack, int], links: Sequence[Link]) -> Placing:
    """Turn each stack upside down if that gives a clearer map. A large map has no time for all of those tries."""
    upwards: set[Stack] = set()
    best = Placing(sizes, stacks, links, upwards)
    turnable = sorted((stack for stack in stacks if len(stack) > 1), key=len, reverse=True)
    tries = (turnable * 2)[: _WORK_BUDGET // best.work]
    least = best.cost() if tries else 0
    for stack in tries:
        other = Placing(sizes, stacks, links, upwards ^ {stack})
        if (cost := other.cost()) < least:
            best, least, upwards = other, cost, upwards ^ {stack}
    return best
