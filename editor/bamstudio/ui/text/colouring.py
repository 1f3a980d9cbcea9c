"""This module puts colours and underlines on a text document's layout, where they do not count as edits."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from PySide6.QtGui import QTextBlock, QTextCharFormat, QTextLayout

from bamstudio.ui.kit.theme import theme
from bamstudio.ui.text.positions import Positions
from bamstudio.ui.text.tokens import Mark


def colour_blocks(blocks: Sequence[QTextBlock], marks: Iterable[Mark], positions: Positions) -> None:
    """Apply marks to consecutive blocks, and ignore the marks that lie outside them."""
    document = blocks[0].document()
    first, last = blocks[0].position(), blocks[-1].position() + blocks[-1].length()
    ranges = defaultdict(list)
    for mark in marks:
        start, end = max(positions.in_qt(mark.start), first), min(positions.in_qt(mark.end), last)
        while start < end and (block := document.findBlock(start)).isValid():
            format_range = QTextLayout.FormatRange()
            format_range.start = start - block.position()
            format_range.length = min(end - start, block.length() - format_range.start)
            format_range.format = _format(theme.name, *mark[2:])
            ranges[block.position()].append(format_range)
            start += format_range.length
    for block in blocks:
        block.layout().setFormats(ranges[block.position()])
    document.markContentsDirty(first, last - first)


@cache
def _format(_theme_name: str, colour: str, is_underline: bool, is_background: bool) -> QTextCharFormat:
    text_format = QTextCharFormat()
    if is_underline:
        text_format.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        text_format.setUnderlineColor(theme.colour(colour))
        text_format.setBackground(theme.colour(f"{colour}_ground"))
    elif is_background:
        text_format.setBackground(theme.colour(colour))
    else:
        text_format.setForeground(theme.colour(colour))
    return text_format
