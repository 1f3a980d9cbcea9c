"""This module presents records of named values, as JSON, XES and XML give them, as a table."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from bamstudio import limits
from bamstudio.events.readers.event_file import BrokenFileError
from bamstudio.events.readers.tables.rows import Header, Row, Table
from bamstudio.events.writers.json_text import json_text

if TYPE_CHECKING:
    from collections.abc import Generator

    from bamstudio.events.readers.tables.batches import Batch

_RECORDS_FOR_A_HEADER = 1_000
_RECORDS_IN_A_BATCH = 10_000
_TOO_MANY_FIELDS = f"the record would bring the log over the limit of {limits.RECORD_FIELDS:,} different fields"


class Record(NamedTuple):
    """A record is one entry of a log with its line. In place of its values, it may have the reason why it is broken."""

    line: int
    values: Mapping[str, Any] | str
    envelope: dict[str, Any] | None = None


Records = Callable[[], "Generator[Record, None, None]"]


def record_table(records: Records, roles: Mapping[str, str] | None = None) -> Table:
    """Return the table that has a column for each name in the records."""
    rows, batches = partial(_header_row, records), partial(_batches, records)
    return Table("", rows, batches, is_sheet=True, has_fixed_header=True, roles=roles or {}, is_sparse=True)


def flattened(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Return nested values under names such as `issue.number`."""
    flat = {}
    for name, value in values.items():
        if isinstance(value, dict):
            flat.update(flattened(value, f"{prefix}{name}."))
        else:
            flat[f"{prefix}{name}" if name else prefix.removesuffix(".")] = value
    return flat


def _header_row(records: Records) -> Iterator[Row]:
    names: dict[str, Any] = {}
    problem: Row | None = None
    try:
        with closing(records()) as reader:
            for line, values, _ in islice(reader, _RECORDS_FOR_A_HEADER):
                if isinstance(values, str):
                    problem = problem or (line, values)
                elif len(names.keys() | values.keys()) <= limits.RECORD_FIELDS:
                    names.update(values)
    except BrokenFileError as error:
        problem = problem or (error.line, str(error))
    yield problem if problem and not names else (0, list(names))


def _batches(records: Records, header: Header) -> Iterator["Batch"]:
    import polars as pl

    from bamstudio.events.readers.tables.batches import ENVELOPE, Batch, frame_of, rows_in_a_batch

    names, reader = dict.fromkeys(header.names), records()
    broken: BrokenFileError | None = None
    while not broken:
        some: list[Record] = []
        try:
            some += islice(reader, min(_RECORDS_IN_A_BATCH, rows_in_a_batch(len(names))))
        except BrokenFileError as error:
            broken = error
        if not some:
            break
        rows = [(line, _cells(values, names)) for line, values, _ in some]
        frame = frame_of(rows, len(names))
        if any(record.envelope for record in some):
            envelopes = [json_text(record.envelope) if record.envelope else None for record in some]
            frame = frame.with_columns(pl.Series(ENVELOPE, envelopes, pl.String))
        yield Batch(list(names), frame)
    if broken:
        raise broken


def _cells(values: Mapping[str, Any] | str, names: dict[str, None]) -> list[Any] | str:
    """Return a record's values in the order of the names, to which its new ones are added."""
    if isinstance(values, str):
        return values
    if not values.keys() <= names.keys():
        if len(values.keys() | names.keys()) > limits.RECORD_FIELDS:
            return _TOO_MANY_FIELDS
        names.update(dict.fromkeys(values))
    return list(map(values.get, names))
