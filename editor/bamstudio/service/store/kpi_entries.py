"""This module stores single values of evicted instances, for the KPIs for which a few totals will not do.

Those are medians and percentiles, and the KPIs that instances enter and leave as the clock moves.
"""

from bisect import bisect_left, insort
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Any

from sqlalchemy import ColumnElement, Connection, Index, PrimaryKeyConstraint, Select, delete, select, tuple_

from bamstudio.service.store.rows import put_rows
from bamstudio.service.store.schema import internal_table
from bamstudio.service.store.sort_keys import AFTER_ALL, BEFORE_ALL

KPI_ENTRIES = internal_table("kpi_entries", "kpi place instance", "kpi instance", "place rank value")
"""`kpi` numbers the model's aggregates. `place` and `rank` are the sort keys of an entry's place and of its value."""
KPI_ENTRIES.append_constraint(PrimaryKeyConstraint("kpi", "place", "instance"))
Index("bam_kpi_entries_by_rank", KPI_ENTRIES.c.kpi, KPI_ENTRIES.c.rank, KPI_ENTRIES.c.instance)
_COLUMNS = KPI_ENTRIES.c
_PAGE = 1_000
_CHUNK = 5_000
_PLACE = itemgetter(3)

Entry = tuple[str, int, str, str]
"""An entry holds a rank, an instance's number, a value as JSON, and a place. Entries sort by their values."""
Span = tuple[str, str]
"""A span is the places from its first key up to, but not including, its second."""
EVERYWHERE: Span = BEFORE_ALL, AFTER_ALL
NOWHERE: Span = BEFORE_ALL, BEFORE_ALL


class KpiEntries:
    """This class reads and writes the stored entries of one KPI."""

    def __init__(self, connection: Connection, kpi: int) -> None:
        self._connection, self._kpi = connection, kpi
        self._is_own = _COLUMNS.kpi == kpi
        self._all = select(_COLUMNS.rank, _COLUMNS.instance, _COLUMNS.value, _COLUMNS.place).where(self._is_own)

    def put(self, entries: Sequence[Entry]) -> None:
        rows = [(self._kpi, instance, place, rank, value) for rank, instance, value, place in entries]
        put_rows(self._connection, KPI_ENTRIES, rows)

    def delete_before(self, place: str, most: int) -> None:
        """Delete the entries before a place, or the first `most` of them."""
        order, is_early = (_COLUMNS.place, _COLUMNS.instance), _COLUMNS.place < place
        first_kept = select(*order).where(self._is_own, is_early).order_by(*order).offset(most).limit(1)
        if row := self._connection.execute(first_kept).first():
            is_early = tuple_(*order) < tuple(row)
        self._connection.execute(delete(KPI_ENTRIES).where(self._is_own, is_early))

    def within(self, span: Span) -> Iterator[list[Entry]]:
        """Yield the entries of a span in chunks."""
        query = self._all.where(*_inside(span, _COLUMNS.place)).execution_options(yield_per=_CHUNK)
        for rows in self._connection.execute(query).partitions():
            yield list(map(tuple, rows))

    def page_from(self, place: str) -> tuple[Span, list[Entry]]:
        """Return a span that starts at the place and has few entries, with these in the order of their places."""
        entries = self._entries(self._all.where(_COLUMNS.place >= place).order_by(_COLUMNS.place).limit(_PAGE))
        end = _PLACE(entries[-1]) if len(entries) == _PAGE else AFTER_ALL
        return (place, end), entries[: bisect_left(entries, end, key=_PLACE)]

    def ranked(self, span: Span, start: tuple[str, int], skipped: int, count: int) -> list[Entry]:
        """Return entries of a span in the order of their values, beginning `skipped` after `start` or before it."""
        order = _COLUMNS.rank, _COLUMNS.instance
        # As an expression, the place cannot lead the database to use its index and then sort the whole span.
        query = self._all if span == EVERYWHERE else self._all.where(*_inside(span, _COLUMNS.place + ""))
        if skipped < 0:
            backwards = query.where(tuple_(*order) < start).order_by(*(column.desc() for column in order))
            start, skipped = self._entries(backwards.offset(-skipped - 1).limit(1))[0][:2], 0
        return self._entries(query.where(tuple_(*order) >= start).order_by(*order).offset(skipped).limit(count))

    def newest(self, span: Span, count: int) -> list[int]:
        """Return the highest numbers of the instances in a span."""
        query = select(_COLUMNS.instance).where(self._is_own, *_inside(span, _COLUMNS.place))
        return list(self._connection.scalars(query.order_by(_COLUMNS.instance.desc()).limit(count)))

    def _entries(self, query: Select[Any]) -> list[Entry]:
        return list(map(tuple, self._connection.execute(query).all()))


class ReadAhead:
    """This class reads a KPI's entries a page ahead of a limit, so that most moves of the clock need no query."""

    def __init__(self, stored: KpiEntries) -> None:
        self._stored = stored
        self._span = NOWHERE
        self._page: list[Entry] = []

    def within(self, span: Span) -> Iterator[list[Entry]]:
        """Yield the entries of a span in chunks."""
        if not self._holds(span):
            self._span, self._page = self._stored.page_from(span[0])
        if not self._holds(span):
            return self._stored.within(span)
        first, last = (bisect_left(self._page, place, key=_PLACE) for place in span)
        return iter([self._page[first:last]] if first < last else [])

    def _holds(self, span: Span) -> bool:
        return self._span[0] <= span[0] and span[1] <= self._span[1]


class RankedEntries:
    """This class finds an entry of a span by its position in the order of values. It keeps one page in memory.

    It knows how many entries sort before that page, so it never has to count from the first.
    """

    def __init__(self, stored: KpiEntries, before: int = 0, rank: str = BEFORE_ALL, instance: int = 0) -> None:
        self._stored = stored
        self._before = before
        self._start = self._end = rank, instance
        self._page: list[Entry] = []
        self.last_read = before

    @property
    def bookmark(self) -> tuple[int, str, int]:
        """Return the arguments with which another such object goes on from here."""
        return self._before, *self._start

    def change(self, entries: list[Entry], sign: int) -> None:
        """Note entries that have entered the span if `sign` is 1, or left it if it is -1."""
        page, start, end = self._page, self._start, self._end
        for entry in entries:
            if entry < start:
                self._before += sign
            elif entry >= end:
                continue
            elif sign > 0:
                insort(page, entry)
            else:
                del page[bisect_left(page, entry)]
        if len(page) > 2 * _PAGE:
            self._end, page[_PAGE:] = page[_PAGE][:2], []

    def at(self, position: int, span: Span, count: int) -> Entry:
        """Return the entry at a position, among the `count` entries that the span has."""
        if not self._before <= position < self._before + len(self._page):
            first = max(0, position - _PAGE // 2)
            self._page = self._stored.ranked(span, self._start, first - self._before, min(_PAGE, count - first))
            rank, instance, *_ = self._page[-1]
            self._before, self._start, self._end = first, self._page[0][:2], (rank, instance + 1)
        self.last_read = position
        return self._page[position - self._before]


def _inside(span: Span, place: ColumnElement[str]) -> tuple[ColumnElement[bool], ...]:
    return place >= span[0], place < span[1]
