"""This module parses dates and times in the many ways that people and their programs write them."""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from functools import cached_property, lru_cache

from bamstudio.errors import ErrorCode, InputError, quoted
from bamstudio.events.readers.options import ReadOptions
from bamstudio.expressions import lexical, temporal
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.types import Type

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
COUNTED_FORMATS: dict[str, tuple[datetime, int | Decimal]] = {
    "epoch": (_EPOCH, 1_000_000),
    "epoch-ms": (_EPOCH, 1_000),
    "epoch-us": (_EPOCH, 1),
    "epoch-ns": (_EPOCH, Decimal("0.001")),
    "excel": (datetime(1899, 12, 30), 86_400_000_000),
}
"""This maps each numeric time format to the time from which it counts, and its unit in microseconds."""
_EPOCH_BY_DIGITS = {9: "epoch", 10: "epoch", 12: "epoch-ms", 13: "epoch-ms", 16: "epoch-us", 19: "epoch-ns"}
_COMPACT_FORMATS = {8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
_YEAR_DIRECTIVES = {"%Y", "%y", "%G", "%c", "%x"}
_NUMBER = re.compile(r"(\d{1,20})(?:[.,]\d{1,20})?", re.ASCII)
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d:\d\d(?:\.\d{1,6})?(?:Z|[+-]\d\d:\d\d)?)?|\d{8}T\d{4}.*", re.ASCII)
_CLOCK = re.compile(
    r"""(?:(?<=\d)T|(?<![\d.:]))(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?
        (?:\s*(?P<half>[AP])\.?M\b\.?)?
        (?:\s*(?P<utc>Z\b|UTC|GMT))?(?:\s*(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?\b)?""",
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)
_YEAR_FIRST = re.compile(r"(\d{4})[-/.] ?(\d\d?)[-/.] ?(\d\d?)\.?", re.ASCII)
YEAR_LAST = re.compile(r"(\d\d?)(?P<mark>[-/.]) ?(\d\d?)(?P=mark) ?(\d{4}|\d\d)(?!\d)", re.ASCII)


class TimeReader:
    """A time reader parses the dates and times of one file.

    It raises `EvaluationError` for a value that is not a time, and `InputError` when the file's times are ambiguous.
    """

    def __init__(self, options: ReadOptions, all_times: Callable[[], Iterable[str]] = tuple) -> None:
        """Create a reader that calls `all_times` at most once, to learn whether days or months come first."""
        self._options = options
        self._all_times = all_times

    def event_time(self, cell: object) -> datetime | None:
        """Parse a cell as an event's time in UTC, or return None if it is empty."""
        if cell is None or cell == "":
            return None
        try:
            return temporal.in_utc(self.moment(cell))
        except OverflowError as error:
            raise EvaluationError(f"the time {quoted(cell)} is out of range") from error

    def moment(self, cell: object) -> datetime:
        """Parse a cell as a date and time. One that states no time zone is placed in that of the options."""
        try:
            moment = cell if isinstance(cell, datetime) else self._parse(" ".join(str(cell).split()))
        except (ValueError, ArithmeticError, EvaluationError) as error:
            pattern = self._options.time_format
            reason = f"does not fit the time format {pattern}" if pattern else "is not a date and time"
            raise EvaluationError(self._options.problem(f"{quoted(cell)} {reason}", ErrorCode.NOT_A_TIME)) from error
        return temporal.placed_in(moment, self._options.zone)

    def _parse(self, text: str) -> datetime:
        pattern = self._options.time_format
        if pattern in COUNTED_FORMATS:
            if _NUMBER.fullmatch(text):
                return _counted(text, pattern)
        elif pattern:
            try:
                return parse_by_pattern(text, pattern)
            except ValueError:
                pass  # The pattern is for the time column; other columns may be spelled otherwise.
        if _ISO.fullmatch(text) and "24:00:00" not in text:
            return datetime.fromisoformat(text)
        if number := _NUMBER.fullmatch(text):
            return _from_number(text, len(number[1]))
        clock = _CLOCK.search(text)
        rest = f"{text[: clock.start()]} {text[clock.end() :]}" if clock else text
        midnight = datetime.combine(self._day(rest.strip(" ,").removesuffix(" at")), time())
        return _on_day(midnight, clock) if clock else midnight

    def _day(self, text: str) -> date:
        if match := _YEAR_FIRST.fullmatch(text):
            return date(*map(int, match.groups()))
        if match := YEAR_LAST.fullmatch(text):
            first, second, year = int(match[1]), int(match[3]), match[4]
            day, month = (first, second) if self._is_day_first(match) else (second, first)
            if len(year) == 2 and not self._options.time_format:
                notice = "A year of two digits is taken to be the last part of its date."
                self._options.notify_with_advice(notice, ErrorCode.TWO_DIGIT_YEAR)
            return date(int(year) if len(year) == 4 else datetime.strptime(year, "%y").year, month, day)
        return _spelled_out_day(text)

    def _is_day_first(self, match: re.Match[str]) -> bool:
        first, second, mark, pattern = int(match[1]), int(match[3]), match["mark"], self._options.time_format or ""
        if "%d" in pattern and "%m" in pattern:
            return pattern.index("%d") < pattern.index("%m")
        if mark == "-" and len(match[4]) == 2:
            raise _ambiguous(match[0], "its year could be first or last", "'%d-%m-%y %H:%M:%S' or '%y-%m-%d %H:%M:%S'")
        if first > 12 or second > 12 or first == second:
            return first > 12
        if len(self._orders_seen) == 1:
            return self._orders_seen == {"day first"}
        if mark == "." and not self._orders_seen:
            return True  # Nobody puts the month first with dots.
        patterns = f"'%d{mark}%m{mark}%Y %H:%M:%S' or '%m{mark}%d{mark}%Y %H:%M:%S'"
        raise _ambiguous(match[0], "it could be day first or month first", patterns)

    @cached_property
    def _orders_seen(self) -> set[str]:
        dates = filter(None, map(YEAR_LAST.match, self._all_times()))
        pairs = {(int(match[1]), int(match[3])) for match in dates}
        return {
            "day first" if first > 12 else "month first" for first, second in pairs if (first > 12) != (second > 12)
        }


