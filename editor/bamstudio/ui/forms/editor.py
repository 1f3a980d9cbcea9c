"""This module defines the base class of all field editors."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QWidget

from bamstudio.document.text import Span
from bamstudio.editing.edit import Edit
from bamstudio.editing.refactorings.usages import definition_at
from bamstudio.errors import InputError
from bamstudio.model.elements import Element
from bamstudio.ui.forms.accessors import FieldAccessor
from bamstudio.ui.forms.notes import ProblemNotes
from bamstudio.ui.kit import widgets
from bamstudio.ui.session import Session
from bamstudio.validation.problems import Problem, Severity, worst

DEFAULT_WIDTH = 330


class Editor(QWidget):
    """An editor shows one field: a control, its help beside it (or beneath a wide one), and the field's problems."""

    def __init__(self, session: Session, accessor: FieldAccessor, control: QWidget, is_wide: bool = False) -> None:
        super().__init__()
        self.session = session
        self.slot = accessor
        self.control = control
        self.error_notes = ProblemNotes(session)
        self.help = widgets.label(accessor.help, "help", wraps=True)
        self.line = widgets.row(control, spacing=10)
        help_beneath = [self.help] if is_wide else []
        self.lines = widgets.column(self.line, *help_beneath, self.error_notes, None, spacing=2)
        self.setLayout(self.lines)
        if is_wide:
            self.help.setVisible(bool(accessor.help))
        else:
            control.setMaximumWidth(DEFAULT_WIDTH)
            self.line.addWidget(self.help, 2)
            self.line.setStretch(0, 3)
        self.setFocusProxy(control)
        control.setAccessibleName(accessor.label)
        control.setAccessibleDescription(accessor.help)
        control.installEventFilter(self)
        self._typing_run = object()
        self._error = ""

    @property
    def is_being_typed_in(self) -> bool:
        """Return whether the user is in the middle of typing here, so that the text must not be replaced."""
        return bool(self._error) or self.session.model.folder.history.continues(self._typing_run)

    @property
    def offset(self) -> int | None:
        """Return the cursor's offset in the file, or None if the editor does not track one."""
        return None

    def put_help_in_tooltip(self) -> None:
        self.help.hide()
        self.line.addStretch()
        self.control.setToolTip(widgets.tooltip(self.help.text()))

    def refresh(self, element: Element | None, problems: Sequence[Problem]) -> None:
        self.show_value(element)
        if not self._error:
            self.error_notes.show_problems(problems)
        widgets.set_role(self.control, bool(self._error) or worst(problems) is Severity.ERROR, "faulty")

    def show_value(self, element: Element | None) -> None:
        raise NotImplementedError

    def select(self, part: Span | None) -> None:
        """Select some characters of the value, or all, if the control has a cursor."""

    def go_to_definition(self) -> None:
        self.session.catch_up()
        element = self.slot.element(self.session.snapshot)
        if element and (place := definition_at(self.session.snapshot, element, self.slot.field, self.offset)):
            self.session.select(place)

    def type(self, text: str) -> None:
        """Write typed text to the document at once, so that saving, undoing or leaving can never miss a keystroke."""
        place = self.slot.place._replace(field=self.slot.field)
        try:
            self.session.type(partial(self.slot.edit, text), place, self._typing_run)
        except InputError as error:
            self._error = error.message
            with suppress(InputError):  # Revert the earlier keystrokes, which only led up to this text.
                self.session.type(lambda _snapshot: Edit(""), place, self._typing_run)
        else:
            if not self._error:
                return
            self._error = ""
        self.error_notes.show_message(self._error)

    def choose(self, text: str) -> None:
        """Set the field to a value as an undo step of its own."""
        self.session.perform(partial(self.slot.edit, text))

    def end_typing(self) -> None:
        """End the current run of keystrokes, and replace any rejected text with the document's value."""
        self._typing_run = object()
        if self._error and self.session.current:
            self._error = ""
            self.refresh(self.slot.element(self.session.snapshot), [])

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut and self.window().focusWidget() is not self.control:
            self.end_typing()
        return False
