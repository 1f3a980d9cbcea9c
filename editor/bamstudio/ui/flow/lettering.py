"""This module holds the fonts of the flow drawing, and fits a node's words to it."""

from collections.abc import Sequence
from functools import cache, lru_cache, partial
from itertools import chain
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QFontInfo, QFontMetricsF

from bamstudio.flow.line_breaks import ELLIPSIS, MAX_CHARACTERS, broken

_NODE_WIDTH_IN_EMS = 18
_MAX_LINES = 3
_MAX_LABEL_WIDTH = 110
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
        self.lines = lru_cache(maxsize=20_000)(partial(broken, self))

    def width(self, text: str) -> float:
        return self._metrics.horizontalAdvance(text)

    def elided(self, text: str, width: float) -> str:
        return self._metrics.elidedText(" ".join(text[:MAX_CHARACTERS].split()), Qt.TextElideMode.ElideRight, width)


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
        longest = [self.detail.lines(caption, width, _MAX_LINES) for caption in captions[:1]] or [()]
        shorter = (self.detail.lines(caption, width, _MAX_LINES) for caption in captions[1:])
        whole = (lines for lines in chain(longest, shorter) if not any(line.endswith(ELLIPSIS) for line in lines))
        details = next(whole, longest[0])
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
