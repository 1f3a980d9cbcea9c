"""This module makes events from the rows of an event frame, and converts each distinct cell of a column only once."""

import json
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from itertools import repeat
from typing import Any, NamedTuple

import polars as pl

from bamstudio.errors import ErrorCode, InputError
from bamstudio.events.catalog import Catalog
from bamstudio.events.conversion import convert
from bamstudio.events.definitions import EventDefinition, loose_name
from bamstudio.events.event import Event
from bamstudio.events.readers.messages import put_field
from bamstudio.events.readers.optional import left_empty
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.tables.batches import ENVELOPE, IS_FAR, LINE, PROBLEM, cell, is_typed
from bamstudio.events.readers.tables.case_rows import as_typed
from bamstudio.events.readers.tables.cells import CellReader
from bamstudio.events.readers.tables.column_times import TIME, moments_of
from bamstudio.events.readers.tables.columns import Columns, FieldColumn
from bamstudio.events.readers.tables.loaded_table import LoadedTable
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.types import NUMBERS, Type

TYPE = "type"
"""This column of an event frame holds each event's type, spelled as the project defines it."""
_EXACT = "\0"
"""This is put before the text of a cell that the file held as a number or a list, to which no spelling applies."""
_MAX_CACHED = 20_000


class _Invalid(NamedTuple):
    """This stands for a cell that does not fit its field's type."""

    text: str


