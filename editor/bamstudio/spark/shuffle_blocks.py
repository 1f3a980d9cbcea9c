"""Sorted runs of items, which cross Spark's shuffle as bytes. Handing it one event at a time would cost more than
running the model.
"""

import pickle
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from operator import itemgetter
from typing import IO, Any, NamedTuple

_MOST_ITEMS = 5_000
Item = tuple[Any, ...]
"""Items sort by their first members, and no two have the same."""


class Block(NamedTuple):
    label: Any
    least: Any
    """The first member of its first item."""
    content: bytes


def packed(label: Any, items: list[Item]) -> Iterator[Block]:
    for start in range(0, len(items), _MOST_ITEMS):
        some = items[start : start + _MOST_ITEMS]
        yield Block(label, some[0][0], pickle.dumps(some, pickle.HIGHEST_PROTOCOL))


class SpilledBlocks:
    """The blocks of a partition, which arrive in any order. They wait on disk until a merge gets to them."""

    def __init__(self, blocks: Iterable[Block], scratch: IO[bytes]) -> None:
        self._scratch = scratch
        self._places: list[tuple[Any, Any, int]] = []
        for label, least, content in blocks:
            self._places.append((label, least, scratch.tell()))
            scratch.write(content)

    def merged(
        self, label: Any = None, adjust: Callable[[Any, list[Item]], list[Item]] | None = None
    ) -> Iterator[Item]:
        """Those with the label, or all. `adjust` gets a block's label and items, and may move them later."""
        waiting = sorted((each for each in self._places if label in (None, each[0])), key=itemgetter(1), reverse=True)
        pending: list[Item] = []
        while waiting:
            # Loading at least as much as is left over keeps the sorting from growing with the number of blocks.
            enough = 2 * len(pending)
            while waiting and len(pending) <= enough:
                own_label, _, offset = waiting.pop()
                self._scratch.seek(offset)
                items = pickle.load(self._scratch)
                pending += adjust(own_label, items) if adjust else items
            pending.sort()
            ready = bisect_left(pending, waiting[-1][1], key=itemgetter(0)) if waiting else len(pending)
            yield from pending[:ready]
            del pending[:ready]
