"""This module holds the wizard that makes a new project from an event log."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QStackedWidget, QWidget

from bamstudio.errors import InputError
from bamstudio.importing.logs.new_project import NewProject
from bamstudio.importing.logs.unknown_log import UnknownLog
from bamstudio.project.formats.log_list import log_list
from bamstudio.ui.importing.columns_page import ColumnsPage
from bamstudio.ui.importing.ending_page import EndingPage
from bamstudio.ui.importing.folder_page import FolderPage
from bamstudio.ui.importing.measures_page import MeasuresPage
from bamstudio.ui.importing.page import WizardPage
from bamstudio.ui.importing.promises_page import PromisesPage
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.background import Background
from bamstudio.ui.kit.error_label import ErrorLabel
from bamstudio.ui.manual.reader import Reader, Visit
from bamstudio.workspace.log_copies import copy_logs

_TOPIC = "from-a-log.md"
_HELP_WIDTH = 380


class Wizard(QDialog):
    """The wizard leads the user through its pages, and then writes the project."""

    def __init__(self, parent: QWidget, logs: Sequence[Path]) -> None:
        super().__init__(parent)
        self._log = log = UnknownLog(logs)
        self.setWindowTitle(f"New project from {logs[0].name}{f' and {len(logs) - 1:,} more' if logs[1:] else ''}")
        self.model: Path | None = None
        self._background = Background(self)
        self.columns, self.ending, self.measures = ColumnsPage(log, self._background), EndingPage(), MeasuresPage()
        self.promises, self.place = PromisesPage(), FolderPage(log)
        self._pages: list[WizardPage] = [self.columns, self.ending, self.measures, self.promises, self.place]
        self._stack = QStackedWidget()
        for page in self._pages:
            self._stack.addWidget(page)
            page.changed.connect(self._show)
        self._steps = [widgets.label(f"{number}  {page.step}") for number, page in enumerate(self._pages, 1)]
        self._question, self._explanation = widgets.label(role="title"), widgets.label(role="muted", wraps=True)
        self.obstacle = ErrorLabel()
        self._back, self.next = (
            widgets.button("Back", partial(self._go, -1)),
            widgets.button("Next", partial(self._go, 1), "primary"),
        )
        self.next.setDefault(True)
        heading = widgets.column(self._question, self._explanation, spacing=2)
        body = widgets.column(heading, self._stack, self.obstacle, spacing=12, margins=(20, 16, 20, 12))
        body.setStretch(1, 1)
        buttons = widgets.row(
            *self._steps,
            None,
            widgets.button("Help", self._toggle_help),
            widgets.button("Cancel", self.reject),
            self._back,
            self.next,
            spacing=14,
            margins=(20, 10, 20, 10),
        )
        self.help = Reader()  # The window's own manual is out of reach while this dialog is open.
        self.help.setFixedWidth(_HELP_WIDTH)
        self.help.hide()
        QShortcut(QKeySequence("F1"), self).activated.connect(self._toggle_help)
        pages = widgets.row(widgets.panel(body, "page"), self.help, spacing=1)
        self.setLayout(widgets.column(pages, buttons, spacing=0))
        self.resize(1000, 660)
        self.finished.connect(self._background.close)
        self._show()

    def _toggle_help(self) -> None:
        is_wanted = self.help.isHidden()
        width = self.width() + (_HELP_WIDTH if is_wanted else -_HELP_WIDTH)
        self.help.setVisible(is_wanted)
        self.resize(width, self.height())
        if is_wanted:
            self.help.go_to(Visit(_TOPIC))

    def _go(self, step: int) -> None:
        project, position = self.columns.project, self._stack.currentIndex() + step
        assert project
        if position < len(self._pages):
            self._pages[position].enter(project)
            self._stack.setCurrentIndex(position)
            self._show()
        elif folder := self.place.folder.path:
            self._create(project, folder)

    def _create(self, project: NewProject, folder: Path) -> None:
        for control in (self._stack, self._back, self.next):
            control.setEnabled(False)
        writing = partial(_write, project, folder, self._log.paths, self.place.keeps_log.isChecked())
        self._background.attempt(writing, self._finish, self._refuse)

    def _finish(self, model: Path) -> None:
        self.model = model
        self.accept()

    def _refuse(self, error: InputError) -> None:
        self._show()
        self.obstacle.show_message(str(error))

    def _show(self) -> None:
        position = self._stack.currentIndex()
        page = self._pages[position]
        self._question.setText(page.question)
        self._explanation.setText(page.explanation)
        self.obstacle.show_message(page.error)
        for at, label in enumerate(self._steps):
            widgets.set_role(label, "heading" if at == position else "muted")
        self._stack.setEnabled(True)
        self._back.setEnabled(position > 0)
        self.next.setText("Create" if page is self.place else "Next")
        self.next.setEnabled(self.columns.project is not None and not page.error)


def _write(project: NewProject, folder: Path, logs: list[Path], keeps_copies: bool) -> Path:
    model = project.write(folder, logs)
    with suppress(InputError):  # Without the copies, the project lists the logs where they are.
        if keeps_copies:
            replace(log_list(model), logs=()).with_logs(copy_logs(logs, folder)).save()
    return model
