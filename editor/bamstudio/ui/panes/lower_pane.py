"""This module defines the pane of tabs below the editor."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QTabWidget, QWidget

from bamstudio.errors import InputError
from bamstudio.ui.flow.tab import FlowTab
from bamstudio.ui.kit import widgets
from bamstudio.ui.panes.changes import ChangesView
from bamstudio.ui.panes.problems import ProblemsView
from bamstudio.ui.panes.usages import UsagesView
from bamstudio.ui.session import Session


class LowerPane(QTabWidget):
    """The lower pane holds the Problems, Usages, Flow and Changes tabs."""

    wanted = Signal(bool)
    """This asks the Model mode to open (True) or hide (False) the pane."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.problems = ProblemsView(session)
        self.usages = UsagesView(session)
        self.flow = FlowTab(session)
        self.changes = ChangesView(session)
        for view, title in (
            (self.problems, "Problems"),
            (self.usages, "Usages"),
            (self.flow, "Flow"),
            (self.changes, "Changes"),
        ):
            self.addTab(view, title)
        hide_button = widgets.icon_button("chevron-down", "Hide this pane", lambda: self.wanted.emit(False))
        self.setCornerWidget(widgets.panel(widgets.row(self.problems.controls, hide_button, margins=(0, 0, 4, 2))))
        self.currentChanged.connect(lambda position: self.problems.controls.setVisible(position == 0))
        session.analysed.connect(self._show_count)
        session.tests.changed.connect(self._show_count)
        session.switched.connect(self._end_comparison)
        self.changes.compared.connect(self._follow_comparison)
        self._end_comparison()

    def show_view(self, view: QWidget) -> None:
        """Open the pane, switch to one of its tabs and give that tab the focus."""
        self.wanted.emit(True)
        self.setCurrentWidget(view)
        view.setFocus()

    def show_usages(self) -> None:
        self.show_view(self.usages)
        self.usages.follow()

    def choose_comparison(self) -> None:
        start = str(self._session.model.folder.path)
        if name := QFileDialog.getOpenFileName(self, "Compare with", start, "Monitor models (*.mm);;All files (*)")[0]:
            self.compare_with(Path(name))

    def compare_with(self, path: Path) -> None:
        try:
            self.changes.compare_with(path)
        except InputError as error:
            self._session.refused.emit(str(error))
            return
        self.setTabVisible(self.indexOf(self.changes), True)
        self.show_view(self.changes)

    def _follow_comparison(self) -> None:
        if self.changes.other is None:
            self._end_comparison()

    def _end_comparison(self) -> None:
        is_unreadable = self._session.current and self._session.snapshot.project is None
        if self.currentWidget() is self.changes or is_unreadable:
            self.setCurrentWidget(self.problems)
        self.setTabVisible(self.indexOf(self.changes), False)

    def _show_count(self) -> None:
        count = len(self._session.problems)
        self.setTabEnabled(self.indexOf(self.flow), bool(self._session.current and self._session.snapshot.project))
        self.setTabText(0, f"Problems ({count:,})" if count else "Problems")
