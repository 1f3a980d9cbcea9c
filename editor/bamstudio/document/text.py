"""Positions in text, and replacements of its parts."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from typing import NamedTuple

_LINE_END = re.compile(r"\r\n?|\n")


class Span(NamedTuple):
    start: int
    end: int


class Replacement(NamedTuple):
    start: int
    end: int
    text: str


class Lines:
    """Turns offsets into lines and columns, both counted from 1."""

    def __init__(self, text: str) -> None:
        self._starts = [0, *(end.end() for end in _LINE_END.finditer(text))]

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset)
        return line, offset - self._starts[line - 1] + 1

    def offset(self, line: int, column: int) -> int:
        return self._starts[max(1, min(line, len(self._starts))) - 1] + max(column, 1) - 1


def newline_of(text: str) -> str:
    first = _LINE_END.search(text)
    return first[0] if first else "\n"


def splice(text: str, replacements: Iterable[Replacement]) -> tuple[str, list[Replacement]]:
    """The text after replacements that do not overlap, and the replacements that undo them."""
    pieces: list[str] = []
    inverse = []
    position = shift = 0
    for start, end, new in sorted(replacements, key=lambda replacement: replacement[:2]):
        if start < position:
            raise ValueError("replacements overlap")
        pieces += text[position:start], new
        inverse.append(Replacement(start + shift, start + shift + len(new), text[start:end]))
        shift += len(new) - (end - start)
        position = end
    return "".join(pieces) + text[position:], inverse


def difference(old: str, new: str) -> Replacement:
    """The one smallest replacement that turns `old` into `new`."""
    shortest = min(len(old), len(new))
    head = _shared(shortest, lambda start, end: old[start:end] == new[start:end])
    tail = _shared(shortest - head, lambda start, end: old[-end : -start or None] == new[-end : -start or None])
    return Replacement(head, len(old) - tail, new[head : len(new) - tail])


def _shared(most: int, is_same: Callable[[int, int], bool]) -> int:
    # Bisecting on slices keeps the comparing in C, which matters on every keystroke in a large file.
    least = 0
    while least < most:
        middle = (least + most + 1) // 2
        least, most = (middle, most) if is_same(least, middle) else (least, middle - 1)
    return least
