"""This module defines the notes that a form shows beneath a field."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolButton, QWidget

from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.error_label import ErrorLabel
from bamstudio.ui.quick_fix_menu import distinct_fixes
from bamstudio.ui.session import Session
from bamstudio.validation.problems import Problem, Severity, worst

_MAX_FIXES = 4


class ProblemNotes(QWidget):
    """This widget shows the messages of some problems, with links to their quick fixes."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._messages = ErrorLabel()
        self._fixes = widgets.row(None)
        self._links: list[QToolButton] = []
        self.problems: Sequence[Problem] = ()
        self.setLayout(widgets.column(self._messages, self._fixes, spacing=0))
        self.setMinimumWidth(1)
        self.hide()

    def text(self) -> str:
        return self._messages.text()

    def show_problems(self, problems: Sequence[Problem]) -> None:
        if not problems and self.isHidden():
            return
        self.show_message("\n".join(problem.message for problem in problems), worst(problems) or Severity.ERROR)
        self.problems = problems
        for fix in distinct_fixes(self._session.snapshot, problems)[:_MAX_FIXES]:
            link = widgets.link(fix.label, icons.icon(*icons.FIX), partial(self._session.perform, fix.plan))
            link.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Ctrl+. reaches it, and Tab goes on to the next field.
            self._fixes.insertWidget(len(self._links), link)
            self._links.append(link)

    def show_message(self, text: str, severity: Severity = Severity.ERROR) -> None:
        """Show a message without fixes, in place of any problems. Blank text hides the widget."""
        for link in self._links:
            self._fixes.removeWidget(link)
            widgets.discard(link)
        self._links, self.problems = [], ()
        self._messages.show_message(text, severity)
        self.setVisible(bool(text))
