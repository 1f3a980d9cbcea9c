"""This module writes tables as CSV and xlsx. Users' text stays text: no cell can become a formula."""

import codecs
import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, time
from decimal import Decimal
from typing import IO, Any

from bamstudio.document.value import xml_safe
from bamstudio.errors import InputError, quoted
from bamstudio.expressions import lexical
from bamstudio.expressions.types import to_python

Rows = Iterable[Sequence[Any]]
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_NOT_IN_TITLES = re.compile(r"[\\/*?:\[\]]")
_MAX_ROWS, _MAX_CELL_LENGTH, _MAX_TITLE_LENGTH = 1_048_576, 32_767, 31
_LARGEST_EXACT = 10**15


def write_csv(rows: Rows, file: IO[bytes]) -> None:
    # Without the byte order mark, Excel takes the text for a local code page.
    csv.writer(codecs.getwriter("utf-8-sig")(file, "backslashreplace")).writerows(map(_csv_cell, row) for row in rows)


def write_workbook(sheets: Mapping[str, Rows], file: IO[bytes]) -> None:
    """Write an xlsx workbook with these sheets. The first row of each sheet is its header."""
    import openpyxl  # slow to import

    book = openpyxl.Workbook(write_only=True)
    try:
        _fill(book, sheets)
    finally:
        book.save(file)  # Also after an error, or the open sheets would report errors when they are dropped.


def require_room(row_count: int, title: str) -> None:
    """Raise `InputError` if a sheet cannot have this many rows."""
    if row_count > _MAX_ROWS:
        raise InputError(f"A sheet holds {_MAX_ROWS:,} rows, and {title} has more. Use CSV.")


def _fill(book: Any, sheets: Mapping[str, Rows]) -> None:
    from openpyxl.utils import get_column_letter

    for number, (title, rows) in enumerate(sheets.items(), 1):
        fitting = title if len(title) <= _MAX_TITLE_LENGTH else f"{title[: _MAX_TITLE_LENGTH - 5]}~{number}"
        sheet = book.create_sheet(_NOT_IN_TITLES.sub("_", fitting))
        sheet.freeze_panes = "A2"
        for count, row in enumerate(rows, 1):
            require_room(count, title)
            for position, name in enumerate(row if count == 1 else (), 1):
                sheet.column_dimensions[get_column_letter(position)].width = max(20, len(name) + 2)
            sheet.append([_sheet_cell(sheet, value) for value in row])


def _csv_cell(value: Any) -> str:
    is_risky = isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS)
    return f"'{value}" if is_risky else lexical.to_output(value)


def _sheet_cell(sheet: Any, value: Any) -> Any:
    from openpyxl.cell import WriteOnlyCell

    if isinstance(value, int | Decimal) and not -_LARGEST_EXACT < value < _LARGEST_EXACT:
        value = lexical.to_output(value)  # As a number, it would lose its last digits.
    if not isinstance(value, str):
        value = to_python(value)
        return value.replace(tzinfo=None) if isinstance(value, datetime | time) else value
    if len(value) > _MAX_CELL_LENGTH:
        raise InputError(f"A cell holds {_MAX_CELL_LENGTH:,} characters, and {quoted(value)} has more. Use CSV.")
    cell = WriteOnlyCell(sheet, xml_safe(value))
    cell.data_type = "s"
    return cell
