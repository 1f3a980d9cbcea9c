"""This module works out which columns of a table give the event's type, its time and each field."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from bamstudio.errors import ErrorCode, InputError, quoted, suggestion
from bamstudio.events.definitions import EventDefinition, loose_name
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.tables.header import Header
from bamstudio.expressions.types import Type


class FieldColumn(NamedTuple):
    """A field column pairs a column's position with the path and type of the event field that it fills."""

    column: int
    path: tuple[str, ...]
    type: Type


class Columns:
    """This class matches the columns of a header to the event's type, its time and its fields."""

    def __init__(self, header: Header, file: str, options: ReadOptions) -> None:
        self._header = header
        self._file = file
        self._options = options
        self._positions: dict[str, list[int]] = defaultdict(list)
        for position, name in enumerate(header.names):
            self._positions[loose_name(name)].append(position)
        self._mapped = {
            field: self._required(name, ErrorCode.NO_MAPPED_COLUMN)
            for name, field in options.fields_by_column.items()
            if field not in options.optional_fields or self._find(name) is not None
        }
        self.type = None if header.type else self._required(options.type_column or "type", ErrorCode.NO_TYPE_COLUMN)
        self.time = (
            self._required(options.time_column, ErrorCode.NO_TIME_COLUMN) if options.time_column else self._find("time")
        )
        self.date = self._required(options.date_column, None) if options.date_column else self._find("date")
        """This is the position of the column that gives the day when the time column holds only times of day."""

    def field_columns(self, definition: EventDefinition | None) -> list[FieldColumn]:
        """Return the columns that fill fields of this event type. Columns that it does not declare are read as text."""
        declared = dict(definition.leaves()) if definition else {}
        found = {path: self._column_for(path, definition) for path in declared}
        field_columns = [
            FieldColumn(column, path, declared[path].type) for path, column in found.items() if column is not None
        ]
        taken = {field_column.column for field_column in field_columns}
        others = [other for other in self._others() if other.path not in declared and other.column not in taken]
        return others + field_columns

    def unfilled(self, definition: EventDefinition) -> list[str]:
        """Return the paths of the fields that have neither a column nor a default."""
        leaves = definition.leaves()
        return [
            "/".join(path)
            for path, leaf in leaves
            if leaf.default is None and self._column_for(path, definition) is None
        ]

    def _column_for(self, path: tuple[str, ...], definition: EventDefinition | None) -> int | None:
        spellings = "/".join(path), ".".join(path)
        for field, mapped in self._mapped.items():
            if loose_name(field) in map(loose_name, spellings):
                return mapped
        column = next((column for column in map(self._find, spellings) if column is not None), None)
        is_of_another = (
            column is not None
            and definition
            and self._header.names[column] in definition.fields.keys() - {spellings[0]}
        )
        return None if is_of_another else column

    def _others(self) -> Iterator[FieldColumn]:
        """Yield the named columns as text fields. An undeclared one may fill a part, a property or the envelope."""
        named = {name: position for position, name in enumerate(self._header.names) if name} | self._mapped
        for name, position in named.items():
            if position not in (self.type, self.time) or name in self._mapped:
                yield FieldColumn(position, tuple(name.split("/")), Type.STRING)

    def _find(self, name: str) -> int | None:
        alike = self._positions.get(loose_name(name), [])
        positions = [position for position in alike if self._header.names[position] == name] or alike
        if len(positions) > 1:
            numbers = " and ".join(str(position + 1) for position in positions)
            raise self._error(f"Columns {numbers} are both named {quoted(name)}. Rename one.")
        return positions[0] if positions else None

    def _required(self, name: str, code: ErrorCode | None) -> int:
        position = self._find(name)
        if position is None:
            names = self._header.names
            advice = suggestion(name, names)
            raise self._error(
                f"There is no column {quoted(name)} among {quoted(', '.join(names), 300)}.{advice}",
                None if advice else code,
            )
        return position

    def _error(self, message: str, code: ErrorCode | None = None) -> InputError:
        return InputError(message, self._file, self._header.line or None, code=code)
