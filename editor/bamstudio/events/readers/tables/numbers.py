"""This module reads numbers as spreadsheets show them: with either decimal mark, digit groups and a currency sign."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property

from bamstudio.errors import ErrorCode, InputError, quoted
from bamstudio.events.readers.options import ReadOptions

_OTHER_MARK = {".": ",", ",": "."}
_DECORATION = re.compile(r"(?<![\d.,\s])[$€£¥]\s*(?=[-(\d.,])|\s*[$€£¥](?=[-)]?$)")
_NEGATIVE = re.compile(r"\((.+)\)|(.+)-|[-\N{MINUS SIGN}](.+)")
_SPELLINGS = {
    mark: re.compile(
        rf"\+?(?P<whole>[0-9]*|[1-9][0-9]{{0,2}}(?P<group>[{other} '\u2019\u00a0\u202f])"
        r"(?:[0-9]{2,3}(?P=group))*[0-9]{3})"
        rf"(?:[{mark}](?P<fraction>[0-9]+))?(?P<exponent>[eE][+-]?[0-9]+)?"
    )
    for mark, other in _OTHER_MARK.items()
}


class NumberReader:
    """A number reader normalises a table's numbers, and infers the decimal mark when one is ambiguous."""

    def __init__(
        self, options: ReadOptions, usual_mark: str | None, all_numbers: Callable[[], Iterable[tuple[str, bool]]]
    ) -> None:
        """Create a reader that calls `all_numbers` at most once, to infer the decimal mark.

        It yields the text of each number in the table, and whether its field is an integer.
        """
        self._mark = options.decimal_mark
        self._options = options
        self._usual_mark = usual_mark
        self._all_numbers = all_numbers

    def plain(self, text: str, is_integer: bool) -> str:
        """Return the number as XML Schema writes it. Text that is not a number is returned unchanged."""
        readings = readings_of(text)
        if self._mark:
            return readings.get(self._mark, text)
        if len(set(readings.values())) < 2:
            return next(iter(readings.values()), text)
        marks_seen, has_bare_integers = self._evidence
        if len(marks_seen) == 1:
            if self._usual_mark and self._usual_mark not in marks_seen:
                notice = "The table has decimal commas, so a dot, as in 1.250, groups thousands."
                self._options.notify_with_advice(notice, ErrorCode.GUESSED_DECIMAL_MARK)
            return readings[next(iter(marks_seen))]
        if is_integer and has_bare_integers and not marks_seen:
            return readings["," if "." in text else "."]
        if self._usual_mark == "." and "." in text and not (is_integer or marks_seen):
            return readings["."]
        either = " or ".join(readings.values())
        raise InputError(
            f"The number {quoted(text)} is ambiguous: it could be {either}.", code=ErrorCode.AMBIGUOUS_NUMBER
        )

    @cached_property
    def _evidence(self) -> tuple[set[str], bool]:
        """Return the decimal marks that other numbers prove, and whether any integer lacks `.000` or `,000`."""
        marks: set[str] = set()
        has_bare_integers = False
        for text, is_integer in self._all_numbers():
            if len(readings := readings_of(text)) == 1:
                marks.update(readings)
            has_bare_integers |= is_integer and bool(readings) and not text.endswith((".000", ",000"))
        return marks, has_bare_integers


def is_number(text: str) -> bool:
    return bool(readings_of(text))


def proven_mark(text: str) -> str | None:
    """Return the decimal mark if the text is a number under only one of the two, or else None."""
    readings = readings_of(text)
    return next(iter(readings)) if len(readings) == 1 else None


def readings_of(text: str) -> dict[str, str]:
    """Map each decimal mark under which the text is a number to that number in plain form."""
    bare = _DECORATION.sub("", text)
    negative = _NEGATIVE.fullmatch(bare)
    digits = negative[negative.lastindex or 0] if negative else bare
    readings = {}
    for mark, spelling in _SPELLINGS.items():
        if (match := spelling.fullmatch(digits)) and (match["whole"] or match["fraction"]):
            whole = match["whole"].replace(match["group"] or " ", "")
            fraction = f".{match['fraction']}" if match["fraction"] else ""
            readings[mark] = f"{'-' if negative else ''}{whole}{fraction}{match['exponent'] or ''}"
    return readings
