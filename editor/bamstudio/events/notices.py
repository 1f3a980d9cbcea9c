"""This module defines the notices by which a reader or a replay says what it did with the rows of a log."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum, auto

from bamstudio.errors import ErrorCode

MAX_EXAMPLES = 3


class Outcome(StrEnum):
    """An outcome says how the rows that a notice is about are counted."""

    USED = auto()
    REPEATED = auto()
    FAILED = auto()
    UNUSED = auto()


@dataclass(frozen=True)
class Notice:
    """A notice gives the reason why some rows were treated as they were, with their number and a few places."""

    reason: str
    """This is a sentence that names no place and no count, so that equal notices can be added up."""
    examples: tuple[str, ...] = ()
    count: int = 0
    """This is 0 if the notice is about a whole file, or about the model."""
    outcome: Outcome = Outcome.USED
    code: ErrorCode | None = None

    def __str__(self) -> str:
        place = f"{self.examples[0]}: " if self.examples else ""
        others = f" {' and '.join(self.examples[1:])}" if self.examples[1:] else ""
        if self.count > 1:
            return f"{place}{self.reason} This applies to {self.count:,} rows{others and f', such as{others}'}."
        return f"{place}{self.reason}{others and f' This also applies to{others}.'}"


class Notices:
    """This collection adds up the notices that have the same reason."""

    def __init__(self, notices: Iterable[Notice] = ()) -> None:
        self._by_reason: dict[str, Notice] = {}
        for notice in notices:
            self.add(notice)

    def __iter__(self) -> Iterator[Notice]:
        return iter(self._by_reason.values())

    def add(self, notice: Notice) -> None:
        if earlier := self._by_reason.get(notice.reason):
            examples = tuple(sorted({*earlier.examples, *notice.examples}, key=_by_place)[:MAX_EXAMPLES])
            notice = replace(notice, examples=examples, count=earlier.count + notice.count)
        self._by_reason[notice.reason] = notice


def _by_place(example: str) -> tuple[str, int, str]:
    """Return a key that sorts places by file and then by line, so that the order of reading does not show."""
    file = example.rstrip("0123456789")
    return file, len(example), example
