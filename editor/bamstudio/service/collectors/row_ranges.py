"""This module sums up the rows that have been read from a table as a few ranges, and finds those that have changed."""

import time
from collections.abc import Callable
from typing import Any

import msgspec

from bamstudio.service.collectors.collected import Collected
from bamstudio.service.collectors.source_table import Page, SourceTable

_OVERLAP_ROWS = 100
_CHEAP_ROWS = 50_000
"""Up to this many rows are counted at each look, and are read again even if rows only seem to have been deleted."""
_ROWS_COUNTED_PER_SECOND = 25_000
_SLOW_SECONDS = 1
"""If small ranges take this long to count, the table has no index, and is left alone for ten times as long."""
_GROWTH = 3


class Range(msgspec.Struct):
    """A range holds the rows after those of the range before it, up to and including the value `last`."""

    last: Any
    count: int
    first: Any
    """This is the lowest value that a row in it has."""


class RangeChecker:
    """A range checker counts ranges again and looks at the first row of each, less often for a large one."""

    def __init__(self, table: SourceTable, collected: Collected) -> None:
        self._table, self._collected = table, collected
        self._due: dict[Any, float] = {}
        self._known_rows: dict[Any, str] = {}
        self._resting_until = 0.0

    def unchanged(self, ranges: list[Range], identify: Callable[[Page], list[str] | None]) -> list[Range]:
        """Return the ranges before the first one that may have a row that is new."""
        if time.monotonic() < self._resting_until:
            return ranges
        ranges, unchanged, rows_from_here, seconds = list(ranges), len(ranges), 0, 0.0
        self._due = {old.last: self._due.get(old.last, 0) for old in ranges}
        self._known_rows = {last: row for last, row in self._known_rows.items() if last in self._due}
        for at, old in reversed(list(enumerate(ranges))):
            rows_from_here += old.count
            began, is_before_a_change = time.monotonic(), unchanged == at + 1 < len(ranges)
            if began < self._due[old.last] and not is_before_a_change:
                continue
            after = ranges[at - 1].last if at else None
            page = self._table.first(after, old.last)
            found = Range(old.last, self._table.count(after, old.last), page.rows[0].order if page.rows else None)
            if old.count > _CHEAP_ROWS:
                self._due[old.last] = began + old.count / _ROWS_COUNTED_PER_SECOND
            else:
                seconds += time.monotonic() - began
            has_new_row = found.count > old.count or not self._are_known(identify(page) or [], old)
            if has_new_row or (found != old and rows_from_here <= _CHEAP_ROWS):
                unchanged = at
            ranges[at] = found
        self._resting_until = time.monotonic() + 10 * seconds if seconds > _SLOW_SECONDS else 0
        if unchanged < len(ranges):  # Those will be counted again if their new rows cannot be stored.
            self._due |= {changed.last: 0 for changed in ranges[unchanged:]}
        return ranges[:unchanged]

    def _are_known(self, identities: list[str], within: Range) -> bool:
        for identity in identities:
            if self._known_rows.get(within.last) != identity and not self._collected.known([identity]):
                return False
            self._known_rows[within.last] = identity
        return True


def with_page(ranges: list[Range], page: Page, page_size: int) -> list[Range]:
    """Return the ranges with the rows of the next page. The table's newest rows are left out, to be read again."""
    rows, count = page.rows, len(page.rows)
    if page.is_last:
        overlap = min(_OVERLAP_ROWS, page_size // 4)
        count = count - overlap if count > 2 * overlap else 0
        while 0 < count < len(rows) and rows[count].order == rows[count - 1].order:
            count -= 1
    return _merged([*ranges, Range(rows[count - 1].order, count, rows[0].order)]) if count else ranges


def _merged(ranges: list[Range]) -> list[Range]:
    """Join neighbours that are small beside all that is newer, so that a billion rows need about twenty ranges."""
    merged: list[Range] = []
    newer_rows = 0
    for older in reversed(ranges):
        if merged and (not older.count or older.count + merged[-1].count <= _GROWTH * newer_rows):
            first = older.first if older.count else merged[-1].first
            merged[-1] = Range(merged[-1].last, older.count + merged[-1].count, first)
        else:
            newer_rows += merged[-1].count if merged else 0
            merged.append(older)
    return merged[::-1]
