"""This module gives a page the theme's colours, and fits its tables, code and pictures into a narrow pane."""

from typing import NamedTuple

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QFont,
    QImage,
    QTextBlock,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextLength,
    QTextTable,
)

from bamstudio.ui.kit.theme import code_font, theme
from bamstudio.ui.manual.pages import FOLDER, blocks

_LINE_PERCENT = 120
_HEADING_STEPS = {1: 2, 2: 1}
"""This maps a heading's level to how many of Qt's font sizes it is larger than the text."""


class _Run(NamedTuple):
    """A run is a range of characters that share one format."""

    selection: QTextCursor
    char_format: QTextCharFormat


def style(document: QTextDocument) -> None:
    document.setDocumentMargin(16)
    document.setIndentWidth(24)
    for block in blocks(document):
        _style_block(block)
        for run in _runs(block):
            _style_run(run, block)
    for frame in document.rootFrame().childFrames():
        if isinstance(frame, QTextTable):
            _style_table(frame)


def fit_pictures(document: QTextDocument, width: int, pixel_ratio: float) -> None:
    """Scale the pictures smoothly to fit the width, because Qt would drop pixels and make screenshots unreadable."""
    room = width - 2 * document.documentMargin()
    for selection, char_format in [
        run for block in blocks(document) for run in _runs(block) if run.char_format.isImageFormat()
    ]:
        picture = char_format.toImageFormat()
        original = QImage(str(FOLDER / picture.name()))
        picture.setWidth(min(room, original.width()))
        scaled = original.scaledToWidth(int(picture.width() * pixel_ratio), Qt.TransformationMode.SmoothTransformation)
        document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(picture.name()), scaled)
        selection.setCharFormat(picture)


def _runs(block: QTextBlock) -> list[_Run]:
    runs = []
    for format_range in block.textFormats():
        selection = QTextCursor(block)
        selection.setPosition(block.position() + format_range.start)
        selection.setPosition(
            block.position() + format_range.start + format_range.length, QTextCursor.MoveMode.KeepAnchor
        )
        runs.append(_Run(selection, QTextCharFormat(format_range.format)))
    return runs


def _is_code(block: QTextBlock) -> bool:
    return block.isValid() and block.blockFormat().hasProperty(QTextFormat.Property.BlockCodeFence)


def _language(block: QTextBlock) -> object:
    """Return a code block's language, the only thing that tells apart adjacent listings, which Qt joins."""
    return block.blockFormat().property(QTextFormat.Property.BlockCodeLanguage) if _is_code(block) else None


def _style_block(block: QTextBlock) -> None:
    block_format, cursor = block.blockFormat(), QTextCursor(block)
    if _is_code(block):
        block_format.setNonBreakableLines(False)
        block_format.setBackground(theme.colour("window"))
        block_format.setTopMargin(0 if _language(block.previous()) == _language(block) else 8)
        block_format.setBottomMargin(0 if _language(block.next()) == _language(block) else 8)
    elif block_format.headingLevel():
        block_format.setTopMargin(18 if block.position() else 0)
        block_format.setBottomMargin(6)
    elif not cursor.currentTable():
        block_format.setTopMargin(4 if block.textList() else 8)
        block_format.setBottomMargin(block_format.topMargin())
        if not any(run.char_format.isImageFormat() for run in _runs(block)):
            block_format.setLineHeight(_LINE_PERCENT, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
    cursor.setBlockFormat(block_format)


def _style_run(run: _Run, block: QTextBlock) -> None:
    char_format = run.char_format
    if level := block.blockFormat().headingLevel():
        char_format.setProperty(QTextFormat.Property.FontSizeAdjustment, _HEADING_STEPS.get(level, 0))
    elif char_format.fontFixedPitch() or _is_code(block):
        font = code_font()
        char_format.setFontFamilies([font.family()])
        char_format.clearProperty(QTextFormat.Property.FontPointSize)
        char_format.setProperty(QTextFormat.Property.FontPixelSize, font.pixelSize() - 1)
        char_format.setBackground(theme.colour("window"))
    if char_format.isAnchor():
        char_format.setForeground(theme.colour("accent"))
    run.selection.setCharFormat(char_format)


def _style_table(table: QTextTable) -> None:
    table_format = table.format()
    table_format.setWidth(QTextLength(QTextLength.Type.PercentageLength, 99))  # Its border comes on top.
    table_format.setBorderCollapse(True)
    table_format.setBorder(1)
    table_format.setBorderBrush(theme.colour("line"))
    table_format.setCellPadding(5)
    table_format.setTopMargin(6)
    table_format.setBottomMargin(6)
    table.setFormat(table_format)
    corner = table.cellAt(0, 0).firstCursorPosition()
    if corner.atBlockEnd() and corner != table.cellAt(0, 0).lastCursorPosition():
        corner.deleteChar()  # After a listing, Qt begins the table with an empty line, and plain type.
        corner.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
        bold = QTextCharFormat()
        bold.setFontWeight(QFont.Weight.Bold)
        corner.mergeCharFormat(bold)
    for column in range(table.columns()):
        heading = table.cellAt(0, column)
        heading_format = heading.format()
        heading_format.setBackground(theme.colour("window"))
        heading.setFormat(heading_format)