class EventBuilder:
    """An event builder knows which columns fill the fields of each type of event in one table."""

    def __init__(
        self, table: LoadedTable, columns: Columns, cells: CellReader, options: ReadOptions, catalog: Catalog
    ) -> None:
        self._table, self._columns, self._cells = table, columns, cells
        self._options, self._catalog = options, catalog
        self._fields: dict[str | None, list[FieldColumn]] = {}
        """This maps each type that has occurred to its columns. All undefined types share the entry for None."""
        self._values: dict[Type, dict[str | None, Any]] = {}
        self.is_quiet = False
        """While this is set, invalid values give no notices, because the rows will be read again."""
        alike: dict[str, list[EventDefinition]] = {}
        for name, definition in catalog.definitions.items():
            alike.setdefault(loose_name(name), []).append(definition)
        self._by_loose_name = {key: found[0] for key, found in alike.items() if len(found) == 1}

    @property
    def used_columns(self) -> set[str]:
        """Return the names of the frame's columns that fill a field of any type that has occurred so far."""
        positions = (position for fields in self._fields.values() for field in fields for position in field.positions)
        return {name for position in positions for name in (cell(position), is_typed(position))}

    def types_of(self, frame: pl.DataFrame) -> pl.Series:
        """Return the types of a frame's events."""
        if self._columns.type is None:
            return pl.repeat(self._type_name(str(self._columns.fixed_type)), frame.height, eager=True)
        written = frame.get_column(
            cell(self._columns.type), default=pl.repeat(None, frame.height, dtype=pl.String, eager=True)
        )
        names = {name: self._type_name(name) for name in written.drop_nulls().unique(maintain_order=True)}
        renamed = {name: defined for name, defined in names.items() if name != defined}
        return written.replace(renamed) if renamed else written

    def texts(self, frame: pl.DataFrame, *types: Type) -> Iterator[tuple[pl.Series, Type]]:
        """Yield the cells of an event frame that fill fields of these types, except for those that are exact."""
        for name, fields in self._fields.items():
            for field in (field for field in fields if field.type in types):
                for position in field.positions:
                    if cell(position) in frame:
                        is_exact = pl.col(is_typed(position)) if is_typed(position) in frame else pl.lit(False)
                        yield frame.filter(pl.col(TYPE) == name, ~is_exact.fill_null(False))[cell(position)], field.type

    def events(self, frame: pl.DataFrame) -> list[Event]:
        """Return the events of an event frame, in its order."""
        count, has_problems = frame.height, frame[PROBLEM].null_count() < frame.height
        if has_problems:
            frame = frame.with_columns(pl.when(pl.col(PROBLEM).is_null()).then(TYPE).alias(TYPE))
        is_of_one_type = self._columns.type is None and not has_problems
        types: Iterable[str | None] = (
            repeat(frame[TYPE][0], count) if count and is_of_one_type else frame[TYPE].to_list()
        )
        extras = [text and json.loads(text) for text in frame[ENVELOPE]] if ENVELOPE in frame else repeat(None)
        return list(
            map(
                Event,
                types,
                moments_of(frame[TIME]),
                self._data(frame, is_of_one_type),
                repeat(self._table.source.name),
                frame[LINE].to_list(),
                extras,
                repeat(None),
                frame[PROBLEM].to_list() if has_problems else repeat(None),
                repeat(self._options.local_zone),
                [ErrorCode.FAR_TIME if is_far else None for is_far in frame[IS_FAR]]
                if IS_FAR in frame
                else repeat(None),
            )
        )

    def _type_name(self, written: str) -> str:
        definition = self._catalog.find(written) or self._by_loose_name.get(loose_name(written))
        name = definition.name if definition else None
        if name not in self._fields:
            self._fields[name] = self._columns.field_columns(definition)
            if definition and (unfilled := self._columns.unfilled(definition)):
                reason = f"no column fills {', '.join(unfilled)} of {name}."
                self._options.note(reason, [self._table.source.name], code=ErrorCode.UNFILLED_FIELD)
        return name or written

    def _data(self, frame: pl.DataFrame, is_of_one_type: bool) -> list[dict[str, Any]]:
        if frame.height and is_of_one_type:
            name = frame[TYPE][0]
            return self._records(frame, self._fields[name if name in self._fields else None])
        data: list[dict[str, Any]] = [{} for _ in range(frame.height)]
        defined = pl.when(pl.col(TYPE).is_in(list(filter(None, self._fields)))).then(TYPE).alias("defined")
        readable = frame.with_row_index("index").drop_nulls(TYPE).with_columns(defined)
        for (name,), rows in readable.partition_by("defined", as_dict=True).items():
            for index, record in zip(rows["index"].to_list(), self._records(rows, self._fields[name]), strict=True):
                data[index] = record
        return data

    def _records(self, frame: pl.DataFrame, fields: list[FieldColumn]) -> list[dict[str, Any]]:
        flat = {field.path[0]: self._field_values(frame, field) for field in fields if len(field.path) == 1}
        # Filling copies of one dictionary, column by column, is twice as fast as making a dictionary of each row.
        records: list[dict[str, Any]] = list(map(dict.copy, repeat(dict.fromkeys(flat), frame.height)))
        for name, values in flat.items():
            for record, value in zip(records, values, strict=True):
                record[name] = value
        for field in (field for field in fields if len(field.path) > 1):
            for record, value in zip(records, self._field_values(frame, field), strict=True):
                put_field(record, field.path, value)
        return records

    def _field_values(self, frame: pl.DataFrame, field: FieldColumn) -> list[Any]:
        columns = [self._column_values(frame, position, field) for position in field.positions]
        if len(columns) == 1:
            return columns[0]
        return [[value for value in row if value is not None] or None for row in zip(*columns, strict=True)]

    def _column_values(self, frame: pl.DataFrame, position: int, field: FieldColumn) -> list[Any]:
        texts = frame[cell(position)]
        is_exact = frame.get_column(is_typed(position), default=None)
        if is_exact is not None and field.type not in NUMBERS:
            is_exact &= texts.str.starts_with("[")
        if is_exact is not None and is_exact.any():
            texts = (_EXACT + texts).zip_with(is_exact.fill_null(False), texts)
        elif field.type is Type.STRING:
            return _shared(as_typed(texts).to_list())
        known = self._known_values(texts, frame[LINE], field.type)
        values = list(map(known.__getitem__, texts.to_list()))
        if _Invalid in set(map(type, values)):
            return self._without_invalid(values, frame[LINE], field)
        return values

    def _known_values(self, texts: pl.Series, lines: pl.Series, type_: Type) -> dict[str | None, Any]:
        """Return a dictionary that has the value of each of these texts."""
        if len(self._values.get(type_, ())) not in range(1, _MAX_CACHED):
            self._values[type_] = {None: None}
        known, read = self._values[type_], self._cells.for_type(type_)
        for text in texts.unique(maintain_order=True).to_list():
            if text not in known:
                try:
                    known[text] = _value(text, type_, read)
                except InputError as error:
                    raise error.at(self._table.source.name, lines.filter(texts == text)[0]) from error
        return known

    def _without_invalid(self, values: list[Any], lines: pl.Series, field: FieldColumn) -> list[Any]:
        """Leave an invalid value out of an optional field. In any other it stays as text, and fails its event."""
        name, is_invalid = "/".join(field.path), pl.Series([type(value) is _Invalid for value in values])
        is_optional = name in self._options.optional_fields
        if is_optional and not self.is_quiet:
            self._table.note(lines.filter(is_invalid), left_empty(name, field.type))
        return [(None if is_optional else value.text) if type(value) is _Invalid else value for value in values]


def _shared(texts: list[str | None]) -> list[str | None]:
    """Return the texts with one object for all that are equal, since a simulation keeps every event."""
    return list(map(dict[str | None, str | None]().setdefault, texts, texts))


def _value(text: str, type_: Type, read: Callable[[str], Any]) -> Any:
    bare = text.removeprefix(_EXACT)
    try:
        if text.startswith(f"{_EXACT}["):
            items = json.loads(bare, parse_float=Decimal)
            is_nested = type_ is Type.STRING and any(isinstance(item, dict | list) for item in items)
            return bare if is_nested else [convert(type_, item) for item in items] or None
        return convert(type_, read(text) if bare == text else bare)
    except (EvaluationError, ValueError):
        return _Invalid(bare)
