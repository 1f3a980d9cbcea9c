"""This module defines text fields of one paragraph, which wrap and grow to show all of it."""

from collections.abc import Iterable

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QTextCursor
from PySide6.QtWidgets import QTextEdit

from bamstudio.document.text import Span
from bamstudio.ui.kit.theme import code_font, theme
from bamstudio.ui.text.colouring import colour_blocks
from bamstudio.ui.text.positions import PARAGRAPH, Positions
from bamstudio.ui.text.tokens import Mark, expression_marks


class GrowingEdit(QTextEdit):
    """This field behaves like a line edit, but wraps its text and grows to fit it."""

    textEdited = Signal(str)  # noqa: N815 (as QLineEdit calls it)

    def __init__(self) -> None:
        super().__init__(acceptRichText=False, tabChangesFocus=True, undoRedoEnabled=False)
        self._text = ""
        self.setProperty("role", "field")
        self.setAcceptDrops(False)  # A dropped file is for the window.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self.textChanged.connect(self._notice_change)
        self._fit()

    def text(self) -> str:
        return self._text

    @property
    def before_cursor(self) -> str:
        return self._text[: Positions(self._text).in_python(self.textCursor().selectionStart())]

    def setText(self, text: str) -> None:
        self._text = text
        self.setPlainText(text)
        self.moveCursor(QTextCursor.MoveOperation.End)

    def select(self, part: Span) -> None:
        positions, cursor = Positions(self._text), self.textCursor()
        cursor.setPosition(positions.in_qt(part.start))
        cursor.setPosition(positions.in_qt(part.end), QTextCursor.MoveMode.KeepAnchor)
        self.setTextCursor(cursor)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        else:
            event.ignore()

    def insertFromMimeData(self, source: QMimeData) -> None:
        self.insertPlainText(" ".join(source.text().splitlines()))

    def _notice_change(self) -> None:
        text = self.document().toRawText().replace(PARAGRAPH, "\n")  # toPlainText would change a no-break space.
        if text.splitlines() != self._text.splitlines():
            self._text = text
            self.textEdited.emit(text)

    def _fit(self) -> None:
        one_line = self.fontMetrics().lineSpacing() + 2 * self.document().documentMargin()
        self.setFixedHeight(round(max(self.document().size().height(), one_line)) + 3)


class ExpressionEdit(GrowingEdit):
    """This growing field colours an expression and underlines its problems. Ctrl+click asks for a definition."""

    definition_asked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.underlines: list[Mark] = []
        self.setFont(code_font())
        self.textEdited.connect(self._drop_underlines)
        theme.changed.connect(self._colour)

    def underline(self, marks: Iterable[Mark]) -> None:
        self.underlines = list(marks)
        self._colour()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.definition_asked.emit()

    def _drop_underlines(self) -> None:
        self.underline(())

    def _colour(self) -> None:
        document = self.document()
        blocks = list(map(document.findBlockByNumber, range(document.blockCount())))
        colour_blocks(blocks, [*expression_marks(self.text()), *self.underlines], Positions(self.text()))
