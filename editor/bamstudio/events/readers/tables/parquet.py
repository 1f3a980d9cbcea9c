"""This module reads the rows of Parquet files."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from decimal import Decimal
from functools import partial
from typing import Any

from bamstudio.errors import InputError, shortened
from bamstudio.events.readers.event_file import EventFile, FileRange
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.tables.rows import Row, Table
from bamstudio.extras import how_to_get

_MAGIC = b"PAR1"
_ROWS_AT_A_TIME = 4_096
_DATA = "data."
_UUID = "extension<arrow.uuid>"


def is_parquet(file: EventFile) -> bool:
    beginning = file.beginning()
    return beginning.startswith(_MAGIC) and not beginning[len(_MAGIC) :][:1].isalnum() and file.suffix != ".csv"


def require_pyarrow() -> None:
    try:
        import pyarrow.parquet  # noqa: F401
    except ImportError as error:
        raise InputError(f"Parquet needs pyarrow. {how_to_get('spark')}") from error


@contextmanager
def parquet_table(file: EventFile, _options: ReadOptions) -> Iterator[list[Table]]:
    """Open a Parquet file as one table, whose row 0 holds the names of the columns."""
    part_rows = partial(_rows, file, file.part) if file.part else None
    yield [Table("", partial(_rows, file, None), is_sheet=True, part_rows=part_rows)]


def row_groups(file: EventFile) -> list[int]:
    """Return the number of rows in each row group of the file."""
    with _opened(file) as parquet:
        return [parquet.metadata.row_group(group).num_rows for group in range(parquet.num_row_groups)]


def _rows(file: EventFile, part: FileRange | None) -> Iterator[Row]:
    with _opened(file) as parquet:
        yield 0, _names(_flat(parquet.schema_arrow.empty_table()))
        number, groups = (part.first_line, range(part.start, part.end)) if part else (1, range(parquet.num_row_groups))
        for group in groups:
            for batch in parquet.iter_batches(_ROWS_AT_A_TIME, [group], use_threads=False):
                yield from enumerate(zip(*map(_cells, _flat(batch).columns), strict=True), number)
                number += batch.num_rows


def _flat(batch: Any) -> Any:
    """Flatten a batch, so that each field of a struct becomes a column."""
    import pyarrow

    table = pyarrow.table(batch)
    while any(pyarrow.types.is_struct(field.type) for field in table.schema):
        table = table.flatten()
    return table


def _names(table: Any) -> list[str]:
    """Return the column names. The fields of `data` go by their own names, as in JSON."""
    names = table.column_names
    return [name if name.removeprefix(_DATA) in names else name.removeprefix(_DATA) for name in names]


def _cells(column: Any) -> list[Any]:
    import pyarrow

    if pyarrow.types.is_floating(column.type):
        # As text, a number has the fewest digits that its own precision needs.
        return list(map(_number, column.cast(pyarrow.string()).to_pylist()))
    if str(column.type) == _UUID:
        return [str(value or "") for value in column.to_pylist()]
    return ["" if value is None else value for value in _as_python_holds(column).to_pylist()]


def _number(text: str | None) -> Decimal | str:
    """Turn a float's text into a decimal. A large one loses its exponent, since it may be a time in milliseconds."""
    if text is None or math.isnan(float(text)):
        return ""
    return Decimal(f"{Decimal(text):f}" if "e+" in text else text)


def _as_python_holds(column: Any) -> Any:
    import pyarrow

    types, type_ = pyarrow.types, column.type
    if types.is_timestamp(type_):
        return column.cast(pyarrow.timestamp("us", type_.tz and "UTC"), safe=False)
    if types.is_duration(type_):
        return column.cast(pyarrow.duration("us"), safe=False)
    if types.is_time64(type_):
        return column.cast(pyarrow.time64("us"), safe=False)
    if types.is_binary(type_):
        with suppress(pyarrow.ArrowInvalid):  # Impala and older programs do not mark text as such.
            return column.cast(pyarrow.string())
    return column


@contextmanager
def _opened(file: EventFile) -> Iterator[Any]:
    require_pyarrow()
    import pyarrow.parquet

    try:
        with file.open_bytes() as stream:
            yield pyarrow.parquet.ParquetFile(stream, coerce_int96_timestamp_unit="us")
    except (pyarrow.ArrowException, ValueError, OverflowError) as error:
        cause = shortened(" ".join(str(error).split()), 200).removesuffix(".")
        raise InputError(f"This is not a Parquet file that can be read: {cause}.", file.name) from error
