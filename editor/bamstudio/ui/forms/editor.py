"""What the editors of all kinds of field share."""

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
from bamstudio.ui.forms.notes import Notes
from bamstudio.ui.kit import widgets
from bamstudio.ui.session import Session
from bamstudio.validation.problems import Problem, Severity, worst

USUAL_WIDTH = 330


class Editor(QWidget):
    """A control with its help beside it or, if it is wide, beneath it. The field's problems come last."""

    def __init__(self, session: Session, slot: FieldAccessor, control: QWidget, is_wide: bool = False) -> None:
        super().__init__()
        self.session = session
        self.slot = slot
        self.control = control
        self.complaints = Notes(session)
        self.help = widgets.label(slot.help, "help", wraps=True)
        self.line = widgets.row(control, spacing=10)
        help_beneath = [self.help] if is_wide else []
        self.lines = widgets.column(self.line, *help_beneath, self.complaints, None, spacing=2)
        self.setLayout(self.lines)
        if is_wide:
            self.help.setVisible(bool(slot.help))
        else:
            control.setMaximumWidth(USUAL_WIDTH)
            self.line.addWidget(self.help, 2)
            self.line.setStretch(0, 3)
        self.setFocusProxy(control)
        control.setAccessibleName(slot.label)
        control.setAccessibleDescription(slot.help)
        control.installEventFilter(self)
        self._run = object()
        self._refusal = ""

    @property
    def is_being_typed_in(self) -> bool:
        return bool(self._refusal) or self.session.model.folder.history.continues(self._run)

    @property
    def offset(self) -> int | None:
        """Where in the file its cursor is, if it has one."""
        return None

    def put_help_in_tooltip(self) -> None:
        self.help.hide()
        self.line.addStretch()
        self.control.setToolTip(widgets.tooltip(self.help.text()))

    def refresh(self, element: Element | None, problems: Sequence[Problem]) -> None:
        self.show_value(element)
        if not self._refusal:
            self.complaints.show_problems(problems)
        widgets.set_role(self.control, bool(self._refusal) or worst(problems) is Severity.ERROR, "faulty")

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
        """Each keystroke goes into the document at once, so saving, undoing or leaving can never miss one."""
        place = self.slot.place._replace(field=self.slot.field)
        try:
            self.session.type(partial(self.slot.edit, text), place, self._run)
        except InputError as error:
            self._refusal = error.message
            with suppress(InputError):  # The keystrokes before it were only steps on the way to this text.
                self.session.type(lambda _snapshot: Edit(""), place, self._run)
        else:
            if not self._refusal:
                return
            self._refusal = ""
        self.complaints.tell(self._refusal)

    def choose(self, text: str) -> None:
        self.session.perform(partial(self.slot.edit, text))

    def end_typing(self) -> None:
        """Text that the document did not take gives way to what the document has."""
        self._run = object()
        if self._refusal and self.session.current:
            self._refusal = ""
            self.refresh(self.slot.element(self.session.snapshot), [])

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut and self.window().focusWidget() is not self.control:
            self.end_typing()
        return False
