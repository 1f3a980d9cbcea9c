"""This module infers how one file is spelled: its encoding, the order of day and month, and its decimal mark.

What the file's own values prove comes first. The spelling of an earlier file settles only what they leave open.
"""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import chain, filterfalse, islice

from bamstudio.document.encoding import stated_encoding
from bamstudio.errors import ErrorCode, InputError, quoted
from bamstudio.events.readers.event_file import EventFile, is_undecodable
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.tables.numbers import readings_of

YEAR_LAST = re.compile(r"(?<![\d./-])(\d\d?)(?P<mark>[-/.]) ?(\d\d?)(?P=mark) ?(?P<year>\d{4}|\d\d)(?!\d)", re.ASCII)
"""This matches a date in digits that ends with its year, so that either its day or its month comes first."""
YEAR_LAST_PATTERN = re.compile(r"%(?P<first>[dm])(?P<mark>[-/.]) ?%[dm](?P=mark) ?%[Yy]")
_HALF_DAY = re.compile(r"\d\s*[AP]\.?M\b", re.IGNORECASE)
_MONTHS = 12
_LINES_SEARCHED = 1_000_000
_LINES_JUDGED = 20


def encoding_of(file: EventFile, options: ReadOptions, may_guess: bool = True) -> str | None:
    """Return the encoding of a text file, or None for UTF-8."""
    stated, mark = stated_encoding(file.beginning())
    if options.encoding or mark:
        return options.encoding or stated
    if not may_guess or file.beginning().lstrip().startswith(b"<?xml"):
        return None
    lines = islice(chain.from_iterable(block for _, block in file.limited_to(None).blocks(None)), _LINES_SEARCHED)
    foreign = list(islice(filterfalse(str.isascii, filter(None, lines)), _LINES_JUDGED))
    if not (foreign and is_undecodable(foreign[0])):
        return None
    from charset_normalizer import from_bytes

    # Left to choose among all encodings, the library takes short Western texts for Korean or Cyrillic.
    saved = [name for mapping in options.saved if (name := mapping.options.encoding) and not name.startswith("utf")]
    match = from_bytes("\n".join(foreign).encode(errors="surrogateescape"), cp_isolation=saved or ["cp1252"]).best()
    return match.encoding if match else next(iter(saved), None)


