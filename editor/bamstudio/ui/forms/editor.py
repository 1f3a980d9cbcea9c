"""What the editors of all kinds of field share."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QLabel, QWidget

from bamstudio.document.text import Span
from bamstudio.errors import InputError
from bamstudio.model.elements import Element
from bamstudio.ui import widgets
from bamstudio.ui.forms.slots import Slot
from bamstudio.ui.session import Session
from bamstudio.validation.problems import Problem, Severity, worst


class Complaints(QLabel):
    """The messages of some problems. It takes no room while there are none."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setMinimumWidth(1)
        self.hide()

    def show_problems(self, problems: Sequence[Problem]) -> None:
        self.tell("\n".join(problem.message for problem in problems), worst(problems) or Severity.ERROR)

    def tell(self, text: str, severity: Severity = Severity.ERROR) -> None:
        self.setText(text)
        self.setVisible(bool(text))
        widgets.set_role(self, f"{severity}-text")


class Editor(QWidget):
    """A control, with the field's problems and its help beneath it."""

    def __init__(self, session: Session, slot: Slot, control: QWidget, help_text: str = "") -> None:
        super().__init__()
        self.session = session
        self.slot = slot
        self.control = control
        self.complaints = Complaints()
        self.help = widgets.label(help_text, "help", wraps=True)
        self.setLayout(widgets.column(control, self.complaints, self.help, spacing=2))
        self.help.setVisible(bool(help_text))
        self.setFocusProxy(control)
        control.setAccessibleName(slot.label)
        control.setAccessibleDescription(slot.field.help)
        control.installEventFilter(self)
        self._run = object()

    @property
    def is_being_typed_in(self) -> bool:
        return self.session.model.folder.history.continues(self._run)

    def refresh(self, element: Element | None, problems: Sequence[Problem]) -> None:
        self.show_value(element)
        self.complaints.show_problems(problems)
        widgets.set_role(self.control, worst(problems) is Severity.ERROR, "faulty")

    def show_value(self, element: Element | None) -> None:
        raise NotImplementedError

    def select(self, part: Span) -> None:
        """Put the cursor on some characters of the value, if the control has a cursor."""

    def type(self, text: str) -> None:
        """Each keystroke goes into the document at once, so saving, undoing or leaving can never miss one."""
        try:
            self.session.type(partial(self.slot.edit, text), self.slot.place, self._run)
        except InputError as error:
            self.complaints.tell(error.message)

    def choose(self, text: str) -> None:
        self.session.perform(partial(self.slot.edit, text))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut and self.session.current and not self.control.hasFocus():
            self._run = object()
        return False
