"""This module tells from some of a column's values what kind of times it holds."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import time

from bamstudio.errors import InputError
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.times import TimeReader, time_of_day
from bamstudio.expressions.errors import EvaluationError

_VALUES_TRIED = 30
_MIDNIGHT_IN_A_SHEET = "T00:00:00"


def are_moments(values: list[str], options: ReadOptions) -> bool:
    """Tell whether most of the values are dates, with or without a time of day."""
    return _mostly(values, _reader(options).moment)


def are_days(values: list[str], options: ReadOptions) -> bool:
    """Tell whether most of the values are dates without a time of day."""
    reader = _reader(options)
    bare = [value.removesuffix(_MIDNIGHT_IN_A_SHEET) for value in values[:_VALUES_TRIED]]
    return _mostly(bare, lambda value: ":" not in value and reader.moment(value).time() == time())


def are_times_of_day(values: list[str]) -> bool:
    """Tell whether most of the values are times of day without a date."""
    return _mostly(values, time_of_day)


def _reader(options: ReadOptions) -> TimeReader:
    return TimeReader(replace(options, notify=ReadOptions.notify))


def _mostly(values: list[str], test: Callable[[str], object]) -> bool:
    tried, good = values[:_VALUES_TRIED], 0
    for value in tried:
        with suppress(EvaluationError, ValueError):
            try:
                good += bool(test(value))
            except InputError:  # It is a time, though it could be read in two ways.
                good += 1
    return 2 * good > len(tried)
