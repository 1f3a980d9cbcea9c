"""Gives a page the theme's colours, and fits its tables, code and pictures into a narrow pane."""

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
"""By level, how many of Qt's font sizes a heading is above the text."""


class _Run(NamedTuple):
    """Characters that share one format."""

    selection: QTextCursor
    look: QTextCharFormat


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
    """Scaled here, because Qt would drop pixels and leave a screenshot's text unreadable."""
    room = width - 2 * document.documentMargin()
    for selection, look in [run for block in blocks(document) for run in _runs(block) if run.look.isImageFormat()]:
        picture = look.toImageFormat()
        original = QImage(str(FOLDER / picture.name()))
        picture.setWidth(min(room, original.width()))
        scaled = original.scaledToWidth(int(picture.width() * pixel_ratio), Qt.TransformationMode.SmoothTransformation)
        document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(picture.name()), scaled)
        selection.setCharFormat(picture)


def _runs(block: QTextBlock) -> list[_Run]:
    runs = []
    for each in block.textFormats():
        selection = QTextCursor(block)
        selection.setPosition(block.position() + each.start)
        selection.setPosition(block.position() + each.start + each.length, QTextCursor.MoveMode.KeepAnchor)
        runs.append(_Run(selection, QTextCharFormat(each.format)))
    return runs


def _is_code(block: QTextBlock) -> bool:
    return block.isValid() and block.blockFormat().hasProperty(QTextFormat.Property.BlockCodeFence)


def _language(block: QTextBlock) -> object:
    """Qt joins listings that follow one another, and only this tells them apart."""
    return block.blockFormat().property(QTextFormat.Property.BlockCodeLanguage) if _is_code(block) else None


def _style_block(block: QTextBlock) -> None:
    look, cursor = block.blockFormat(), QTextCursor(block)
    if _is_code(block):
        look.setNonBreakableLines(False)
        look.setBackground(theme.colour("window"))
        look.setTopMargin(0 if _language(block.previous()) == _language(block) else 8)
        look.setBottomMargin(0 if _language(block.next()) == _language(block) else 8)
    elif look.headingLevel():
        look.setTopMargin(18 if block.position() else 0)
        look.setBottomMargin(6)
    elif not cursor.currentTable():
        look.setTopMargin(4 if block.textList() else 8)
        look.setBottomMargin(look.topMargin())
        if not any(run.look.isImageFormat() for run in _runs(block)):
            look.setLineHeight(_LINE_PERCENT, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
    cursor.setBlockFormat(look)


def _style_run(run: _Run, block: QTextBlock) -> None:
    look = run.look
    if level := block.blockFormat().headingLevel():
        look.setProperty(QTextFormat.Property.FontSizeAdjustment, _HEADING_STEPS.get(level, 0))
    elif look.fontFixedPitch() or _is_code(block):
        font = code_font()
        look.setFontFamilies([font.family()])
        look.clearProperty(QTextFormat.Property.FontPointSize)
        look.setProperty(QTextFormat.Property.FontPixelSize, font.pixelSize() - 1)
        look.setBackground(theme.colour("window"))
    if look.isAnchor():
        look.setForeground(theme.colour("accent"))
    run.selection.setCharFormat(look)


def _style_table(table: QTextTable) -> None:
    look = table.format()
    look.setWidth(QTextLength(QTextLength.Type.PercentageLength, 99))  # Its border comes on top.
    look.setBorderCollapse(True)
    look.setBorder(1)
    look.setBorderBrush(theme.colour("line"))
    look.setCellPadding(5)
    look.setTopMargin(6)
    look.setBottomMargin(6)
    table.setFormat(look)
    corner = table.cellAt(0, 0).firstCursorPosition()
    if corner.atBlockEnd() and corner != table.cellAt(0, 0).lastCursorPosition():
        corner.deleteChar()  # After a listing, Qt begins the table with an empty line, and plain type.
        corner.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
        bold = QTextCharFormat()
        bold.setFontWeight(QFont.Weight.Bold)
        corner.mergeCharFormat(bold)
    for column in range(table.columns()):
        heading = table.cellAt(0, column)
        heading_look = heading.format()
        heading_look.setBackground(theme.colour("window"))
        heading.setFormat(heading_look)
