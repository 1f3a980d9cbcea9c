"""This module reads Parquet files as tables, with the columns that the names of their folders give."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import takewhile
from urllib.parse import unquote
from uuid import UUID

import polars as pl

from bamstudio.errors import InputError, shortened
from bamstudio.events.readers.event_file import EventFile
from bamstudio.events.readers.tables.batches import LINE, PROBLEM, Batch, cell, is_typed, rows_in_a_batch, text_of
from bamstudio.events.readers.tables.rows import Header, Row, Table

_DATA = "data."
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
_UUID_BYTES = 16


def parquet_table(file: EventFile) -> Table:
    return Table("", partial(_header_row, file), partial(_batches, file), is_sheet=True, has_fixed_header=True)


def row_count(file: EventFile) -> int:
    with _scanned(file) as rows:
        return int(rows.select(pl.len()).collect().item())


def _header_row(file: EventFile) -> Iterator[Row]:
    with _scanned(file) as rows:
        yield 0, _names(_columns(pl.DataFrame(schema=rows.collect_schema()), file))


def _batches(file: EventFile, header: Header) -> Iterator[Batch]:
    with _scanned(file) as rows:
        line = file.part.first_line if file.part else 1
        wanted = rows.slice(file.part.start, file.part.end - file.part.start) if file.part else rows
        for frame in wanted.collect_batches(chunk_size=rows_in_a_batch(len(header.names))):
            cells = {LINE: pl.int_range(line, line + frame.height, eager=True)}
            for position, column in enumerate(_columns(frame, file)):
                cells[cell(position)] = _texts(column)
                if column.dtype.is_numeric() or column.dtype.is_nested():
                    cells[is_typed(position)] = column.is_not_null()
            line += frame.height
            yield Batch(header.names, pl.DataFrame(cells).with_columns(pl.lit(None, pl.String).alias(PROBLEM)))


def _columns(frame: pl.DataFrame, file: EventFile) -> list[pl.Series]:
    """Return a column for each field of a struct, and one for each folder above the file that is named `key=value`."""
    columns = [leaf for column in frame.get_columns() for leaf in _leaves(column)]
    for folder in takewhile(lambda folder: "=" in folder.name, file.path.absolute().parents):
        name, _, value = map(unquote, folder.name.partition("="))
        if name not in (column.name for column in columns):
            values = pl.repeat(None if value == _NO_VALUE else value, frame.height, dtype=pl.String, eager=True)
            columns.append(values.alias(name))
    return columns


def _leaves(column: pl.Series) -> Iterator[pl.Series]:
    if not isinstance(column.dtype, pl.Struct):
        yield column
        return
    for field in column.struct.unnest().get_columns():
        yield from _leaves(field.alias(f"{column.name}.{field.name}"))


def _names(columns: list[pl.Series]) -> list[str]:
    """Return the column names. The fields of `data` go by their own names, as in JSON."""
    names = [column.name for column in columns]
    return [name if name.removeprefix(_DATA) in names else name.removeprefix(_DATA) for name in names]


def _texts(column: pl.Series) -> pl.Series:
    column, type_ = column.alias("cells"), column.dtype
    if isinstance(type_, pl.Datetime):
        in_utc = column.dt.convert_time_zone("UTC") if type_.time_zone else column
        return in_utc.dt.to_string("%Y-%m-%dT%H:%M:%S%.6f" + ("Z" if type_.time_zone else "")).str.replace(
            r"\.0{6}", ""
        )
    if type_.is_float():
        # A whole number loses its fraction and its exponent, since it may be an id or a time in milliseconds.
        whole = column.cast(pl.Int64, strict=False)
        return whole.cast(pl.String).zip_with((whole == column).fill_null(False), column.fill_nan(None).cast(pl.String))
    if type_ == pl.Binary:
        return pl.Series([value and _text_of_bytes(value) for value in column.to_list()], dtype=pl.String, strict=False)
    if type_.is_nested() or type_ in (pl.Duration, pl.Time, pl.Object):
        return pl.Series(list(map(text_of, column.to_list())), dtype=pl.String)
    return column.cast(pl.String)


def _text_of_bytes(value: bytes) -> str:
    """Return bytes as text, which Impala and older programs do not mark as such, or as the UUID that they hold."""
    text = value.decode(errors="replace")
    is_text = text.isprintable() and "\ufffd" not in text
    return str(UUID(bytes=value)) if len(value) == _UUID_BYTES and not is_text else text


@contextmanager
def _scanned(file: EventFile) -> Iterator[pl.LazyFrame]:
    try:
        with file.open_bytes() as stream:
            yield pl.scan_parquet(stream)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, ValueError, OverflowError) as error:
        cause = shortened(" ".join(str(error).split()), 200).removesuffix(".")
        raise InputError(f"This is not a Parquet file that can be read: {cause}.", file.name) from error
