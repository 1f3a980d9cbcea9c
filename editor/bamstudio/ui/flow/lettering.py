"""This module holds the fonts of the flow drawing, and breaks a node's words into lines that fit it."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QFontInfo, QFontMetricsF

_NODE_WIDTH_IN_EMS = 18
_MAX_CHARACTERS = 300
_MAX_LINES = 3
_MAX_LABEL_WIDTH = 110
_WITHIN_ID = re.compile(r"(?<=[_\-./:])(?=\S)|(?<=[a-z])(?=[A-Z])")
_AFTER_SPACE = re.compile(r"(?<=\D )|(?<=\d )(?!(?:ms|s|min|h|d)\b)")
"""A line may end at any space, except between a number and its unit."""
_ELLIPSIS = "\N{HORIZONTAL ELLIPSIS}"
TILE = 28
"""This is the width of the part of a node that holds its icon."""
PADDING = 7
TOGGLE = 16


class Typeface:
    """A typeface is a font together with its measures."""

    def __init__(self, base: QFont, pixels: int, weight: QFont.Weight = QFont.Weight.Normal) -> None:
        self.font = QFont(base)
        self.font.setPixelSize(pixels)
        self.font.setWeight(weight)
        # Hinted text does not scale in proportion, and would outgrow its node at some zooms.
        self.font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        self._metrics = QFontMetricsF(self.font)
        self.line_height = pixels + 2
        self.baseline = pixels * 0.86 + 1
        self.lines = lru_cache(maxsize=20_000)(self._lines)

    def width(self, text: str) -> float:
        return self._metrics.horizontalAdvance(text)

    def elided(self, text: str, width: float) -> str:
        return self._metrics.elidedText(" ".join(text[:_MAX_CHARACTERS].split()), Qt.TextElideMode.ElideRight, width)

    def _lines(self, text: str, width: float, most: int) -> tuple[str, ...]:
        """Break a text between words into at most so many lines, and elide what does not fit."""
        spaced, lines = " ".join(text[:_MAX_CHARACTERS].split()), list[str]()
        if self.width(spaced) <= width:
            return (spaced,) if spaced else ()
        words = [
            part
            for word in _AFTER_SPACE.split(spaced)
            for part in (_WITHIN_ID.split(word) if self.width(word.rstrip()) > width else [word])
        ]
        while words:
            taken = len(words)
            if len(lines) < most - 1:
                widths = (self.width("".join(words[:count]).rstrip()) for count in range(2, taken + 1))
                taken = next((count for count, its_width in enumerate(widths, 1) if its_width > width), taken)
            lines.append(self.elided("".join(words[:taken]), width))
            del words[:taken]
        return tuple(lines)


class NodeText(NamedTuple):
    """This holds the lines of a node's name and of its caption, and the height of a node that shows them."""

    title: tuple[str, ...]
    detail: tuple[str, ...]
    height: int


class Lettering:
    """A lettering holds the typefaces that are derived from the application's font."""

    def __init__(self, font: QFont) -> None:
        pixels = QFontInfo(font).pixelSize()
        self.title = Typeface(font, pixels, QFont.Weight.Medium)
        self.detail = Typeface(font, pixels - 2)
        self.heading = Typeface(font, pixels, QFont.Weight.DemiBold)
        self.distant = Typeface(font, round(pixels * 1.45))
        """This is for names in a drawing that is zoomed out too far for captions."""
        self.node_width = _NODE_WIDTH_IN_EMS * pixels
        self.port_height = pixels + 7

    def node_text(self, title: str, captions: Sequence[str], has_toggle: bool = False) -> NodeText:
        """Return a node's lines, with the first of its captions that fits. If none does, the first is cut short."""
        width = self.node_width - TILE - 2 * PADDING
        titles = self.title.lines(title, width - TOGGLE * has_toggle, _MAX_LINES)
        broken = [self.detail.lines(caption, width, _MAX_LINES) for caption in captions[:1]] or [()]
        shorter = (self.detail.lines(caption, width, _MAX_LINES) for caption in captions[1:])
        whole = (lines for lines in chain(broken, shorter) if not any(line.endswith(_ELLIPSIS) for line in lines))
        details = next(whole, broken[0])
        height = len(titles) * self.title.line_height + len(details) * self.detail.line_height + 10
        return NodeText(titles, details, max(height, TILE))

    def label(self, text: str) -> tuple[str, float]:
        """Return as much of an edge's label as is shown, and the width of its tag."""
        shown = "".join(self.detail.lines(text, _MAX_LABEL_WIDTH, 1))
        return shown, self.detail.width(shown) + 8 if shown else 0


def lettering_for(font: QFont) -> Lettering:
    return _lettering(font.toString())


@cache
def _lettering(description: str) -> Lettering:
    font = QFont()
    font.fromString(description)
    return Lettering(font)
