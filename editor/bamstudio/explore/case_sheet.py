"""This module gives the listed cases as rows that a spreadsheet understands, and says which cases they are."""

from collections.abc import Iterator
from datetime import datetime, time, timedelta, tzinfo
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from bamstudio.errors import counted, quoted
from bamstudio.explore.case_list import Listing, listed_columns, title_of, values_of
from bamstudio.explore.columns import Column
from bamstudio.expressions.local_times import localized, time_with_zone
from bamstudio.expressions.types import Date, Type

if TYPE_CHECKING:
    import polars as pl

    from bamstudio.explore.case_log import CaseLog

STATE_HEADER, DURATION_HEADER = "State", "Duration (hours)"
_DIGITS = 7
"""With this many decimals, hours keep their milliseconds."""
_HOUR = timedelta(hours=1)
_FIRST_YEAR = 1900
"""Spreadsheets have no earlier dates."""


def spreadsheet_rows(log: "CaseLog", cases: "pl.Series", as_text: bool) -> Iterator[list[Any]]:
    """Yield the header and a row for each case. Durations are numbers of hours, and times are in the model's zone.

    With `as_text`, times are written out in the form that spreadsheets recognise in CSV, in whole seconds.
    """
    wanted, zone = listed_columns(log.context.element, is_for_export=True), log.context.element.model_zone
    headers = [_header(column, log) for column in wanted]
    yield [
        f"{header} [{column.name}]" if column.element and headers.count(header) > 1 else header
        for header, column in zip(headers, wanted, strict=True)
    ]
    for values in values_of(log, cases, wanted):
        yield [_cell(value, zone, as_text) for value in values]


def description(log: "CaseLog", listing: Listing) -> Iterator[str]:
    """Yield the lines that say which cases are listed."""
    context = log.context.element
    count = f"{len(listing.cases(log)):,} of {counted(len(log.instances), 'case')}"
    yield f"{count} of {context.name}, as of {time_with_zone(log.now, context.model_zone)}."
    yield from (f"Filter: {condition.in_words(context)}" for condition in log.conditions)
    if listing.search:
        yield f"Search: {quoted(listing.search)}"


def _header(column: Column, log: "CaseLog") -> str:
    if column.type is Type.DURATION:
        return f"{title_of(column)} ({'working hours' if column.element in log.context.working_times else 'hours'})"
    if column.type is Type.DATE_TIME:
        return f"{title_of(column)} ({log.context.element.model_zone})"
    return title_of(column)


def _cell(value: Any, zone: tzinfo, as_text: bool) -> Any:
    if isinstance(value, timedelta):
        return Decimal(f"{value / _HOUR:.{_DIGITS}f}".rstrip("0"))
    if isinstance(value, Date):
        return value.date().isoformat() if as_text or value.year < _FIRST_YEAR else value
    if isinstance(value, datetime):
        local = localized(value, zone).replace(tzinfo=None)
        return local.isoformat(" ", "seconds") if as_text or local.year < _FIRST_YEAR else local
    return value.replace(tzinfo=None).isoformat("seconds") if as_text and isinstance(value, time) else value
