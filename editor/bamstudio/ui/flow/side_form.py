"""This module defines the form that stands beside the canvas."""

import re

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QBoxLayout, QLabel, QWidget

from bamstudio.document.text import Span
from bamstudio.ui.forms.builder import CONTROL_ROW, FIELD_LABEL
from bamstudio.ui.forms.expression_editor import ExpressionEditor
from bamstudio.ui.forms.rules.blank_edit import BlankEdit
from bamstudio.ui.forms.view import FormView
from bamstudio.validation.problems import errors_among

_LABEL_SAVING = 46
_LAST_CONSTANT = re.compile(r"(?:(?<![\w.])([\d.]+)|'([^']*)')\)*$")
_ENTER = Qt.Key.Key_Return, Qt.Key.Key_Enter


class SideForm(FormView):
    """This form is laid out for a narrow place, with help in tooltips. Enter and Escape lead out of it."""

    left = Signal()
    """This is emitted when the user is done here, and wants to go on drawing."""

    def watch(self, focused: QWidget) -> None:
        """Follow the keys of the widget that has the focus, if it would keep Enter and Escape to itself."""
        if isinstance(focused, BlankEdit):
            focused.installEventFilter(self)

    def select_blank(self) -> None:
        """Select the constant that ends a new expression, so that typing replaces just that, or else go to its end."""
        if isinstance(editor := self.focused, ExpressionEditor):
            text = editor.expression.text()
            found = _LAST_CONSTANT.search(text)
            editor.select(Span(*found.span(found.lastindex or 0)) if found else Span(len(text), len(text)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Escape, *_ENTER):
            self.left.emit()
        else:
            super().keyPressEvent(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (
            isinstance(watched, BlankEdit) and isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress
        ):
            return super().eventFilter(watched, event)
        if event.key() == Qt.Key.Key_Escape and not (watched.is_being_typed_in or watched.list):
            self.left.emit()
            return True
        if event.key() in _ENTER and watched.is_being_typed_in:
            watched.keyPressEvent(event)
            if self._is_complete():
                self.left.emit()
            return True
        return False

    def _show(self) -> None:
        had_focus = self._has_focus
        super()._show()
        if had_focus and not self._has_focus:  # Qt would hand it to whichever button comes next.
            self.left.emit()

    @property
    def _has_focus(self) -> bool:
        return self.isAncestorOf(QApplication.focusWidget() or self.window())

    def _is_complete(self) -> bool:
        focused, element = QApplication.focusWidget(), self._session.element
        is_open = isinstance(focused, BlankEdit) and bool(focused.error or focused.list)
        return not is_open and not (element and errors_among(self._session.snapshot.problems_of(element.owner)))

    def put(self, content: QWidget, role: str = "page") -> None:
        for editor in self.form.editors.values() if self.form else ():
            if editor.line.indexOf(editor.help) >= 0 and not editor.help.isHidden():
                editor.put_help_in_tooltip()
        for label in content.findChildren(QLabel, FIELD_LABEL):
            label.setFixedWidth(label.maximumWidth() - _LABEL_SAVING)
        for row in content.findChildren(QBoxLayout, CONTROL_ROW):
            row.setDirection(QBoxLayout.Direction.TopToBottom)
        super().put(content, role)
