"""This module reads the rows of xlsx files."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape
from openpyxl.utils.exceptions import InvalidFileException

from bamstudio import limits
from bamstudio.errors import InputError, quoted
from bamstudio.events.readers.event_file import EventFile
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.tables.rows import Row, Table

_READ_ERRORS = (zipfile.BadZipFile, InvalidFileException, LookupError, ValueError, TypeError, SyntaxError, RuntimeError)
_UNCALCULATED = re.compile(rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f>[^<]*</f>(?:<v ?/>|<v></v>|</c>)')
_STRICT = b"http://purl.oclc.org/ooxml/spreadsheetml/main"
_END_OF_ITEM = re.compile(rb"</(?:\w+:)?(?:row|si|r)>")
_ZERO_PADDED = re.compile("00+")


class PaddedNumber(int):
    """A padded number is an integer that its cell shows with leading zeros, as with a code such as 007."""

    text: str


@contextmanager
def sheets(file: EventFile, options: ReadOptions) -> Iterator[list[Table]]:
    """Open a workbook as tables: the sheet that the options name, or else every visible one."""
    wanted = options.sheet
    with file.open_bytes() as stream:
        with _workbook_errors(file):
            if sum(member.file_size for member in zipfile.ZipFile(stream).infolist()) > limits.WORKBOOK_BYTES:
                message = (
                    f"Unpacked, this workbook is over the limit of {limits.WORKBOOK_BYTES // limits.MEGABYTE:,} MB."
                )
                raise InputError(f"{message} Save it as CSV, which has no limit.", file.name)
            _check_parts(zipfile.ZipFile(stream), file)
            if cell := _first_uncalculated(zipfile.ZipFile(stream)):
                advice = "Open and save the file in a spreadsheet program."
                options.note(f"the formula in {cell} was never calculated, and reads as empty. {advice}", [file.name])
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
        chosen = [
            sheet
            for sheet in book.worksheets
            if (sheet.title.casefold() == wanted.casefold() if wanted else sheet.sheet_state == "visible")
        ]
        if not (chosen or wanted):
            raise InputError("This workbook has no visible sheet.", file.name)
        if not chosen:
            raise InputError(f"There is no sheet {quoted(wanted)}, only {', '.join(book.sheetnames)}.", file.name)
        yield [Table(sheet.title, partial(_rows, file, sheet), customary_mark=None, is_sheet=True) for sheet in chosen]


def _check_parts(archive: zipfile.ZipFile, file: EventFile) -> None:
    """Refuse a workbook in the Strict format, or with a row or a text that is too large to be held."""
    for member in archive.infolist():
        with archive.open(member) as part:
            if member.filename.endswith("workbook.xml") and _STRICT in part.read(limits.MEGABYTE):
                advice = "Save it as an Excel Workbook (.xlsx) or as CSV."
                raise InputError(f"This is a Strict Open XML Spreadsheet, which cannot be read. {advice}", file.name)
            if member.file_size <= limits.WORKBOOK_ROW_BYTES or not member.filename.endswith(".xml"):
                continue
            unbroken = 0
            while block := part.read(limits.MEGABYTE):
                unbroken = 0 if _END_OF_ITEM.search(block) else unbroken + len(block)
                if unbroken > limits.WORKBOOK_ROW_BYTES:
                    size = limits.WORKBOOK_ROW_BYTES // limits.MEGABYTE
                    raise InputError(f"A row or a cell of this workbook is over the limit of {size} MB.", file.name)


def _first_uncalculated(archive: zipfile.ZipFile) -> str | None:
    """Return the address of the first formula that has no stored value, or None.

    A library that leaves the values out does so from the start of a sheet, so only the start is searched.
    """
    for name in archive.namelist():
        if "worksheets/" in name:
            with archive.open(name) as sheet:
                if found := _UNCALCULATED.search(sheet.read(limits.MEGABYTE)):
                    return found[1].decode()
    return None


def _rows(file: EventFile, sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # Many programs state a sheet's size wrongly, and rows past it would be dropped.
    rows = enumerate(sheet.iter_rows(), 1)
    while True:
        with _workbook_errors(file):
            number, cells = next(rows, (0, ()))
        if not number:
            return
        values = list(map(_value, cells))
        if any(value != "" for value in values):
            yield number, values


def _value(cell: Any) -> Any:
    value = cell.value
    if type(value) is int and _ZERO_PADDED.fullmatch(cell.number_format):
        padded = PaddedNumber(value)
        padded.text = str(value).zfill(len(cell.number_format))
        return padded
    if isinstance(value, str):
        return str(unescape(value)).replace("\r\n", "\n").replace("\r", "\n").strip()
    return "" if value is None else value


@contextmanager
def _workbook_errors(file: EventFile) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # openpyxl warns about styles and the like.
            yield
    except _READ_ERRORS as error:
        raise InputError(f"This is not an xlsx workbook that can be read: {error}.", file.name) from error
