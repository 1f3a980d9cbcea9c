"""This module reads one time from a log, by cutting it into its date, its time of day and its zone."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from decimal import Decimal
from functools import partial
from typing import NamedTuple

from bamstudio.errors import ErrorCode, InputError, quoted
from bamstudio.events.readers.days import day_in_digits, day_in_words
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.spelling import YEAR_LAST, YEAR_LAST_PATTERN, Spelling, ambiguous_time
from bamstudio.events.readers.zone_names import offset_named
from bamstudio.expressions import temporal
from bamstudio.expressions.errors import EvaluationError

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
COUNTED_FORMATS: dict[str, tuple[datetime, int | Decimal]] = {
    "epoch": (EPOCH, 1_000_000),
    "epoch-ms": (EPOCH, 1_000),
    "epoch-us": (EPOCH, 1),
    "epoch-ns": (EPOCH, Decimal("0.001")),
    "excel": (datetime(1899, 12, 30), 86_400_000_000),
}
"""This maps each numeric time format to the time from which it counts, and its unit in microseconds."""
PARTS = (
    r"^(?P<before>|\S*[/A-Za-z][0-9]{4}:|.*?[^0-9:])(?P<hour>[0-9][0-9]?):(?P<minute>[0-9][0-9])"
    r"(?::(?P<second>[0-9][0-9])(?:[.,](?P<fraction>[0-9]+))?)?(?P<after>.*)$"
)
"""This pattern finds the time of day in a time. Python and Polars both understand it."""
_PARTS = re.compile(PARTS)
_AFTER = re.compile(
    r"""\s*(?i:(?P<half>[AP])\.?\s?M\b\.?)?\s*(?P<name>(?i:Z|UTC|GMT)\b|[A-Z]{2,4}T\b)?
        \s*(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>[0-5]\d)?\b)?\s*(?:\[[^]]*]|\([^)]*\))?(?P<date>.*)""",
    re.VERBOSE,
)
_FORMAT_BY_DIGITS = {9: "epoch", 10: "epoch", 12: "epoch-ms", 13: "epoch-ms", 16: "epoch-us", 19: "epoch-ns"}
_COMPACT_FORMATS = {8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
_SPREADSHEET_DAYS = range(25_569, 73_051)
"""A spreadsheet gives these numbers to the days from 1970 to 2099."""
_YEAR_DIRECTIVES = {"%Y", "%y", "%G", "%c", "%x"}
_NUMBER = re.compile(r"(\d{1,20})(?:[.,]\d{1,20})?", re.ASCII)
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d:\d\d(?:\.\d{1,6})?(?:Z|[+-]\d\d:\d\d)?)?|\d{8}T\d{4}.*", re.ASCII)
_YEAR_FIRST = re.compile(r"\d{4}[-/.] ?\d\d?[-/.] ?\d\d?\.?", re.ASCII)
_ODATA = re.compile(r"\\?/Date\((\d+)(?:[+-]\d{4})?\)\\?/", re.ASCII)
_DOTTED_CLOCK = re.compile(r"(?<=\d)[ -](\d\d?)\.(\d\d)\.(\d\d)(?![\d:])", re.ASCII)
"""This matches a time of day after a date, as Oracle and Db2 write it."""
_WEEKDAY = re.compile(r"[^\W\d]{0,10}[ .,]*")
_ONE_HOUR = timedelta(hours=1)
_MAX_WORDS_IN_VAIN = 300
_TIMES_TRIED = 200
_PLAUSIBLE_YEARS = range(1980, 2100)
_MAX_CACHED = 20_000


class Surroundings(NamedTuple):
    """The surroundings of a time of day are what stands before and after it: the date, AM or PM, and the offset."""

    day: date
    half: str
    """This is "A", "P" or empty."""
    offset: timedelta | None


class TimeReader:
    """A time reader parses the dates and times of one file.

    It raises `EvaluationError` for a value that is not a time, and `InputError` when the file's times are ambiguous.
    """

    def __init__(self, options: ReadOptions, spelling: Spelling | None = None) -> None:
        self._options = options
        self._spelling = spelling or Spelling(options)
        self._usual_format = options.usual.time_format if options.usual else None
        self._surroundings: dict[tuple[str, str], Surroundings] = {}
        self._words_in_vain = 0
        self._previous: datetime | None = None
        self._rises = True
        """This is false once the file has gone back further than a change of the clocks explains."""

    @property
    def pattern(self) -> str | None:
        """Return the format that has to be tried first, unless all that it says is the order of day and month."""
        pattern = self._options.time_format or self._usual_format
        return None if pattern and YEAR_LAST_PATTERN.match(pattern) else pattern

    def check_saved_format(self, texts: Sequence[str]) -> None:
        """Give up the format of an earlier file if this file's times make more sense without it."""
        if not self.pattern or self._options.time_format:
            return
        tried = list(texts[:: len(texts) // _TIMES_TRIED + 1])
        by_format = _count_plausible(tried, partial(parse_by_format, time_format=self.pattern))
        if by_format < len(tried) and _count_plausible(tried, self._parse_usual_spelling) > max(
            by_format, 0.9 * len(tried)
        ):
            self._usual_format = None

    def event_time(self, cell: object) -> datetime | None:
        """Parse the time of the file's next event into UTC, or return None if it is empty.

        When summer time ends, an hour comes twice. A time in that hour is the second one if the clock has gone back.
        """
        if cell is None or cell == "":
            return None
        written, zone = self.as_written(cell), self._options.local_zone
        try:
            moment = temporal.in_utc(temporal.placed_in(written, zone))
            if zone and written.tzinfo is None and self._previous and moment < self._previous and self._rises:
                second = written.replace(tzinfo=zone, fold=1).astimezone(UTC)
                moment = second if second >= self._previous else moment
        except OverflowError as error:
            raise EvaluationError(f"the time {quoted(cell)} is out of range") from error
        if self._previous and abs(moment - self._previous) > _ONE_HOUR:
            self._rises = moment > self._previous
        self._previous = moment
        return moment

    def moment(self, cell: object) -> datetime:
        """Parse a cell as a date and time. One that states no time zone is placed in that of the options."""
        return temporal.placed_in(self.as_written(cell), self._options.local_zone)

    def as_written(self, cell: object) -> datetime:
        """Parse a cell as a date and time, which has an offset only if the cell states one."""
        try:
            return cell if isinstance(cell, datetime) else self._parse(" ".join(str(cell).split()))
        except (ValueError, ArithmeticError, EvaluationError) as error:
            pattern = self._options.time_format
            reason = f"does not fit the time format {pattern}" if pattern else "is not a date and time"
            raise EvaluationError(self._options.problem(f"{quoted(cell)} {reason}", ErrorCode.NOT_A_TIME)) from error

    def surroundings(self, before: str, after: str) -> Surroundings:
        """Read what stands around a time of day. Raise `ValueError` if that is not a date and perhaps a zone."""
        if known := self._surroundings.get((before, after)):
            return known
        rest = _AFTER.fullmatch(after)
        if not rest:
            raise ValueError("a time is on one line")
        text = re.sub(r"(?<=\d)[T:]$| at$", "", f"{before} {rest['date']}".strip(" ,"))
        day = self._day(text.strip(" ,-"), bool(rest["half"]))
        found = Surroundings(day, (rest["half"] or "").upper(), _offset(rest, day.year, self._options.local_zone))
        if len(self._surroundings) < _MAX_CACHED:
            self._surroundings[before, after] = found
        return found

    def _parse(self, text: str) -> datetime:
        if pattern := self.pattern:
            with suppress(ValueError, OverflowError):  # Other columns, and later files, may be spelled otherwise.
                return parse_by_format(text, pattern)
        try:
            return self._parse_usual_spelling(text)
        except ValueError:
            if pattern := self._options.time_format or self._usual_format:
                return parse_by_format(text, pattern)
            raise

    def _parse_usual_spelling(self, text: str) -> datetime:
        if _ISO.fullmatch(text) and "24:00:00" not in text:
            return datetime.fromisoformat(text)
        if number := _NUMBER.fullmatch(text):
            return _from_number(number)
        if counted := _ODATA.fullmatch(text):
            return parse_by_format(counted[1], "epoch-ms")
        clock = _PARTS.match(_DOTTED_CLOCK.sub(r" \1:\2:\3", text))
        day, half, offset = self.surroundings(*clock.group("before", "after")) if clock else self.surroundings(text, "")
        midnight = datetime.combine(day, time(), None if offset is None else temporal.zone_at(offset))
        return midnight + _since_midnight(clock, half) if clock else midnight

    def _day(self, text: str, has_half_day: bool) -> date:
        if _YEAR_FIRST.fullmatch(text):
            return day_in_digits(text, None)
        if number := _NUMBER.fullmatch(text):
            return _from_number(number).date()
        if match := YEAR_LAST.search(text):
            if not _WEEKDAY.fullmatch(text.replace(match[0], "")):
                raise ValueError("there is more than a date")
            return day_in_digits(match[0], self._spelling.is_day_first(match, has_half_day))
        # Trying every language takes milliseconds, which a column of other text must not cost for each row.
        has_words = any(map(str.isalpha, text)) and self._words_in_vain < _MAX_WORDS_IN_VAIN
        day = day_in_words(text) if has_words else None
        self._words_in_vain += -1 if day else has_words
        if day is None:
            raise ValueError("this is not a date")
        return day


def parse_by_format(text: str, time_format: str) -> datetime:
    """Parse a time with a `strptime` pattern or one of the `COUNTED_FORMATS`, or raise `ValueError`."""
    if time_format in COUNTED_FORMATS:
        if not _NUMBER.fullmatch(text):
            raise ValueError("this is not a number")
        start, unit = COUNTED_FORMATS[time_format]
        microseconds = round(Decimal(text.replace(",", ".")) * unit)
        # A spreadsheet's fraction of a day is too coarse for anything below a second.
        return start + timedelta(microseconds=round(microseconds, -6) if time_format == "excel" else microseconds)
    # Python is giving up patterns that have a day and no year, so the year that it used to assume is spelled out.
    if _YEAR_DIRECTIVES.isdisjoint(re.findall("%.", time_format)):
        text, time_format = f"{text} 1900", f"{time_format} %Y"
    return datetime.strptime(text, time_format)


def _count_plausible(texts: list[str], parse: Callable[[str], datetime]) -> int:
    count = 0
    for text in texts:
        with suppress(ValueError, ArithmeticError, EvaluationError, InputError):
            count += parse(text).year in _PLAUSIBLE_YEARS
    return count


def time_of_day(text: str) -> time | None:
    """Parse text that holds only a time of day, or return None for any other text."""
    clock = _PARTS.match(text)
    rest = clock and not clock["before"] and _AFTER.fullmatch(clock["after"])
    if not (clock and rest) or rest["date"]:
        return None
    offset = _offset(rest, EPOCH.year, None)
    midnight = datetime.combine(EPOCH, time(), None if offset is None else temporal.zone_at(offset))
    return (midnight + _since_midnight(clock, (rest["half"] or "").upper())).timetz()


def _since_midnight(clock: re.Match[str], half: str) -> timedelta:
    hour, minute, second = int(clock["hour"]), int(clock["minute"]), int(clock["second"] or 0)
    if minute > 59 or second > 59 or (hour, minute, second) > ((12, 59, 59) if half else (24, 0, 0)):
        raise ValueError("there is no such time of day")
    hour = hour % 12 + 12 * (half == "P") if half else hour
    microseconds = int((clock["fraction"] or "")[:6].ljust(6, "0"))
    return timedelta(hours=hour, minutes=minute, seconds=second, microseconds=microseconds)


def _offset(rest: re.Match[str], year: int, zone: tzinfo | None) -> timedelta | None:
    if not rest["sign"]:
        return offset_named(rest["name"].upper(), year, zone) if rest["name"] else None
    offset = timedelta(hours=int(rest["hours"]), minutes=int(rest["minutes"] or 0))
    if offset > timedelta(hours=14):
        raise ValueError("no zone is that far from UTC")
    return -offset if rest["sign"] == "-" else offset


def _from_number(number: re.Match[str]) -> datetime:
    text, digits = number[0], len(number[1])
    if digits == len(text) and digits in _COMPACT_FORMATS and text.startswith(("19", "20", "9999")):
        return datetime.strptime(text, _COMPACT_FORMATS[digits])
    if digits in _FORMAT_BY_DIGITS:
        return parse_by_format(text, _FORMAT_BY_DIGITS[digits])
    if int(number[1]) in _SPREADSHEET_DAYS:
        return parse_by_format(text, "excel")
    if digits == 5:
        raise ambiguous_time(text, "it could count seconds, or days as spreadsheets do", "excel, epoch or epoch-ms")
    raise ValueError("this number is no usual time")
