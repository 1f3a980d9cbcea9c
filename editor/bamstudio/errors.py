"""Errors that a user's input causes. They are shown as messages, never as tracebacks."""

import difflib
import re
from collections.abc import Iterable
from os import PathLike


class InputError(Exception):
    """A file, an option or an argument that cannot be used, with where and why."""

    def __init__(
        self,
        message: str,
        file: str | PathLike[str] | None = None,
        line: int | None = None,
        column: int | None = None,
    ) -> None:
        super().__init__(message, file, line, column)
        self.message = message
        self.file = file
        self.line = line
        self.column = column

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part is not None)
        return f"{place}: {self.message}" if place else self.message


def quoted(value: object, longest: int = 60) -> str:
    """A user's value as it appears inside a message: in quotes, on one line, and not too long."""
    return repr(shortened(str(value), longest))


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"


def suggestion(wrong: str, candidates: Iterable[str]) -> str:
    """A sentence that proposes the nearest name, or nothing when none is near."""
    by_folded_name = {candidate.casefold(): candidate for candidate in candidates}
    nearest = difflib.get_close_matches(wrong.casefold(), by_folded_name, n=1, cutoff=0.7)
    return f" Did you mean {quoted(by_folded_name[nearest[0]])}?" if nearest else ""


def suggested_in(message: str) -> str | None:
    """The name that a message's `suggestion` proposes."""
    found = re.search(r" Did you mean '([^'…\\]+)'\?$", message)
    return found[1] if found else None


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
