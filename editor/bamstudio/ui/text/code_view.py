"""This module defines the text widget that shows a file's source."""

from collections.abc import Iterator

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QResizeEvent, QTextBlock, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from bamstudio.document.text import Span
from bamstudio.ui.kit.theme import code_font, theme
from bamstudio.ui.text.colouring import colour_blocks
from bamstudio.ui.text.positions import PARAGRAPH, Positions
from bamstudio.ui.text.python_typing import indent_step, next_indent
from bamstudio.ui.text.tokens import Mark, python_marks, xml_marks, yaml_marks

_INDENT = "  "


class CodeView(QPlainTextEdit):
    """This text widget has line numbers, and colours only the visible lines, so that a large file costs no more."""

    text_set = Signal()
    """This is emitted when `text` has been replaced."""

    def __init__(self) -> None:
        super().__init__(undoRedoEnabled=False, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self.text = ""
        """This is the text as it is in the file, with the file's own line breaks."""
        self.positions = Positions("")
        self.is_xml, self.is_python, self.is_yaml = True, False, False
        self.underlines: list[Mark] = []
        self.found: list[Span] = []
        """These are the matches of the find bar, which are highlighted."""
        self.marked_span = Span(0, 0)
        """This span has a bar beside its line numbers."""
        self.setFont(code_font())
        self.setAcceptDrops(False)  # A dropped file is for the window.
        self.setTabStopDistance(4 * self.fontMetrics().horizontalAdvance(" "))
        self._gutter = _Gutter(self)
        self.updateRequest.connect(self._update_gutter)
        self.verticalScrollBar().valueChanged.connect(self.colour)
        theme.changed.connect(self.colour)

    @property
    def offset(self) -> int:
        """Return the cursor's offset in `text`."""
        return self.positions.in_python(self.textCursor().position())

    @property
    def _step(self) -> str:
        return indent_step(self.text) if self.is_python else _INDENT

    def set_file_text(self, text: str) -> None:
        """Record the file text that the widget's content stands for, without changing that content."""
        self.text, self.positions = text, Positions(text)
        self.found = []
        self.text_set.emit()

    def cursor_over(self, span: Span) -> QTextCursor:
        cursor = self.textCursor()
        cursor.setPosition(self.positions.in_qt(span.start))
        cursor.setPosition(self.positions.in_qt(span.end), QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def go_to(self, span: Span) -> None:
        """Select a span, and scroll to it unless it is well within view."""
        self.horizontalScrollBar().setValue(0)
        was_visible = self.cursor_over(span).block() in list(self.visible_blocks())[:-3]
        self.setTextCursor(self.cursor_over(span))
        if not was_visible:
            self.verticalScrollBar().setValue(self.textCursor().blockNumber() - 4)

    def visible_blocks(self) -> Iterator[QTextBlock]:
        block = self.firstVisibleBlock()
        for _ in range(self.viewport().height() // self.fontMetrics().height() + 2):
            if block.isValid():
                yield block
            block = block.next()

    def colour(self) -> None:
        """Apply syntax colours, underlines and search highlights to the visible lines."""
        if blocks := list(self.visible_blocks()):
            ends = blocks[0].position(), blocks[-1].position() + blocks[-1].length()
            start, end = map(self.positions.in_python, ends)
            underlines = (mark for mark in self.underlines if mark.start < end and mark.end > start)
            found = (Mark(*span, "found", is_background=True) for span in self.found if start <= span.start < end)
            marks = python_marks if self.is_python else yaml_marks if self.is_yaml else xml_marks
            tokens = marks(self.text, start, end) if self.is_python or self.is_yaml or self.is_xml else ()
            colour_blocks(blocks, [*tokens, *underlines, *found], self.positions)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        cursor = self.textCursor()
        before = cursor.block().text()[: cursor.positionInBlock()]
        indent = before[: len(before) - len(before.lstrip(" \t"))]
        is_after_indent = self.is_python and before == indent and not cursor.hasSelection()
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if self.is_yaml and before.rstrip().endswith(":"):
                indent += _INDENT * (1 + before.lstrip().startswith("- "))
            self.insertPlainText("\n" + (next_indent(before, indent, self._step) if self.is_python else indent))
        elif event.key() == Qt.Key.Key_Backspace and is_after_indent and indent.endswith(self._step):
            cursor.setPosition(cursor.position() - len(self._step), QTextCursor.MoveMode.KeepAnchor)
            cursor.removeSelectedText()
        elif event.key() in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab):
            self._indent(is_outward=event.key() == Qt.Key.Key_Backtab)
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._update_gutter()
        self.colour()

    def _indent(self, is_outward: bool) -> None:
        cursor, step = self.textCursor(), self._step
        if not (is_outward or cursor.hasSelection()):
            self.insertPlainText(step)
            return
        start, end = self.document().findBlock(cursor.selectionStart()).position(), cursor.selectionEnd()
        cursor.setPosition(start)
        cursor.setPosition(max(end - self.textCursor().hasSelection(), start), QTextCursor.MoveMode.KeepAnchor)
        cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
        lines = cursor.selectedText().split(PARAGRAPH)
        cursor.insertText(PARAGRAPH.join(line.removeprefix(step) if is_outward else step + line for line in lines))
        cursor.setPosition(start, QTextCursor.MoveMode.KeepAnchor)
        self.setTextCursor(cursor)

    def _update_gutter(self) -> None:
        width = self.fontMetrics().horizontalAdvance("9") * max(3, len(str(self.blockCount()))) + 20
        if width != self.viewportMargins().left():
            self.setViewportMargins(width, 0, 0, 0)
        self._gutter.setGeometry(0, 0, width, self.height())
        self._gutter.update()


class _Gutter(QWidget):
    """The gutter paints the line numbers, and the bar beside the marked span."""

    def __init__(self, view: CodeView) -> None:
        super().__init__(view)
        self._view = view

    def paintEvent(self, event: QPaintEvent) -> None:
        view = self._view
        start, end = map(view.positions.in_qt, view.marked_span)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour("raised"))
            for block in view.visible_blocks():
                line = view.blockBoundingGeometry(block).translated(view.contentOffset())
                painter.setPen(theme.colour("text" if block == view.textCursor().block() else "muted"))
                area = QRectF(0, line.top(), self.width() - 10, line.height())
                painter.drawText(area, Qt.AlignmentFlag.AlignRight, str(block.blockNumber() + 1))
                if start < block.position() + block.length() and block.position() < end:
                    painter.fillRect(QRectF(self.width() - 3, line.top(), 3, line.height()), theme.colour("accent"))
