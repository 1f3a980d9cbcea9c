"""This module tells from some of a column's values what kind of times it holds."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import time

import polars as pl

from bamstudio.errors import InputError
from bamstudio.events.readers.options import ReadOptions, ignore_notice
from bamstudio.events.readers.spelling import Spelling
from bamstudio.events.readers.tables.column_times import TIME, read_times
from bamstudio.events.readers.times import TimeReader, time_of_day
from bamstudio.expressions.errors import EvaluationError

_VALUES_TRIED = 30
_MIDNIGHT = re.compile(r"[T ]0?0:00(:00(\.0+)?)?Z?$")
_CLOCK_AS_A_NUMBER = re.compile(r"([01]?\d|2[0-4])?([0-5]\d){1,2}|\d|0?[.,]\d+", re.ASCII)
_OTHER_CLOCKS = re.compile(r"(1899-12-3[01]|1900-01-01)[T ].*|(PT)?\d\d?[.Hh][0-5]\d[.Mm][0-5]\d[Ss]?", re.ASCII)


def are_moments(values: list[str], options: ReadOptions) -> bool:
    """Tell whether most of the values are dates, with or without a time of day."""
    return _mostly(values, quiet_reader(options).moment)


def are_days(values: list[str], options: ReadOptions) -> bool:
    """Tell whether most of the values are dates without a time of day."""
    reader, bare = quiet_reader(options), [_MIDNIGHT.sub("", value) for value in values[:_VALUES_TRIED]]
    return _mostly(bare, lambda value: ":" not in value and reader.as_written(value).time() == time())


def are_times_of_day(values: list[str], may_be_numbers: bool) -> bool:
    """Tell whether most of the values are times of day without a date."""
    if may_be_numbers and values and all(map(_CLOCK_AS_A_NUMBER.fullmatch, values)):
        return True
    return _mostly(values, lambda value: (may_be_numbers and _OTHER_CLOCKS.fullmatch(value)) or time_of_day(value))


def rough_times(texts: pl.Series, options: ReadOptions) -> pl.Series:
    """Return texts as microseconds since 1970, for comparing columns. All are null if the texts are ambiguous."""
    quiet = replace(options, notify=ignore_notice)
    reader = TimeReader(quiet, Spelling(quiet, times=lambda: texts.drop_nulls().unique()))
    with suppress(InputError):
        return read_times(texts, pl.int_range(texts.len(), eager=True), reader, None)[TIME]
    return pl.repeat(None, texts.len(), dtype=pl.Int64, eager=True)


def quiet_reader(options: ReadOptions) -> TimeReader:
    return TimeReader(replace(options, notify=ignore_notice))


def _mostly(values: list[str], test: Callable[[str], object]) -> bool:
    tried, good = values[:_VALUES_TRIED], 0
    for count, value in enumerate(tried, 1):
        with suppress(EvaluationError, ValueError):
            try:
                good += bool(test(value))
            except InputError:  # It is a time, though it could be read in two ways.
                good += 1
        if count == 5 and not good:
            break
    return 2 * good > len(tried)
