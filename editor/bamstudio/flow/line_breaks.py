"""This module breaks the words of a node into lines that fit it."""

import re
from typing import Protocol

MAX_CHARACTERS = 300
ELLIPSIS = "\N{HORIZONTAL ELLIPSIS}"
_WITHIN_ID = re.compile(r"(?<=[_\-./:])(?=\S)|(?<=[a-z])(?=[A-Z])")
_AFTER_SPACE = re.compile(r"(?<=\D )|(?<=\d )(?!(?:ms|s|min|h|d)\b)")
"""A line may end at any space, except between a number and its unit."""


class TextMeasure(Protocol):
    """A text measure knows how wide text is in one font."""

    def width(self, text: str) -> float: ...

    def elided(self, text: str, width: float) -> str: ...


def broken(measure: TextMeasure, text: str, width: float, most: int) -> tuple[str, ...]:
    """Break a text between words into at most so many lines, and elide what does not fit."""
    spaced, lines = " ".join(text[:MAX_CHARACTERS].split()), list[str]()
    if measure.width(spaced) <= width:
        return (spaced,) if spaced else ()
    words = [
        part
        for word in _AFTER_SPACE.split(spaced)
        for part in (_WITHIN_ID.split(word) if measure.width(word.rstrip()) > width else [word])
    ]
    while words:
        taken = len(words)
        if len(lines) < most - 1:
            widths = (measure.width("".join(words[:count]).rstrip()) for count in range(2, taken + 1))
            taken = next((count for count, its_width in enumerate(widths, 1) if its_width > width), taken)
        lines.append(measure.elided("".join(words[:taken]), width))
        del words[:taken]
    return tuple(lines)
