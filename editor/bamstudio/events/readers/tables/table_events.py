"""This module makes an event of each row below a table's header."""

from collections.abc import Iterator, Sequence
from datetime import datetime, time
from typing import Any

from bamstudio.errors import ErrorCode, InputError, quoted
from bamstudio.events.catalog import Catalog
from bamstudio.events.definitions import loose_name
from bamstudio.events.event import Event, unreadable
from bamstudio.events.readers.event_file import AMBIGUOUS_SPELLING, WholeFileNeededError
from bamstudio.events.readers.optional import without_invalid_optional_values
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.records import put_field
from bamstudio.events.readers.tables.cells import CellReader, Convert
from bamstudio.events.readers.tables.columns import Columns, FieldColumn
from bamstudio.events.readers.tables.header import Header, find_header, with_matching_mapping
from bamstudio.events.readers.tables.numbers import NumberReader
from bamstudio.events.readers.tables.rows import Row, Tables, fitted
from bamstudio.events.readers.tables.totals import total_label
from bamstudio.events.readers.times import TimeReader, time_of_day
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.types import NUMBERS, Type

_MAX_CACHED_TYPES = 1000


def read_table(tables: Tables, file: str, options: ReadOptions, catalog: Catalog) -> Iterator[Event]:
    chosen = with_matching_mapping(tables, options)
    with tables(chosen) as candidates:
        try:
            header = find_header(candidates, file, chosen, catalog)
            reader = _TableReader(header, file, chosen, catalog) if header else None
        except InputError as error:
            saved = next((mapping for mapping in options.saved if mapping.is_table), None)
            if saved is None or chosen is not options or options.type or options.type_column:
                raise
            cause = f"The saved mapping needs the columns {quoted(', '.join(saved.header), 300)}; this file lacks some."
            raise InputError(f"{cause} {error.message}", file, error.line, code=error.code) from error
        if reader:
            yield from without_invalid_optional_values(reader.events(), chosen, catalog)


class _TableReader:
    """This reader turns the rows below one header into events, and leaves out rows of totals."""

    def __init__(self, header: Header, file: str, options: ReadOptions, catalog: Catalog) -> None:
        self._header = header
        self._file = file
        self._options = options
        self._catalog = catalog
        self._columns = Columns(header, file, options)
        self._times = TimeReader(options, self._all_times)
        numbers = NumberReader(options, header.table.usual_decimal_mark, self._all_numbers)
        self._cells = CellReader(self._times, numbers)
        self._plans: dict[Any, tuple[str, list[tuple[FieldColumn, Convert]]]] = {}

    def events(self) -> Iterator[Event]:
        for line, cells in self._rows():
            try:
                event = unreadable(str(cells), self._file, line) if isinstance(cells, str) else self._event(line, cells)
            except EvaluationError as error:
                event = unreadable(str(error), self._file, line)
            except InputError as error:
                raise error.at(self._file, line) from error
            if event.time or isinstance(cells, str) or not self._is_total(cells):
                yield event
            else:
                self._options.notify(f"{self._file}: a row of totals is left out.")

    def _is_total(self, cells: Sequence[Any]) -> bool:
        if self._columns.time is None:
            return False
        label = total_label(cells)
        return bool(label) and cells[self._columns.time] in ("", None, label) and not self._catalog.find(label)

    def _rows(self) -> Iterator[Row]:
        """Yield the rows below the header, each with a cell for every column."""
        names, width, table = self._header.names, len(self._header.names), self._header.table
        for line, cells in (table.part_rows or table.rows)():
            if line > self._header.line and cells != names:  # Files that were joined repeat their header.
                yield line, cells if len(cells) == width else fitted(cells, width, table)

    def _event(self, line: int, cells: Sequence[Any]) -> Event:
        type_name, field_columns = self._plan(cells)
        moment = self._time(cells)
        if not type_name:
            return unreadable("the row has no event type", self._file, line, moment)
        data: dict[str, Any] = {}
        for (column, path, _), convert in field_columns:
            cell = cells[column]
            value = None if cell == "" else convert(cell)
            if len(path) == 1:
                data[path[0]] = value
            else:
                put_field(data, path, value)
        return Event(type_name, moment, data, self._file, line)

    def _time(self, cells: Sequence[Any]) -> datetime | None:
        columns = self._columns
        if columns.time is None:
            return None
        cell = cells[columns.time]
        if columns.date is not None and (cell == "" or isinstance(cell, time) or time_of_day(str(cell))):
            day = cells[columns.date]
            cell = f"{day.date() if isinstance(day, datetime) else day} {cell}".strip()
        if cell == "" and not self._is_total(cells):
            notice = f"{self._file}: some rows have no time, and happen at the time of the row before."
            self._options.notify_with_advice(notice, ErrorCode.ROW_WITHOUT_TIME)
        return self._times.event_time(cell)

    def _plan(self, cells: Sequence[Any]) -> tuple[str, list[tuple[FieldColumn, Convert]]]:
        written = self._header.type if self._columns.type is None else str(cells[self._columns.type])
        if plan := self._plans.get(written):
            return plan
        alike = [
            candidate
            for name, candidate in self._catalog.definitions.items()
            if loose_name(name) == loose_name(str(written))
        ]
        definition = self._catalog.find(str(written)) or (alike[0] if len(alike) == 1 else None)
        if definition and (unfilled := self._columns.unfilled(definition)):
            names = ", ".join(unfilled)
            self._options.notify_with_advice(
                f"{self._file}: no column fills {names} of {definition.name}.", ErrorCode.UNFILLED_FIELD
            )
        field_columns = [
            (field_column, self._cells.for_type(field_column.type))
            for field_column in self._columns.field_columns(definition)
        ]
        plan = definition.name if definition else str(written), field_columns
        if definition or len(self._plans) < _MAX_CACHED_TYPES:
            self._plans[written] = plan
        return plan

    def _all_texts(self, *types: Type) -> Iterator[tuple[str, Type]]:
        if self._header.table.part_rows:
            raise WholeFileNeededError(self._options.problem(AMBIGUOUS_SPELLING, ErrorCode.NEEDS_WHOLE_FILE))
        for _, cells in self._rows():
            if not isinstance(cells, str):
                timing = (column for column in (self._columns.time, self._columns.date) if column is not None)
                field_columns = [FieldColumn(column, (), Type.DATE_TIME) for column in timing]
                for column, _, type_ in field_columns + [field_column for field_column, _ in self._plan(cells)[1]]:
                    if type_ in types and isinstance(cells[column], str):
                        yield cells[column], type_

    def _all_times(self) -> Iterator[str]:
        return (text for text, _ in self._all_texts(Type.DATE_TIME, Type.DATE))

    def _all_numbers(self) -> Iterator[tuple[str, bool]]:
        return ((text, type_ is Type.INTEGER) for text, type_ in self._all_texts(*NUMBERS))
