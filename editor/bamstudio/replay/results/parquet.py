"""This module writes the records of a run as Parquet, with a typed table for each context."""

import decimal
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from bamstudio.analysis.instance_columns import InstanceColumns
from bamstudio.document.files import make_folder, replacing
from bamstudio.errors import InputError, quoted
from bamstudio.events.writers.json_text import json_text
from bamstudio.expressions import lexical
from bamstudio.expressions.types import Type, to_python
from bamstudio.extras import how_to_get
from bamstudio.model import kinds
from bamstudio.model.elements import Element
from bamstudio.project.loading import Project

_ROWS_IN_A_GROUP = 20_000
_DIGITS, _PLACES = 38, 18
"""These are the precision and the scale of decimals. Spark reads none with more digits."""
_ROUNDING = decimal.Context(prec=_DIGITS)
_SMALLEST = decimal.Decimal(1).scaleb(-_PLACES)
_Columns = list[tuple[str, Type]]
_LISTS: dict[str, _Columns] = {
    "outbound": [("type", Type.STRING), ("time", Type.DATE_TIME), ("data", Type.STRING)],
    "failed": [("time", Type.DATE_TIME), ("source", Type.STRING), ("reason", Type.STRING)],
}


def require_pyarrow() -> None:
    try:
        import pyarrow.parquet  # noqa: F401
    except ImportError as error:
        raise InputError(f"Writing Parquet needs pyarrow. {how_to_get('spark')}") from error


def write_parquet(
    project: Project, folder: Path, file_name: str, records: Iterable[dict[str, Any]], writes_empty: bool
) -> None:
    """Write one part of a list of results. The folder's name says which list the records belong to."""
    with ExitStack() as files:
        if folder.name in _LISTS:
            table = _Table(folder / file_name, _LISTS[folder.name], files)
            tables = [table]
            for record in records:
                row = (record[name] for name, _ in _LISTS[folder.name])
                table.add([json_text(value) if isinstance(value, dict) else value for value in row])
        else:
            contexts = {context.id: context for context in project.model.of_kind(kinds.CONTEXT)}
            by_id = {
                name: _Table(folder / name / file_name, _columns(context), files) for name, context in contexts.items()
            }
            tables = list(by_id.values())
            for record in records:
                outer_key = record["key"][: -len(contexts[record["context"]].keys)]
                by_id[record["context"]].add([record["state"], *outer_key, *record["values"].values()])
        for table in tables:
            table.flush(writes_empty)


def _columns(context: Element) -> _Columns:
    members = InstanceColumns(context).stored
    names = ["state", *(member.column_name.casefold() for member in members)]

    def title(member: Element) -> str:
        assert member.context
        is_shared = names.count(member.column_name.casefold()) > 1
        return f"{member.context.id}/{member.id}" if is_shared else member.column_name

    return [("state", Type.STRING)] + [(title(member), member.value_type) for member in members if member.value_type]


class _Table:
    """A table buffers rows, and writes them to one Parquet file a row group at a time."""

    def __init__(self, path: Path, columns: _Columns, files: ExitStack) -> None:
        self._path, self._columns, self._files = path, columns, files
        self._rows: list[list[Any]] = []
        self._writer: Any = None

    def add(self, row: list[Any]) -> None:
        self._rows.append(row)
        if len(self._rows) == _ROWS_IN_A_GROUP:
            self.flush()

    def flush(self, even_if_empty: bool = False) -> None:
        import pyarrow.parquet

        if not (self._rows or (even_if_empty and self._writer is None)):
            return
        table = pyarrow.table({name: self._array(at) for at, (name, _) in enumerate(self._columns)})
        if self._writer is None:
            make_folder(self._path.parent)
            file = self._files.enter_context(replacing(self._path))
            self._writer = self._files.enter_context(pyarrow.parquet.ParquetWriter(file, table.schema))
        self._writer.write_table(table)
        self._rows.clear()

    def _array(self, at: int) -> Any:
        import pyarrow

        name, type_ = self._columns[at]
        arrow_type = {
            Type.BOOLEAN: pyarrow.bool_(),
            Type.INTEGER: pyarrow.int64(),
            Type.DECIMAL: pyarrow.decimal128(_DIGITS, _PLACES),
            Type.DURATION: pyarrow.duration("us"),
            Type.DATE: pyarrow.date32(),
            Type.DATE_TIME: pyarrow.timestamp("us", "UTC"),
        }.get(type_, pyarrow.string())
        try:
            return pyarrow.array([None if row[at] is None else _cell(row[at], type_) for row in self._rows], arrow_type)
        except (ArithmeticError, ValueError) as error:
            message = f"A value of {quoted(name)} does not fit Parquet's {arrow_type}. JSON Lines can hold it."
            raise InputError(message, self._path) from error


def _cell(value: Any, type_: Type) -> Any:
    if type_ is Type.DECIMAL:
        return _ROUNDING.quantize(value, _SMALLEST)
    return lexical.to_output(value) if type_ is Type.TIME else to_python(value)