class Spelling:
    """A spelling answers how the ambiguous dates and numbers of one file are meant."""

    def __init__(
        self,
        options: ReadOptions,
        file: str = "",
        times: Callable[[], Iterable[str]] = tuple,
        numbers: Callable[[], Iterable[tuple[str, bool]]] = tuple,
        customary_mark: str | None = ".",
        separator: str | None = None,
    ) -> None:
        """Prepare to infer a file's spelling. `times` and `numbers` are called at most once, and only if needed.

        They yield the file's times, and its numbers with whether each fills an integer field. `customary_mark` is the
        decimal mark that the kind of file suggests.
        """
        self._options, self._usual, self._file = options, options.usual or ReadOptions(), file
        self._times, self._numbers, self._customary_mark = times, numbers, customary_mark
        self._is_from_elsewhere = bool(separator and self._usual.separator and separator != self._usual.separator)
        self._noted: set[ErrorCode] = set()

    @property
    def time_example(self) -> str | None:
        """Return a time of this file that shows the order of day and month, if all such times agree."""
        return next(iter(self._time_examples.values())) if len(self._time_examples) == 1 else None

    @property
    def proven_mark(self) -> str | None:
        """Return the decimal mark that the file's numbers prove, if they all agree."""
        marks, _ = self._number_evidence
        return next(iter(marks)) if len(marks) == 1 else None

    def is_day_first(self, date: re.Match[str], has_half_day: bool) -> bool:
        """Tell whether a match of `YEAR_LAST` has its day first. Raise `InputError` if nothing settles that."""
        given, mark = self._options.time_format or "", date["mark"]
        if "%d" in given and "%m" in given:
            return given.index("%d") < given.index("%m")
        usual = self._usual_order(date, has_half_day)
        if len(date["year"]) == 2 and usual is None:
            if mark == "-":
                formats = "'%d-%m-%y %H:%M:%S' or '%y-%m-%d %H:%M:%S'"
                raise ambiguous_time(date[0], "its year could be first or last", formats)
            self._note("a year of two digits is taken to be the last part of its date.", ErrorCode.TWO_DIGIT_YEAR)
        if (own := _order_shown_by(date)) is not None or int(date[1]) == int(date[3]):
            return bool(own)
        if len(self._time_examples) == 1:
            return next(iter(self._time_examples))
        if not self._time_examples and mark == ".":
            return usual is not False  # Hardly anyone puts the month first with dots.
        if not self._time_examples and usual is not None and not self._is_from_elsewhere:
            reason = f"the dates are read with the {'day' if usual else 'month'} first, as in the project's first log."
            self._note(reason, ErrorCode.GUESSED_DAY_ORDER)
            return usual
        formats = f"'%d{mark}%m{mark}%Y %H:%M:%S' or '%m{mark}%d{mark}%Y %H:%M:%S'"
        raise ambiguous_time(date[0], "it could be day first or month first", formats)

    def plain_number(self, text: str, is_integer: bool) -> str:
        """Return a number as XML Schema writes it. Text that is not a number is returned unchanged."""
        readings = readings_of(text)
        if self._options.decimal_mark:
            return readings.get(self._options.decimal_mark, text)
        if len(set(readings.values())) < 2:
            return next(iter(readings.values()), text)
        if mark := self._mark_for(text, is_integer):
            return readings[mark]
        message = f"The number {quoted(text)} is ambiguous: it could be {' or '.join(readings.values())}."
        raise InputError(message, code=ErrorCode.AMBIGUOUS_NUMBER)

    def _mark_for(self, text: str, is_integer: bool) -> str | None:
        marks, has_bare_integers = self._number_evidence
        if self.proven_mark == "," and self._customary_mark == ".":
            reason = "the table has decimal commas, so a dot, as in 1.250, groups thousands."
            self._note(reason, ErrorCode.GUESSED_DECIMAL_MARK)
        if marks:
            return self.proven_mark
        if is_integer and has_bare_integers:
            return "," if "." in text else "."
        # A spreadsheet that separates cells in another way than before also writes numbers in another way.
        if self._usual.decimal_mark and (self._usual.decimal_mark == ".") == (self._customary_mark == "."):
            return self._usual.decimal_mark
        is_customary = self._customary_mark == "." and "." in text and not (is_integer or self._usual.decimal_mark)
        return "." if is_customary else None

    def _usual_order(self, date: re.Match[str], has_half_day: bool) -> bool | None:
        """Tell whether an earlier file that was spelled like this date had its days first, if there was one."""
        example = self._usual.time_example or ""
        if (earlier := YEAR_LAST.search(example)) and bool(_HALF_DAY.search(example)) == has_half_day:
            is_alike = (earlier["mark"], len(earlier["year"])) == (date["mark"], len(date["year"]))
            return _order_shown_by(earlier) if is_alike else None
        pattern = YEAR_LAST_PATTERN.match(self._usual.time_format or "")
        return pattern["first"] == "d" if pattern and pattern["mark"] == date["mark"] else None

    def _note(self, reason: str, code: ErrorCode) -> None:
        if code not in self._noted:
            self._noted.add(code)
            self._options.note(reason, [self._file], code=code)

    @cached_property
    def _time_examples(self) -> dict[bool, str]:
        """Map each order that the file's dates prove, True for day first, to a time that proves it."""
        examples: dict[bool, str] = {}
        for date in filter(None, map(YEAR_LAST.search, self._times())):
            if (order := _order_shown_by(date)) is not None:
                examples.setdefault(order, date.string)
        return examples

    @cached_property
    def _number_evidence(self) -> tuple[set[str], bool]:
        """Return the decimal marks that the numbers prove, and whether any integer lacks `.000` or `,000`."""
        marks: set[str] = set()
        has_bare_integers = False
        for text, is_integer in self._numbers():
            if len(readings := readings_of(text)) == 1:
                marks.update(readings)
            has_bare_integers |= is_integer and bool(readings) and not text.endswith((".000", ",000"))
        return marks, has_bare_integers


def ambiguous_time(text: str, cause: str, formats: str) -> InputError:
    """Return the error for a time that can be read in several ways, with the formats that would settle it."""
    message = f"The time {quoted(text)} is ambiguous: {cause}."
    return InputError(message, code=ErrorCode.AMBIGUOUS_TIME, fields={"formats": formats})


def _order_shown_by(date: re.Match[str]) -> bool | None:
    is_day_first, is_month_first = int(date[1]) > _MONTHS, int(date[3]) > _MONTHS
    return is_day_first if is_day_first != is_month_first else None
