"""This module reads the JSON that pandas writes by default, with an object for each column, and its other layouts."""

import re
import sys
from collections import defaultdict
from collections.abc import Generator, Iterator
from typing import Any

from bamstudio import limits
from bamstudio.errors import InputError
from bamstudio.events.readers.event_file import EventFile
from bamstudio.events.readers.json_values import TOO_DEEP, JsonScanner, is_too_deep
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.tables.records import Record, flattened, record_table
from bamstudio.events.readers.tables.rows import Table

_NAME = r'"(?:[^"\\]|\\.)*"'
_BY_ROW = re.compile(r'\{\s*"\d+"\s*:\s*\{\s*"\D')
_BY_COLUMN = re.compile(rf'\{{\s*{_NAME}\s*:\s*\{{\s*"\d+"\s*:\s*(?:{_NAME}|[^,{{[]+),\s*"\d+"\s*:')
_SPLIT = re.compile(r'\{\s*"columns"\s*:\s*\[\s*"[^]]*\]\s*,\s*"(?:index|data)"\s*:\s*\[')
_TOO_LARGE = (
    f"JSON that is arranged by columns may have at most {limits.JSON_COLUMN_CELLS:,} cells. "
    "Save it with orient='records', or as CSV or Parquet."
)


def is_data_frame(file: EventFile, beginning: str) -> bool:
    return file.suffix == ".json" and any(layout.match(beginning) for layout in (_BY_ROW, _BY_COLUMN, _SPLIT))


def data_frame_table(file: EventFile, options: ReadOptions) -> Table:
    def records() -> Generator[Record, None, None]:
        with file.open_text(options.encoding) as text:
            beginning = text.read(limits.EVENT_BYTES).lstrip()
        with file.open_text(options.encoding) as text:
            scanner = JsonScanner(text)
            if _SPLIT.match(beginning):
                rows = _split_rows(scanner)
            elif _BY_ROW.match(beginning):
                rows = (scanner.value() for _ in scanner.members())
            else:
                rows = _rows_of_columns(scanner, file)
            # All rows stand on one line, so their numbers serve as their places.
            for number, row in enumerate(rows, 1):
                is_deep = is_too_deep(row)
                yield Record(
                    number, TOO_DEEP if is_deep else flattened(row) if isinstance(row, dict) else "this is no row"
                )

    return record_table(records)


def _split_rows(scanner: JsonScanner) -> Iterator[Any]:
    names: list[str] = []
    for member in scanner.members():
        if member == "columns":
            names = [str(scanner.value()) for _ in scanner.items()]
        elif member == "data":
            rows = (scanner.value() for _ in scanner.items())
            yield from (dict(zip(names, row, strict=False)) if isinstance(row, list) else None for row in rows)
        else:
            scanner.skip()


def _rows_of_columns(scanner: JsonScanner, file: EventFile) -> Iterator[dict[str, Any]]:
    rows: dict[str, dict[str, Any]] = defaultdict(dict)
    cells = 0
    for column in scanner.members():
        for label in scanner.members():
            if (cells := cells + 1) > limits.JSON_COLUMN_CELLS:
                raise InputError(_TOO_LARGE, file.name)
            value = scanner.value()
            rows[label][column] = sys.intern(value) if isinstance(value, str) else value
    yield from rows.values()