def parse_by_pattern(text: str, pattern: str) -> datetime:
    """Parse a time with a `strptime` pattern.

    Python is giving up patterns that have a day and no year, so the year that it used to assume is spelled out.
    """
    if _YEAR_DIRECTIVES.isdisjoint(re.findall("%.", pattern)):
        text, pattern = f"{text} 1900", f"{pattern} %Y"
    return datetime.strptime(text, pattern)


def time_of_day(text: str) -> time | None:
    """Parse text that holds only a time of day, or return None for any other text."""
    clock = _CLOCK.fullmatch(text)
    return _on_day(datetime(2000, 1, 1), clock).timetz() if clock else None


def _on_day(midnight: datetime, clock: re.Match[str]) -> datetime:
    hour = int(clock["hour"])
    if clock["half"]:
        if hour > 12:
            raise ValueError("not an hour of half a day")
        hour = hour % 12 + (12 if clock["half"].upper() == "P" else 0)
    zone = "Z" if clock["utc"] else ""
    if clock["sign"]:
        zone = f"{clock['sign']}{clock['hours']:0>2}:{clock['minutes'] or '00'}"
    seconds = f"{clock['second'] or '00'}.{clock['fraction'] or 0}"
    moment: datetime = lexical.parse(Type.DATE_TIME, f"{midnight.date()}T{hour:02}:{clock['minute']}:{seconds}{zone}")
    return moment


def _counted(text: str, format_name: str) -> datetime:
    start, unit = COUNTED_FORMATS[format_name]
    microseconds = round(Decimal(text.replace(",", ".")) * unit)
    # A spreadsheet's fraction of a day is too coarse for anything below a second.
    return start + timedelta(microseconds=round(microseconds, -6) if format_name == "excel" else microseconds)


def _from_number(text: str, digits: int) -> datetime:
    is_compact = digits == len(text) and digits in _COMPACT_FORMATS and text.startswith(("19", "20"))
    if is_compact:
        return datetime.strptime(text, _COMPACT_FORMATS[digits])
    if digits in _EPOCH_BY_DIGITS:
        return _counted(text, _EPOCH_BY_DIGITS[digits])
    if digits == 5:
        raise _ambiguous(text, "it could count seconds, or days as spreadsheets do", "excel, epoch or epoch-ms")
    raise ValueError("a number that is no usual time")


@lru_cache(maxsize=1024)
def _spelled_out_day(text: str) -> date:
    from dateutil import parser  # slow to import, and rarely needed

    if len(text) > 60 or not re.search(r"[A-Za-z]{3}", text):
        raise ValueError("no month is named")
    # dateutil fills in what is missing. Parsing with two different defaults shows whether anything was.
    defaults = (datetime(2000, 1, 1), datetime(2004, 3, 3))
    first, second = (parser.parse(text, default=default, dayfirst=True, ignoretz=True) for default in defaults)
    if first != second or first.time() != time():
        raise ValueError("not a whole date")
    return first.date()


def _ambiguous(text: str, cause: str, formats: str) -> InputError:
    message = f"The time {quoted(text)} is ambiguous: {cause}."
    return InputError(message, code=ErrorCode.AMBIGUOUS_TIME, fields={"formats": formats})
