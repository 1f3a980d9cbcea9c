"""This module assembles the Dashboard mode."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial
from pathlib import Path

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QFileDialog, QMenu, QPushButton, QWidget

from bamstudio.dashboard.layouts import automatic_layout
from bamstudio.editing.edit import Place
from bamstudio.errors import InputError
from bamstudio.project.loading import Project
from bamstudio.ui.actions.commands import Commands
from bamstudio.ui.dashboard.arranging import Arranger
from bamstudio.ui.dashboard.card_grid import CardGrid
from bamstudio.ui.dashboard.hint import Hint
from bamstudio.ui.dashboard.layout_file import choose_gadgets, chosen_gadgets
from bamstudio.ui.dashboard.parameter_links import ParameterLinks
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.picker import Picker
from bamstudio.ui.logs.actions import LogActions
from bamstudio.ui.session import Session
from bamstudio.ui.simulator.clock_bar import ClockBar
from bamstudio.ui.simulator.controller import Controller
from bamstudio.ui.simulator.notice import RunNotice
from bamstudio.workspace.output_kinds import REPORT
from bamstudio.workspace.outputs import check_outputs

_PERIODS = {
    "The whole run": None,
    "Last hour": timedelta(hours=1),
    "Last 24 hours": timedelta(days=1),
    "Last 7 days": timedelta(days=7),
    "Last 30 days": timedelta(days=30),
    "Last 365 days": timedelta(days=365),
}
_ABOUT_PERIODS = "Narrows trends and alerts, and keeps only the instances created in it. KPIs have their own periods."


class DashboardMode(QWidget):
    """The Dashboard mode shows gadgets in rows, with figures from the running simulation."""

    def __init__(
        self,
        session: Session,
        simulation: Controller,
        commands: Commands,
        logs: LogActions,
        show_problems: Callable[[], None],
        go_to: Callable[[Place], None],
    ) -> None:
        super().__init__()
        self._session = session
        self._simulation = simulation
        self._layout_error = ""
        self.board = CardGrid()
        self.board.requests_changed.connect(self._watch)
        self.arranger = Arranger(session, self.board)
        self.period = Picker("Period", characters=13)
        self.period.offer({name: name for name in _PERIODS})
        self.period.setToolTip(widgets.tooltip(_ABOUT_PERIODS))
        self.period.activated.connect(self._watch)
        self._automatic = widgets.button(
            "Automatic layout", partial(choose_gadgets, session, "Reset the dashboard", None)
        )
        self._tools = [
            widgets.button("Add a gadget", self.arranger.add),
            widgets.button("Save as a report…", self._save_report),
        ]
        self.load = QPushButton("Load a log")
        ways = QMenu(self.load)
        ways.addAction("Add it to the project…", logs.choose)
        ways.addAction("Add a folder of logs…", logs.choose_folder)
        ways.addAction("Show it on its own…", logs.choose_to_show)
        ways.addSeparator()
        whole = ways.addAction("Show all logs of the project", simulation.want_logs)
        ways.aboutToShow.connect(
            lambda: whole.setEnabled(bool(session.snapshot.log_list.logs) and not simulation.shows_logs)
        )
        self.load.setMenu(ways)
        self.hint = Hint(session, simulation, go_to, commands["Simulate"].trigger)
        self.parameters = ParameterLinks(go_to)
        self.clock_bar = ClockBar(simulation, commands, self.period, self.load)
        self.notice = RunNotice(session, simulation, logs, show_problems)
        middle = widgets.row(self.board, self.arranger.panel, spacing=1)
        foot = widgets.row(self.parameters, *self._tools, self._automatic, margins=(10, 3, 10, 3))
        foot.setStretch(0, 1)
        layout = widgets.column(self.clock_bar, self.notice, self.hint, middle, foot, spacing=0)
        layout.setStretchFactor(middle, 1)
        self.setLayout(layout)
        session.analysed.connect(self._follow_model)
        simulation.changed.connect(self._lay_out)
        simulation.updated.connect(self._show)

    @property
    def _project(self) -> Project | None:
        snapshot = self._simulation.loaded
        return snapshot.project if snapshot and self._session.current else None

    def showEvent(self, event: QShowEvent) -> None:
        self._lay_out()

    def hideEvent(self, event: QHideEvent) -> None:
        self._simulation.watch(gadgets=())

    def _follow_model(self) -> None:
        if self.isVisible() and self._session.current:
            self._simulation.update_model()

    def _lay_out(self) -> None:
        if not self.isVisible():
            return
        project, chosen, self._layout_error = self._project, None, ""
        try:
            chosen = chosen_gadgets(self._session.snapshot) if project else []
        except InputError as error:
            self._layout_error = f"The layout cannot be read, so this is the automatic one. {error}"
        gadgets = automatic_layout(project) if project and chosen is None else chosen or []
        self.arranger.show_gadgets(gadgets, project)
        for tool in self._tools:
            tool.setEnabled(project is not None and not self._layout_error)
        self.parameters.show_project(project)
        self.load.setEnabled(project is not None)
        self._automatic.setEnabled(project is not None and (chosen is not None or bool(self._layout_error)))
        self._watch()

    def _watch(self) -> None:
        self._simulation.watch(gadgets=self.board.requested, period=_PERIODS[self.period.currentData()])
        self._show()

    def _show(self) -> None:
        snapshot, project = self._simulation.snapshot, self._project
        if not (project and self.isVisible()):
            self.hint.hide()
            return
        self.board.show_figures(dict(zip(snapshot.view.gadgets, snapshot.figures, strict=False)), project)
        self.board.mark_stale(self._simulation.is_out_of_date and snapshot.clock is not None)
        self.hint.follow(self._layout_error)

    def _save_report(self) -> None:
        default_path = self._session.model.path.with_suffix(".html")
        dialog = QFileDialog(self, "Save as a report", str(default_path), "Web pages (*.html)")
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix("html")
        if dialog.exec():
            path = Path(dialog.selectedFiles()[0])
            try:
                check_outputs([(path, REPORT)], self._project)
                self._simulation.save_report(path, [card.as_shown for card in self.board.cards])
            except InputError as error:
                self._session.refused.emit(str(error))
        dialog.deleteLater()
