"""Puts colours and underlines on a text document's layout, where they are no edit."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from PySide6.QtGui import QTextBlock, QTextCharFormat, QTextLayout

from bamstudio.ui.kit.theme import theme
from bamstudio.ui.text.positions import Positions
from bamstudio.ui.text.tokens import Mark


def colour_blocks(blocks: Sequence[QTextBlock], marks: Iterable[Mark], positions: Positions) -> None:
    """`blocks` follow each other, and marks outside them are passed over."""
    document = blocks[0].document()
    first, last = blocks[0].position(), blocks[-1].position() + blocks[-1].length()
    ranges = defaultdict(list)
    for mark in marks:
        start, end = max(positions.in_qt(mark.start), first), min(positions.in_qt(mark.end), last)
        while start < end and (block := document.findBlock(start)).isValid():
            stretch = QTextLayout.FormatRange()
            stretch.start = start - block.position()
            stretch.length = min(end - start, block.length() - stretch.start)
            stretch.format = _format(theme.name, *mark[2:])
            ranges[block.position()].append(stretch)
            start += stretch.length
    for block in blocks:
        block.layout().setFormats(ranges[block.position()])
    document.markContentsDirty(first, last - first)


@cache
def _format(_theme_name: str, colour: str, is_underline: bool, is_ground: bool) -> QTextCharFormat:
    look = QTextCharFormat()
    if is_underline:
        look.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        look.setUnderlineColor(theme.colour(colour))
        look.setBackground(theme.colour(f"{colour}_ground"))
    elif is_ground:
        look.setBackground(theme.colour(colour))
    else:
        look.setForeground(theme.colour(colour))
    return look
