"""This module packs sorted runs of items into blocks of bytes for Spark's shuffle, and merges them again.

Handing Spark one event at a time would cost more than running the model.
"""

import pickle
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from operator import itemgetter
from typing import IO, Any, NamedTuple

_MAX_ITEMS = 5_000
Item = tuple[Any, ...]
"""An item is a tuple that sorts by its leading members, which no two items have in common."""


class Block(NamedTuple):
    """A block is a sorted run of pickled items, with a label that says which part or list they come from."""

    label: Any
    least: Any
    """This is the first member of the block's first item."""
    content: bytes


def packed(label: Any, items: list[Item]) -> Iterator[Block]:
    """Yield sorted items as blocks of limited size."""
    for start in range(0, len(items), _MAX_ITEMS):
        some = items[start : start + _MAX_ITEMS]
        yield Block(label, some[0][0], pickle.dumps(some, pickle.HIGHEST_PROTOCOL))


class SpilledBlocks:
    """This class keeps the blocks of a partition, which arrive in any order, on disk until a merge gets to them."""

    def __init__(self, blocks: Iterable[Block], scratch: IO[bytes]) -> None:
        self._scratch = scratch
        self._places: list[tuple[Any, Any, int]] = []
        for label, least, content in blocks:
            self._places.append((label, least, scratch.tell()))
            scratch.write(content)

    def merged(
        self, label: Any = None, adjust: Callable[[Any, list[Item]], list[Item]] | None = None
    ) -> Iterator[Item]:
        """Yield in order the items of the blocks that have the label, or of all blocks.

        `adjust` gets a block's label and items, and may move the items later.
        """
        waiting = sorted(
            (place for place in self._places if label in (None, place[0])), key=itemgetter(1), reverse=True
        )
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
