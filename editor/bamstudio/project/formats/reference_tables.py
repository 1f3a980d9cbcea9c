"""This module reads the file of a reference table into rows that can be looked up by key."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import tzinfo
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from bamstudio import limits
from bamstudio.errors import Advice, ErrorCode, InputError, counted, quoted, suggestion
from bamstudio.events.conversion import convert, in_stored_form
from bamstudio.events.definitions import loose_name
from bamstudio.events.inference import path_name
from bamstudio.events.readers.event_file import EventFile
from bamstudio.events.readers.option_checks import checked_encoding
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.spelling import Spelling
from bamstudio.events.readers.tables.cells import CellReader
from bamstudio.events.readers.tables.delimited import delimited_tables
from bamstudio.events.readers.tables.header import ROWS_SEARCHED
from bamstudio.events.readers.tables.numbers import is_number
from bamstudio.events.readers.tables.rows import Header
from bamstudio.events.readers.tables.totals import adds_up, total_label
from bamstudio.events.readers.times import TimeReader
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.types import NUMBERS, Type, Value
from bamstudio.model import fields
from bamstudio.model.elements import Element
from bamstudio.project.folders import file_stamp, located_file

Rows = Mapping[Hashable, tuple[Value, ...]]
"""This maps keys to rows. A key of several columns is a tuple, and a row has its columns in the model's order."""
_ADVICE: Advice = {
    ErrorCode.AMBIGUOUS_TIME: "Write it with the year first, as in 2026-01-31.",
    ErrorCode.AMBIGUOUS_NUMBER: "Write it with no mark between thousands, or with a fourth decimal place.",
    ErrorCode.WRONG_ENCODING: "Save it as UTF-8, or give its encoding.",
}
_MAX_BYTES = 32 * limits.MEGABYTE


class _InvalidRowError(InputError):
    """This error means that a row lacks its key, or has a value of the wrong type."""


class _Column(NamedTuple):
    name: str
    type: Type
    is_key: bool


class Footer(NamedTuple):
    """A footer is a table's last row, when that looks like a row of totals."""

    line: int
    label: str
    is_left_out: bool


class Content(NamedTuple):
    """The content of a reference table is its rows, and its footer if it has one."""

    rows: Rows
    footer: Footer | None


def rows_of(table: Element) -> Rows:
    return content_of(table).rows


def content_of(table: Element) -> Content:
    """Return a table's content, or raise `InputError`. The file is read again only when it has changed."""
    path = located_file(table, fields.TABLE_FILE)
    if not path.is_file():
        raise InputError(f"There is no file {table.get(fields.TABLE_FILE)}.", path)
    columns = tuple(
        _Column(column.id, column.value_type or Type.STRING, column in table.keys) for column in table.children
    )
    result = _content_or_error(path, file_stamp(path), columns, encoding_of(table), table.model_zone)
    if isinstance(result, InputError):
        raise result.at(path, result.line)
    return result


def encoding_of(table: Element) -> str | None:
    return checked_encoding(name) if (name := table.get(fields.TABLE_ENCODING).strip()) else None


@lru_cache(maxsize=16)
def _content_or_error(
    path: Path, stamp: tuple[int, int], columns: tuple[_Column, ...], encoding: str | None, zone: tzinfo
) -> Content | InputError:
    """Read a table, and return its content or the error.

    The editor asks at every keystroke, so errors are cached too.
    """
    if stamp[0] > _MAX_BYTES:
        return InputError(f"The table is over the limit of {_MAX_BYTES // limits.MEGABYTE} MB.")
    try:
        file = EventFile(path)
        if file.is_compressed or (b"\0" in file.beginning() and not encoding):
            return InputError("This is not UTF-8 text. Save it as CSV, or give its encoding.")
        return _Reader(_header(file, columns, encoding), columns, zone).content()
    except InputError as error:
        return error.at(path, error.line).advised(_ADVICE)
    except (OSError, UnicodeError) as error:
        return InputError(f"Cannot read this file: {getattr(error, 'strerror', None) or error}.")


def _comparable(name: str) -> str:
    """Return a column's name in a form for matching. A header may have signs that an id cannot, as in 'Price (EUR)'."""
    return loose_name(path_name(name))


def _header(file: EventFile, columns: Sequence[_Column], encoding: str | None) -> Header:
    wanted = {_comparable(column.name) for column in columns}
    candidates = [
        Header(table, line, list(cells), None)
        for table in delimited_tables(file, ReadOptions(encoding=encoding or "utf-8", advice=_ADVICE))
        for line, cells in islice(table.rows(), ROWS_SEARCHED)
        if not isinstance(cells, str)
    ]
    if not candidates:
        raise InputError("The file has no header that can be read. If it is not empty, give its encoding.")
    return max(candidates, key=lambda header: len(wanted.intersection(map(_comparable, header.names))))


