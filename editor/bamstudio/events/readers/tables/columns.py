"""This module works out which columns of a table have which role, and which fill each field of an event."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from bamstudio.errors import ErrorCode, InputError, quoted, suggestion
from bamstudio.events.definitions import EventDefinition, loose_name
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.tables.rows import Header
from bamstudio.expressions.types import Type

STEP_NAME, STEP_TIME = "Step name", "Step time"
"""These two columns are added to a table that has step columns."""
TRANSITION = "Transition"
"""This column is added to a table that has a start column. It holds `STARTED` or `COMPLETED`."""
STARTED, COMPLETED = "start", "complete"
OF_CASE = "case:"
"""XES, and tables made from it, put this before the name of a case's attribute."""
OF_OBJECTS = "ocel:type:"
"""In an object-centric log, a column with this prefix lists the objects of one type."""
_STANDARD_NAMES = {
    "case": ("case:concept:name",),
    "activity": ("concept:name", "ocel:activity"),
    "time": ("time:timestamp", "ocel:timestamp"),
    "lifecycle": ("lifecycle:transition",),
}


class FieldColumn(NamedTuple):
    """A field column gives the path and type of an event field, and the positions of the columns that fill it."""

    positions: tuple[int, ...]
    """There are several if the header repeats a name. The field then has several values."""
    path: tuple[str, ...]
    type: Type


def column_key(name: str) -> str:
    """Return a column's name in the form in which names are compared."""
    return loose_name(name).replace(".", "/")


def added_columns(options: ReadOptions) -> list[str]:
    """Return the names of the columns that a table gains when a row gives several events."""
    return [STEP_NAME, STEP_TIME] if options.step_columns else [TRANSITION] if options.start_column else []


def stand_ins(header: Header, options: ReadOptions) -> dict[str, str]:
    """Map the keys of the columns that the options name to those that XES and OCEL have for the same roles.

    A step column that no record of a sparse table has is mapped to an empty name.
    """
    keys, found = set(map(column_key, header.names)), {}
    for role, column in options.columns_by_role.items():
        standard = (*_STANDARD_NAMES[role], *([OF_OBJECTS + column] if role == "case" else ()))
        names = [header.table.roles.get(role, ""), *standard]
        if name := next((name for name in names if name and column_key(name) in keys), None):
            found[column_key(column)] = name
    if header.table.is_sparse and not keys.isdisjoint(steps := set(map(column_key, options.step_columns))):
        found |= dict.fromkeys(steps, "")
    return {key: name for key, name in found.items() if key not in keys}


class Columns:
    """This class matches the columns of a header to their roles and to the fields of events."""

    def __init__(self, header: Header, file: str, options: ReadOptions) -> None:
        self._header, self._file, self._options = header, file, options
        self.names = [*header.names, *added_columns(options)]
        self._positions = self._positions_by_key()
        roles = header.table.roles
        self.steps = {name: self._required(name) for name in options.step_columns if not self._is_absent(name)}
        self._mapped = {
            field: self._all_named(name) or [self._required(name, ErrorCode.NO_MAPPED_COLUMN)]
            for name, field in options.fields_by_column.items()
            if field not in options.optional_fields or self._all_named(name)
        }
        self.fixed_type = options.type or header.type
        type_column = options.type_column or roles.get("activity", "type")
        self.type = None if self.fixed_type else self._required(type_column, ErrorCode.NO_TYPE_COLUMN)
        time_column = options.time_column or (STEP_TIME if options.step_columns else None)
        self.time = self._optional(time_column, ErrorCode.NO_TIME_COLUMN, otherwise=roles.get("time", "time"))
        self.date = self._optional(options.date_column, otherwise="" if self.steps else "date")
        """This is the position of the column that gives the day when the time column holds only times of day."""
        self.start, self.start_date = self._optional(options.start_column), self._optional(options.start_date_column)
        self.case, self.activity = self._optional(options.case_column), self._optional(options.activity_column)
        self.lifecycle = self._optional(options.lifecycle_column)

    def field_columns(self, definition: EventDefinition | None) -> list[FieldColumn]:
        """Return the columns that fill fields of this event type. Columns that it does not declare are read as text."""
        declared = dict(definition.leaves()) if definition else {}
        filled = []
        for path, leaf in declared.items():
            if positions := self._columns_for(path, definition):
                if not (leaf.repeats or "/".join(path) in self._options.optional_fields):
                    self._only(positions, "/".join(path))
                filled.append(FieldColumn(tuple(positions), path, leaf.type))
        taken = {field_column.positions for field_column in filled}
        return [
            other for other in self._others() if other.path not in declared and other.positions not in taken
        ] + filled

    def unfilled(self, definition: EventDefinition) -> list[str]:
        """Return the paths of the fields that have neither a column nor a default."""
        leaves = definition.leaves()
        return [
            "/".join(path) for path, leaf in leaves if leaf.default is None and not self._columns_for(path, definition)
        ]

    def _positions_by_key(self) -> dict[str, list[int]]:
        names = self._header.names
        positions = defaultdict(list)
        for position, name in enumerate(names):
            positions[column_key(name)].append(position)
        for position, name in enumerate(names):
            if name.startswith(OF_CASE):
                positions.setdefault(column_key(name.removeprefix(OF_CASE)), [position])
        for key, name in stand_ins(self._header, self._options).items():
            positions[key] = positions[column_key(name)] if name else []
        added = enumerate(self.names[len(names) :], len(names))
        return dict(positions) | {column_key(name): [position] for position, name in added}

    def _columns_for(self, path: tuple[str, ...], definition: EventDefinition | None) -> list[int]:
        name = "/".join(path)
        for field, mapped in self._mapped.items():
            if column_key(field) == column_key(name):
                return mapped
        positions = self._all_named(name)
        is_of_another = positions and definition and self.names[positions[0]] in definition.fields.keys() - {name}
        return [] if is_of_another else positions

    def _others(self) -> Iterator[FieldColumn]:
        """Yield the named columns as text fields. An undeclared one may fill a part, a property or the envelope."""
        named: dict[str, list[int]] = defaultdict(list)
        for position, name in enumerate(self.names if self.case is None else ()):
            if name and (position not in (self.type, self.time) or self._header.table.roles):
                named[name].append(position)
        for name, positions in (named | self._mapped).items():
            yield FieldColumn(tuple(positions), tuple(name.split("/")), Type.STRING)

    def _all_named(self, name: str) -> list[int]:
        alike = self._positions.get(column_key(name), [])
        return [position for position in alike if self.names[position] == name] or alike

    def _is_absent(self, name: str) -> bool:
        return self._positions.get(column_key(name)) == []

    def _only(self, positions: list[int], name: str) -> int:
        if len(positions) > 1:
            numbers = " and ".join(str(position + 1) for position in positions)
            raise self._error(f"Columns {numbers} are both named {quoted(name)}. Rename one.")
        return positions[0]

    def _optional(self, name: str | None, code: ErrorCode | None = None, otherwise: str = "") -> int | None:
        if name:
            return self._required(name, code)
        return self._required(otherwise) if otherwise and self._all_named(otherwise) else None

    def _required(self, name: str, code: ErrorCode | None = None) -> int:
        if positions := self._all_named(name):
            return self._only(positions, name)
        names = self._header.names
        advice = suggestion(name, names)
        message = f"There is no column {quoted(name)} among {quoted(', '.join(names), 300)}.{advice}"
        raise self._error(message, None if advice else code)

    def _error(self, message: str, code: ErrorCode | None = None) -> InputError:
        return InputError(message, self._file, self._header.line or None, code=code)
