"""This module infers a log's date format and decimal mark, so that they can be saved for later files.

A later file may be ambiguous, as when it ends before the 13th of a month.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.tables.numbers import proven_mark
from bamstudio.events.readers.times import YEAR_LAST

_MONTHS = 12


class InferredFormats:
    """This class collects the date patterns and decimal marks that a log's values prove."""

    def __init__(self) -> None:
        self._patterns: dict[str, str] = {}
        """This maps the directive that comes first, `%d` or `%m`, to the first pattern seen in that order."""
        self._marks: dict[str, set[str]] = defaultdict(set)

    def see_time(self, cell: object) -> None:
        match = YEAR_LAST.match(cell) if isinstance(cell, str) else None
        if match and (is_day_first := int(match[1]) > _MONTHS) != (int(match[3]) > _MONTHS):
            parts = ["%d", "%m"] if is_day_first else ["%m", "%d"]
            day = match["mark"].join([*parts, "%Y" if len(match[4]) == 4 else "%y"])
            # What does not fit a pattern is still read in its order, so the clock need not be exact.
            clock = {1: " %H:%M", 2: " %H:%M:%S"}.get(match.string.count(":"), "")
            self._patterns.setdefault(parts[0], day + clock)

    def see_number(self, column: str, cell: object) -> None:
        if isinstance(cell, str) and (mark := proven_mark(cell)):
            self._marks[column].add(mark)

    def applied_to(self, options: ReadOptions, number_columns: Iterable[str]) -> ReadOptions:
        """Return the options with the inferred time format and decimal mark, where they set none themselves."""
        marks = {mark for column in number_columns for mark in self._marks[column]}
        return replace(
            options,
            time_format=options.time_format or _only(set(self._patterns.values())),
            decimal_mark=options.decimal_mark or _only(marks),
        )


def _only(choices: set[str]) -> str | None:
    return next(iter(choices)) if len(choices) == 1 else None
