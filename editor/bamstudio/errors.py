"""This module defines the error that bad input causes, and helpers for wording its message."""

import difflib
from collections.abc import Iterable, Mapping
from copy import copy
from enum import StrEnum, auto
from os import PathLike
from typing import Self


class ErrorCode(StrEnum):
    """An error code names a fault that a front end can advise on or react to. Code never looks at a message."""

    AMBIGUOUS_NUMBER = auto()
    AMBIGUOUS_ZONE = auto()
    AMBIGUOUS_TIME = auto()
    """This code says that a time can be read in several ways. The field `formats` lists those that would settle it."""
    CANNOT_LISTEN = auto()
    DOUBTFUL_COLUMN = auto()
    """This code says that a log's data do not settle which column has a role. The field `role` names the role."""
    DOUBTFUL_STEPS = auto()
    EVENT_TOO_LARGE = auto()
    EVENTS_PURGED = auto()
    FAR_TIME = auto()
    VALUES_DROPPED = auto()
    GUESSED_DAY_ORDER = auto()
    GUESSED_DECIMAL_MARK = auto()
    GUESSED_ENCODING = auto()
    MODEL_DOES_NOT_FIT_STORE = auto()
    NEEDS_WHOLE_FILE = auto()
    NEW_ACTIVITIES = auto()
    NO_EVENT_TIME = auto()
    NO_EVENT_TYPE = auto()
    NO_HEADER = auto()
    NO_LOGS = auto()
    NO_MAPPED_COLUMN = auto()
    NO_TIME_COLUMN = auto()
    NO_TYPE_COLUMN = auto()
    NOT_A_TIME = auto()
    ONE_EVENT_PER_CASE = auto()
    PARTIAL_OVERLAP = auto()
    RENAMED_OR_REMOVED = auto()
    """This code says that a model lacks one element and has a new one. The fields `old` and `new` are their ids."""
    ROW_WITHOUT_TIME = auto()
    SEVERAL_SHEETS = auto()
    STORE_OF_ANOTHER_MODEL = auto()
    """This code says that a store last ran a model with another id. The fields `old` and `new` are the two ids."""
    TWO_DIGIT_YEAR = auto()
    UNFILLED_FIELD = auto()
    UNTRUSTED_CODE = auto()
    WRONG_ENCODING = auto()


Advice = Mapping[ErrorCode, str]
"""Advice is a front end's table of what to do about each error code. `{name}` stands for an error's field."""


class InputError(Exception):
    """An input error says where and why a file, an option or an argument cannot be used. It is shown as a message."""

    def __init__(
        self,
        message: str,
        file: str | PathLike[str] | None = None,
        line: int | None = None,
        column: int | None = None,
        *,
        code: ErrorCode | None = None,
        fields: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(message, file, line, column)
        self.message = message
        self.file = file
        self.line = line
        self.column = column
        self.code = code
        self.fields = fields or {}
        self.advice = ""

    @property
    def text(self) -> str:
        """Return the message followed by the advice, without the place."""
        return f"{self.message} {self.advice}" if self.advice else self.message

    def at(self, file: str | PathLike[str] | None, line: int | None) -> Self:
        """Return a copy of this error that points to the given place."""
        placed = copy(self)
        placed.file, placed.line = file, line
        return placed

    def advised(self, advice: Advice) -> Self:
        """Attach the advice that a front end has for this error's code, if any, and return the error."""
        if self.code and self.code in advice:
            self.advice = advice[self.code].format_map(self.fields)
        return self

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part is not None)
        return f"{place}: {self.text}" if place else self.text


def quoted(value: object, max_length: int = 60) -> str:
    """Return a user's value as it appears inside a message: in quotes, on one line, and not too long."""
    return repr(shortened(str(value), max_length))


def shortened(text: str, max_length: int) -> str:
    return text if len(text) <= max_length else text[: max_length - 1] + "…"


def nearest_name(wrong: str, candidates: Iterable[str]) -> str | None:
    """Return the candidate that is spelled most like the wrong name, or None if none is close."""
    by_folded_name = {candidate.casefold(): candidate for candidate in candidates}
    nearest = difflib.get_close_matches(wrong.casefold(), by_folded_name, n=1, cutoff=0.7)
    return by_folded_name[nearest[0]] if nearest else None


def did_you_mean(name: str | None) -> str:
    """Return a sentence, with a leading space, that proposes the name. For None, return an empty string."""
    return f" Did you mean {quoted(name)}?" if name else ""


def suggestion(wrong: str, candidates: Iterable[str]) -> str:
    """Return a sentence that proposes the nearest name, or an empty string if none is close."""
    return did_you_mean(nearest_name(wrong, candidates))


def counted(count: int, noun: str) -> str:
    """Return a count with its noun in the singular or plural, as in "1 event" or "2,000 events"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def system_failure(error: OSError) -> InputError:
    """Return a failure of the operating system, such as a missing permission, as an error that names its file."""
    file = error.filename if isinstance(error.filename, str | PathLike) else None
    return InputError(f"{error.strerror or error}.", file)
