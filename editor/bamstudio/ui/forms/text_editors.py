"""This module holds the editors of fields that are typed in."""

from PySide6.QtCore import QRegularExpression
from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import QLineEdit

from bamstudio.document.text import Span
from bamstudio.model.elements import Element
from bamstudio.ui.forms.accessors import FieldAccessor
from bamstudio.ui.forms.editor import Editor
from bamstudio.ui.kit.theme import code_font
from bamstudio.ui.kit.undo_keys import UndoPassesOn
from bamstudio.ui.kit.zone_completer import zone_completer
from bamstudio.ui.session import Session
from bamstudio.ui.text.growing_edit import GrowingEdit


class TextEditor(Editor):
    """This editor writes each keystroke to the document. It has one line, unless it is given a growing control."""

    def __init__(self, session: Session, accessor: FieldAccessor, control: GrowingEdit | None = None) -> None:
        self.input = control or QLineEdit(maxLength=2**30)
        super().__init__(session, accessor, self.input, is_wide=control is not None)
        self.input.setPlaceholderText(accessor.field.hint)
        self.input.textEdited.connect(self.type)
        UndoPassesOn(self.input)
        session.stepped.connect(self.end_typing)

    def show_value(self, element: Element | None) -> None:
        value = element.value(self.slot.field) if element else None
        text = self.slot.shown(value.unwrapped, self.session.snapshot) if value else ""
        if text != self.input.text() and not self.is_being_typed_in:
            self.input.setText(text)
            if isinstance(self.input, QLineEdit) and not self.input.hasFocus():
                self.input.setCursorPosition(0)

    def select(self, part: Span | None) -> None:
        if isinstance(self.input, QLineEdit):
            self.input.selectAll()
        elif part:
            self.input.select(part)


class IdentifierEditor(TextEditor):
    """This editor shows an id in the code font."""

    def __init__(self, session: Session, accessor: FieldAccessor) -> None:
        super().__init__(session, accessor)
        self.input.setFont(code_font())


class WholeNumberEditor(TextEditor):
    """This editor accepts up to seven digits."""

    def __init__(self, session: Session, accessor: FieldAccessor) -> None:
        super().__init__(session, accessor)
        assert isinstance(self.input, QLineEdit)
        self.input.setValidator(QRegularExpressionValidator(QRegularExpression("[0-9]{0,7}"), self))
        self.input.setPlaceholderText("0")
        self.input.setMaximumWidth(64)


class ZoneEditor(TextEditor):
    """This editor completes the names of time zones. While it is blank, it names the zone that is in force."""

    def __init__(self, session: Session, accessor: FieldAccessor) -> None:
        super().__init__(session, accessor)
        assert isinstance(self.input, QLineEdit)
        self.completer = zone_completer(self)
        self.input.setCompleter(self.completer)
        # A name that the arrow keys reach is put in the field, so it must be in the document too.
        self.completer.highlighted.connect(self.type)
        self.completer.activated.connect(self.type)

    def show_value(self, element: Element | None) -> None:
        super().show_value(element)
        self.input.setPlaceholderText(str(element.model_zone) if element else "")


class ProseEditor(TextEditor):
    """This editor wraps longer text, such as a description, and grows to show all of it."""

    def __init__(self, session: Session, accessor: FieldAccessor) -> None:
        super().__init__(session, accessor, GrowingEdit())
