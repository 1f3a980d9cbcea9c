"""This module shows content assist's suggestions at the cursor of a text editor."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from bamstudio.editing.assist.suggestions import Assistance
from bamstudio.ui.kit import icons
from bamstudio.ui.kit.suggestion_list import SuggestionList
from bamstudio.ui.text.positions import Positions

_WIDTH = 560
_CLOSING_EVENTS = (QEvent.Type.FocusOut, QEvent.Type.Hide, QEvent.Type.MouseButtonPress, QEvent.Type.Wheel)


class AssistPopup(QObject):
    """This popup lists suggestions inside the window. It does not grab the keyboard, so shortcuts keep working."""

    def __init__(
        self, editor: QTextEdit | QPlainTextEdit, assist: Callable[[], Assistance], opens_on: Callable[[str], bool]
    ) -> None:
        """Attach the popup to an editor. Ctrl+Space opens it, as does typing a character that `opens_on` accepts."""
        super().__init__(editor)
        self._editor = editor
        self._assist = assist
        self._opens_on = opens_on
        self._list: SuggestionList | None = None
        self._shown = Assistance("", [])
        self._is_asked_for = False
        # Keys that come in a burst are all typed before any suggestion is worked out.
        self._update_timer = QTimer(self, singleShot=True, interval=0)
        self._update_timer.timeout.connect(self._update)
        editor.installEventFilter(self)
        editor.viewport().installEventFilter(self)

    @property
    def texts(self) -> list[str]:
        """Return the texts of the listed suggestions, of which there are none while the popup is closed."""
        return [suggestion.text for suggestion in self._shown.suggestions]

    def open(self) -> None:
        self._is_asked_for = True
        self._update()

    def close(self) -> None:
        self._update_timer.stop()
        self._shown, self._is_asked_for = Assistance("", []), False
        if self._list:
            self._list.hide()
            self._list.deleteLater()
            self._list = None

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in _CLOSING_EVENTS:
            self.close()
        return event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent) and self._take_key(event)

    def _take_key(self, event: QKeyEvent) -> bool:
        if event.key() == Qt.Key.Key_Space and event.modifiers() & (
            Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.MetaModifier
        ):
            self.open()
            return True
        is_typing = event.key() == Qt.Key.Key_Backspace or bool(event.text() and event.text().isprintable())
        if self._update_timer.isActive() and not is_typing:
            self._update()
        if self._list and event.key() == Qt.Key.Key_Escape:
            self.close()
            return True
        if self._list and self._list.take_key(event):
            return True
        if is_typing and (self._list or self._opens_on(event.text())):
            self._is_asked_for &= event.text() != " "
            self._update_timer.start()
        elif event.key() not in (Qt.Key.Key_Shift, Qt.Key.Key_AltGr):
            self.close()
        return False

    def _update(self) -> None:
        self._update_timer.stop()
        typed, suggestions = assistance = self._assist()
        is_complete = not typed or (suggestions and suggestions[0].text.strip() == typed)
        if not suggestions or (is_complete and not self._is_asked_for):
            self.close()
            return
        self._shown = assistance
        if self._list is None:
            self._list = SuggestionList("Suggestions", self._editor.window())
            self._list.setProperty("role", "popup")
            self._list.ensurePolished()
            self._list.picked.connect(self._accept)
        plain = icons.icon(
            "function-variant" if any(suggestion.closing == ")" for suggestion in suggestions) else "circle-small"
        )
        self._list.set_entries(
            (icons.of_element(suggestion.element) if suggestion.element else plain, *suggestion[:2])
            for suggestion in suggestions
        )
        self._place(self._list)

    def _place(self, popup: SuggestionList) -> None:
        window, caret = self._editor.window(), self._editor.cursorRect()
        below = self._editor.viewport().mapTo(window, caret.bottomLeft()) + QPoint(0, 5)
        left = below.x() - self._editor.fontMetrics().horizontalAdvance(self._shown.typed) - 24
        fits_below = below.y() + popup.height() < window.height()
        top = below.y() if fits_below else below.y() - caret.height() - popup.height() - 10
        popup.setGeometry(max(0, min(left, window.width() - _WIDTH - 8)), top, _WIDTH, popup.height())
        popup.show()
        popup.raise_()

    def _accept(self, row: int) -> None:
        typed, chosen = self._shown.typed, self._shown.suggestions[row]
        self.close()
        cursor = self._editor.textCursor()
        start = cursor.selectionStart() - Positions(typed).in_qt(len(typed))
        cursor.setPosition(cursor.selectionEnd())
        cursor.setPosition(start, QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(chosen.text + chosen.closing)
        cursor.setPosition(cursor.position() - len(chosen.closing))
        self._editor.setTextCursor(cursor)
        if chosen.closing in ('"', "}") or chosen.text.endswith(": "):
            self.open()
