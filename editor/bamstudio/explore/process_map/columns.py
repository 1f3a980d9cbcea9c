"""This module assigns the nodes of a map to columns. In a long process, a few successive nodes share a column."""

import math
from collections.abc import Sequence
from graphlib import TopologicalSorter
from typing import NamedTuple

_COLUMNS_ON_SCREEN = 7
_MAX_STACKED = 3

Stack = tuple[int, ...]
"""A stack is a run of nodes, each of which leads to the next. They are drawn above one another."""


class Link(NamedTuple):
    """A link joins two different nodes, which are given by their indexes."""

    source: int
    target: int
    weight: int


def stacks_in_columns(count: int, links: Sequence[Link]) -> dict[Stack, int]:
    """Return the column of each stack. In a cycle, it is the link that is listed last that runs backwards."""
    forwards = _without_cycles(count, links)
    passing = [0] * count
    for source, target, weight in forwards:
        passing[source] += weight
        passing[target] += weight
    stack_of: list[Stack] = [(node,) for node in range(count)]
    wanted = max(_COLUMNS_ON_SCREEN, round(1.7 * math.sqrt(count)))
    linked = {frozenset(link[:2]) for link in links}

    def fitness(link: Link) -> tuple[bool, float]:
        """Prefer a stack that no link has to go around, and two nodes that have little to do with any other."""
        joined = stack_of[link.source] + stack_of[link.target]
        is_plain = len(joined) == 2 or {joined[0], joined[-1]} not in linked
        return is_plain, link.weight / (passing[link.source] + passing[link.target])

    while True:
        pairs = [(stack_of[source], stack_of[target]) for source, target, _ in forwards]
        before = _depths(stack_of, pairs)
        after = _depths(stack_of, [(right, left) for left, right in pairs])
        last = max(before.values(), default=0)
        joinable = [
            link
            for link, (left, right) in zip(forwards, pairs, strict=True)
            if (left[-1], right[0]) == link[:2]
            and before[left] + 1 + after[right] == last
            and len(left + right) <= _MAX_STACKED
        ]
        if last < wanted or not joinable:
            return before
        source, target, _ = max(joinable, key=fitness)
        joined = stack_of[source] + stack_of[target]
        for node in joined:
            stack_of[node] = joined


def _without_cycles(count: int, links: Sequence[Link]) -> list[Link]:
    reachable, kept = [{node} for node in range(count)], []
    for link in links:
        if link.source not in reachable[link.target]:
            kept.append(link)
            for nodes in reachable:
                if link.source in nodes:
                    nodes |= reachable[link.target]
    return kept


def _depths(stacks: Sequence[Stack], pairs: Sequence[tuple[Stack, Stack]]) -> dict[Stack, int]:
    """Return the length of the longest path that leads to each stack."""
    earlier: dict[Stack, list[Stack]] = {stack: [] for stack in stacks}
    for left, right in pairs:
        if left != right:
            earlier[right].append(left)
    depths = dict.fromkeys(stacks, 0)
    for stack in TopologicalSorter(earlier).static_order():
        depths[stack] = max((depths[left] + 1 for left in earlier[stack]), default=0)
    return depths
