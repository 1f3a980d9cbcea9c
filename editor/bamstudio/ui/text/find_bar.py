"""This module provides find and replace for the XML tab."""

import re
from bisect import bisect_left

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from bamstudio.document.text import Replacement, Span, splice
from bamstudio.ui.kit import widgets
from bamstudio.ui.session import Session
from bamstudio.ui.text.code_view import CodeView


class FindBar(QWidget):
    """This bar finds and replaces literal text in a code view, and counts the matches."""

    def __init__(self, session: Session, view: CodeView) -> None:
        super().__init__()
        self._session = session
        self._view = view
        self.wanted = QLineEdit(placeholderText="Find")
        self.replacement = QLineEdit(placeholderText="Replace with")
        for line in (self.wanted, self.replacement):
            line.setAccessibleName(line.placeholderText())
        self.matches_case = QCheckBox("Match case")
        self.count = widgets.label(role="muted")
        self.count.setMinimumWidth(70)
        layout = widgets.row(
            self.wanted,
            widgets.icon_button("chevron-up", "Find previous", lambda: self.go(-1)),
            widgets.icon_button("chevron-down", "Find next", lambda: self.go(1)),
            self.count,
            self.matches_case,
            self.replacement,
            widgets.button("Replace", self._replace_one),
            widgets.button("Replace all", lambda: self._replace(self._spans())),
            widgets.icon_button("close", "Close find", self._close),
            margins=(8, 4, 8, 4),
        )
        self.setLayout(layout)
        self.hide()
        self.wanted.textEdited.connect(lambda: self.go(0))
        self.matches_case.toggled.connect(lambda: self.go(0))
        view.text_set.connect(self._mark, Qt.ConnectionType.QueuedConnection)

    def open(self) -> None:
        if (selected := self._view.textCursor().selectedText()) and selected.isprintable():
            self.wanted.setText(selected)
        self.show()
        self.wanted.setFocus()
        self.wanted.selectAll()
        self._mark()

    def go(self, step: int) -> None:
        """Select the next match (1) or the previous one (-1).

        A step of 0 stays on the selection while it still matches.
        """
        if spans := self._spans():
            selected = self._selected
            position = bisect_left(spans, Span(selected.start, 0))
            self._view.go_to(spans[(position + (step if step < 0 or selected in spans else 0)) % len(spans)])
        self._mark()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._close()
        elif event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif self.replacement.hasFocus():
            self._replace_one()
        else:
            self.go(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)

    @property
    def _selected(self) -> Span:
        cursor = self._view.textCursor()
        return Span(*map(self._view.positions.in_python, (cursor.selectionStart(), cursor.selectionEnd())))

    def _spans(self) -> list[Span]:
        pattern = re.compile(re.escape(self.wanted.text()), 0 if self.matches_case.isChecked() else re.IGNORECASE)
        return [Span(*match.span()) for match in pattern.finditer(self._view.text)] if pattern.pattern else []

    def _mark(self) -> None:
        spans = [] if self.isHidden() else self._spans()
        if spans or self._view.found:
            self._view.found = spans
            self._view.colour()
        position = f"{spans.index(self._selected) + 1:,} of " if self._selected in spans else ""
        without_any = "No match" if self.wanted.text() else ""
        self.count.setText(f"{position}{len(spans):,}" if spans else without_any)

    def _replace_one(self) -> None:
        if (selected := self._selected) in self._spans():
            self._replace([selected])
            after = selected.start + len(self.replacement.text())
            self._view.go_to(Span(after, after))
        self.go(1)

    def _replace(self, spans: list[Span]) -> None:
        text, _ = splice(self._view.text, [Replacement(*span, self.replacement.text()) for span in spans])
        self._session.type_text(self._session.place.file, text, None, "Replace")

    def _close(self) -> None:
        self.hide()
        self._mark()
        self._view.setFocus()