class _Reader:
    """This reader converts the rows below a header to the types of the model's columns."""

    def __init__(self, header: Header, columns: Sequence[_Column], zone: tzinfo) -> None:
        self._header, self._columns = header, columns
        self._rows: dict[Hashable, tuple[Value, ...]] = {}
        self._keys = [at for at, column in enumerate(columns) if column.is_key]
        self._positions = [self._position(column.name) for column in columns]
        options = ReadOptions(model_zone=zone)
        spelling = Spelling(
            options,
            times=lambda: (text for text, _ in self._texts(Type.DATE_TIME, Type.DATE)),
            numbers=lambda: self._texts(*NUMBERS),
            customary_mark=header.table.customary_mark,
        )
        cells = CellReader(TimeReader(options, spelling), spelling)
        self._converters = [cells.for_type(column.type) for column in columns]

    def content(self) -> Content:
        last: tuple[int, Sequence[str]] | None = None
        for following in self._body():
            if last:
                self._add(*last)
            last = following
        return Content(self._rows, self._add_last(*last) if last else None)

    def _add_last(self, line: int, cells: Sequence[str]) -> Footer | None:
        """Add the last row unless it holds totals, and return a footer if it is labelled like such a row.

        A word such as Total may be a real key. It is not one if its row adds up the others, or does not fit.
        """
        if not (label := total_label(cells)):
            self._add(line, cells)
            return None
        if not any(adds_up(cell, self._column_above(line, at)) for at, cell in enumerate(cells) if is_number(cell)):
            with suppress(_InvalidRowError):
                self._add(line, cells)
                return Footer(line, label, is_left_out=False)
        return Footer(line, label, is_left_out=True)

    def _add(self, line: int, cells: Sequence[str]) -> None:
        own = self._model_cells(cells)
        row = tuple(self._value(at, cell, line) for at, cell in enumerate(own))
        key = [row[at] for at in self._keys]
        if None in key:
            raise _InvalidRowError(f"The key {self._columns[self._keys[key.index(None)]].name} is empty.", line=line)
        if self._rows.setdefault(key[0] if len(key) == 1 else tuple(key), row) != row:
            written = quoted(", ".join(own[at] for at in self._keys))
            raise InputError(f"An earlier row has the key {written} too, with other values.", line=line)

    def _value(self, at: int, cell: str, line: int) -> Value:
        column = self._columns[at]
        try:
            return in_stored_form(convert(column.type, self._converters[at](cell))) if cell else None
        except (EvaluationError, OverflowError) as error:
            raise _InvalidRowError(f"In the column {column.name}, {error}.", line=line) from error
        except InputError as error:
            raise error.at(None, line) from error

    def _body(self) -> Iterator[tuple[int, Sequence[str]]]:
        names = self._header.names
        for line, cells in self._header.table.rows():
            if line <= self._header.line or cells == names:
                continue
            if isinstance(cells, str):
                raise InputError(f"Cannot read a row: {cells}.", line=line)
            if any(cells[len(names) :]):
                raise InputError(
                    f"A row has {counted(len(cells), 'cell')}, but the header has {len(names)}.", line=line
                )
            yield line, cells

    def _model_cells(self, cells: Sequence[str]) -> list[str]:
        """Return the cells of a row that belong to the model's columns, in the model's order."""
        return [cells[at] if at < len(cells) else "" for at in self._positions]

    def _column_above(self, end: int, at: int) -> Iterator[str]:
        return (cells[at] for line, cells in self._body() if line < end and at < len(cells))

    def _texts(self, *types: Type) -> Iterator[tuple[str, bool]]:
        for _, cells in self._body():
            pairs = zip(self._model_cells(cells), self._columns, strict=True)
            yield from ((cell, column.type is Type.INTEGER) for cell, column in pairs if column.type in types)

    def _position(self, name: str) -> int:
        names, line = self._header.names, self._header.line
        alike = [at for at, written in enumerate(names) if loose_name(written) == loose_name(name)]
        alike = alike or [at for at, written in enumerate(names) if _comparable(written) == _comparable(name)]
        if not alike:
            advice = suggestion(name, names)
            raise InputError(
                f"There is no column {quoted(name)} among {quoted(', '.join(names), 200)}.{advice}", line=line
            )
        if len(alike) > 1:
            raise InputError(f"Columns {alike[0] + 1} and {alike[1] + 1} are both named {quoted(name)}.", line=line)
        return alike[0]
