"""This module works with positions in text, and applies and computes replacements."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from typing import NamedTuple

_LINE_END = re.compile(r"\r\n?|\n")


class Span(NamedTuple):
    """A span is a range of character offsets that includes its start but not its end."""

    start: int
    end: int


class Replacement(NamedTuple):
    """A replacement puts `text` in place of the characters from `start` up to `end`."""

    start: int
    end: int
    text: str


class Lines:
    """This class converts between a text's offsets and its lines and columns, which are both counted from 1."""

    def __init__(self, text: str) -> None:
        self._starts = [0, *(end.end() for end in _LINE_END.finditer(text))]

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset)
        return line, offset - self._starts[line - 1] + 1

    def offset(self, line: int, column: int) -> int:
        return self._starts[max(1, min(line, len(self._starts))) - 1] + max(column, 1) - 1


def newline_of(text: str) -> str:
    """Return the first line ending in the text, or a line feed if it has none."""
    first = _LINE_END.search(text)
    return first[0] if first else "\n"


def splice(text: str, replacements: Iterable[Replacement]) -> tuple[str, list[Replacement]]:
    """Apply replacements that do not overlap, and return the new text and the replacements that undo them."""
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
    """Return the smallest single replacement that turns `old` into `new`."""
    shortest = min(len(old), len(new))
    head = _common_length(shortest, lambda start, end: old[start:end] == new[start:end])
    tail = _common_length(shortest - head, lambda start, end: old[-end : -start or None] == new[-end : -start or None])
    return Replacement(head, len(old) - tail, new[head : len(new) - tail])


def _common_length(high: int, is_same: Callable[[int, int], bool]) -> int:
    # Bisecting on slices keeps the comparing in C, which matters on every keystroke in a large file.
    low = 0
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if is_same(low, middle) else (low, middle - 1)
    return low
