"""This module collects each row of a database table once, whenever it appears.

Rows do not appear in order: transactions commit late, clocks go back, and ids start again. So the store keeps an
identity for each row, which makes it harmless to read a row again. The position only says where to look: the newest
rows are read each time, and older ones are counted, and read again if their count has changed.
"""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

import msgspec
from msgspec.structs import replace

from bamstudio.events.event import Event
from bamstudio.events.readers.read import read_table
from bamstudio.events.readers.tables.rows import Table
from bamstudio.project.formats.service_settings import TableSource
from bamstudio.project.loading import Project
from bamstudio.service.collectors.collected import Collected
from bamstudio.service.collectors.reading import Reading, stored_form
from bamstudio.service.collectors.repeated_hour import RepeatedHour
from bamstudio.service.collectors.row_identities import identifying_columns, identities_of
from bamstudio.service.collectors.row_ranges import Range, RangeChecker, with_page
from bamstudio.service.collectors.source_table import Page, Row, SourceTable, cell_of
from bamstudio.service.store.stored_events import body_of, event_of, is_storable


class _Position(msgspec.Struct):
    """A position describes the rows that have been read, as ranges that grow with their age."""

    ranges: list[Range] = []
    columns: dict[str, str] | None = None
    """These columns identify a row. They are chosen once, so that a changed model does not change identities."""
    highest: Any = None
    read_up_to: Any = None
    """The rows up to this value were collected without their present identities, which are being stored now."""


class TableCollector:
    """A table collector reads the rows of a table as events."""

    def __init__(self, source: TableSource, key: str, project: Project, batch_size: int, collected: Collected) -> None:
        self._source, self._key, self._project, self._batch_size = source, key, project, batch_size
        self._collected, self._table = collected, SourceTable(source, project.model.path.parent)
        self._repeated_hour = RepeatedHour(source.reading, collected.clock)
        self._known: set[str] = set()
        self._checker = RangeChecker(self._table, collected)
        self._has_more = self._was_watching = False

    def read(self, position: Any) -> Reading:
        state = msgspec.convert(position or {}, _Position)
        had_more, was_watching = self._has_more, self._was_watching
        self._has_more = self._was_watching = False
        with self._table.connected():
            if not (had_more or state.read_up_to is not None):
                state.ranges = self._checker.unchanged(state.ranges, partial(self._identities, state))
            after = state.ranges[-1].last if state.ranges else None
            page = self._table.page(after, self._batch_size, state.read_up_to)
            if state.columns is None and page.rows:
                state.columns = self._identifying_columns(page)
            if (identities := self._identities(state, page)) is None:
                return self._without_identities(state.highest)
            if state.read_up_to is None:
                self._known = self._known.intersection(identities)
                self._known |= self._collected.known(set(identities) - self._known)
            else:
                self._collected.remember(identities)
                self._known = set(identities)
            gaps = [] if was_watching or self._known else self._gaps(state, page)
        new = [
            (row, identity) for row, identity in zip(page.rows, identities, strict=True) if identity not in self._known
        ]
        events, event_identities = self._events(page, new)
        is_drained = page.is_last and state.read_up_to is None
        self._has_more, self._was_watching = not page.is_last, is_drained and (was_watching or bool(page.rows))
        if page.rows and (new or is_drained):
            state.highest = page.rows[-1].order
        if page.is_last:
            state.read_up_to = None
        state.ranges = with_page(state.ranges, page, self._batch_size)
        return Reading(stored_form(state), events, event_identities, is_drained, gaps)

    def upgraded(self, position: Any) -> Reading:
        with self._table.connected():
            return self._without_identities(position)

    def _without_identities(self, highest: Any) -> Reading:
        """Go on after a value up to which rows were collected, though their identities are not stored.

        The events that the store has from the last of those rows show whether it is still the same table.
        """
        state = _Position(highest=highest, read_up_to=highest)
        if highest is None or not (page := self._table.last(highest)).rows:
            return Reading(stored_form(state))
        state.columns = self._identifying_columns(page)
        rows = list(zip(page.rows, identities_of(page, state.columns, self._key), strict=True))
        events, identities = self._events(page, rows)
        stored = self._collected.events_from(self._origin(page.rows[0]))
        missing = _missing(events, stored)
        if stored and len(missing) == len(events) and not {one.time for one in stored} & {one.time for one in events}:
            return Reading(stored_form(replace(state, read_up_to=None)))
        if not stored or len(missing) != len(events) - len(stored):
            missing = []
        return Reading(stored_form(state), [events[at] for at in missing], [identities[at] for at in missing])

    def _identifying_columns(self, page: Page) -> dict[str, str]:
        return identifying_columns(page, self._table.primary_key(), self._source, self._project)

    def _identities(self, state: _Position, page: Page) -> list[str] | None:
        """Return the identities of a page's rows, or None if the columns that identify them have been altered."""
        columns = state.columns or {}
        return identities_of(page, columns, self._key) if columns.items() <= page.types.items() else None

    def _gaps(self, state: _Position, page: Page) -> list[str]:
        """Say what may be missing if all the rows that were read have gone while the collector was not watching."""
        if not page.rows or any(known.count for known in state.ranges):
            return []
        name, highest, first = self._source.order_by, state.highest, page.rows[0].order
        if not (isinstance(highest, int) and isinstance(first, int)) or first == highest + 1:
            return []
        if first > highest and self._table.primary_key() != [name]:
            return []
        return [
            f"{self._source.table} was emptied after {name} {highest} had been read, and now begins at {first}. "
            "Any rows that were added and deleted in between are lost."
        ]

    def _events(self, page: Page, rows: Sequence[tuple[Row, str]]) -> tuple[list[Event], list[str]]:
        """Return the events of some rows of a page, and their identities. A row can give several."""
        if not rows:
            return [], []
        cells = [list(page.types), *(list(map(cell_of, row.values)) for row, _ in rows)]
        table = Table(self._source.table, lambda: enumerate(cells, 1), is_sheet=True)
        events = self._repeated_hour.placed(lambda options: list(read_table(table, options, self._project.catalog)))
        identities, given = [], Counter[int]()
        for event in events:
            row, identity = rows[event.line - 2]
            identities.append(f"{identity} {given[event.line]}" if given[event.line] else identity)
            given[event.line] += 1
            event.file, event.line = self._origin(row), 0
        return events, identities

    def _origin(self, row: Row) -> str:
        return f"{self._source.table}, {self._source.order_by} {row.written_order}"


def _missing(events: list[Event], stored: list[Event]) -> list[int]:
    """Return the positions of the events for which no stored event has the same type and data."""
    unmatched, missing = [(event.type, event.data) for event in stored], []
    for at, event in enumerate(events):
        content = (event.type, event_of(body_of(event), 0).data if is_storable(event) else {})
        if content in unmatched:
            unmatched.remove(content)
        else:
            missing.append(at)
    return missing
