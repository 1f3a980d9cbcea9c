"""This module assembles the Dashboard mode."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QFileDialog, QMenu, QPushButton, QWidget

from bamstudio.dashboard.case_conditions import narrowed
from bamstudio.dashboard.layouts import automatic_layout
from bamstudio.editing.edit import Place
from bamstudio.errors import InputError
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.project.loading import Project
from bamstudio.ui.actions.commands import Commands
from bamstudio.ui.dashboard.arranging import Arranger
from bamstudio.ui.dashboard.card_grid import CardGrid
from bamstudio.ui.dashboard.hint import Hint
from bamstudio.ui.dashboard.layout_file import choose_gadgets, chosen_gadgets
from bamstudio.ui.dashboard.parameter_field import ParameterField
from bamstudio.ui.dashboard.what_if import WhatIfPanel
from bamstudio.ui.explore.explorer import Explorer
from bamstudio.ui.explore.filter_bar import FilterBar
from bamstudio.ui.kit import widgets
from bamstudio.ui.logs.actions import LogActions
from bamstudio.ui.simulator.clock_bar import ClockBar
from bamstudio.ui.simulator.notice import RunNotice
from bamstudio.workspace.output_kinds import REPORT
from bamstudio.workspace.outputs import check_outputs


class DashboardMode(QWidget):
    """The Dashboard mode shows gadgets in rows, with figures of the cases that the filter leaves."""

    def __init__(
        self,
        explorer: Explorer,
        commands: Commands,
        logs: LogActions,
        show_problems: Callable[[], None],
        go_to: Callable[[Place], None],
    ) -> None:
        super().__init__()
        self._explorer = explorer
        self._session, self._simulation = session, simulation = explorer.session, explorer.simulation
        self._layout_error = ""
        self.board = CardGrid(explores=True)
        self.board.picked.connect(self._pick)
        self.board.case_picked.connect(explorer.open_case)
        self.board.requests_changed.connect(self._watch)
        self.arranger = Arranger(session, self.board, go_to)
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
        self.parameters = ParameterField(session, go_to)
        self.what_if = WhatIfPanel(explorer, self.board)
        self.clock_bar = ClockBar(simulation, commands, self.load)
        self.filter_bar = FilterBar(explorer)
        self.notice = RunNotice(session, simulation, logs, show_problems)
        middle = widgets.row(self.board, self.arranger.panel, spacing=1)
        foot = widgets.row(self.parameters, *self._tools, self._automatic, margins=(10, 3, 10, 3))
        foot.setStretch(0, 1)
        layout = widgets.column(
            self.clock_bar, self.filter_bar, self.notice, self.hint, middle, self.what_if, foot, spacing=0
        )
        layout.setStretchFactor(middle, 1)
        self.setLayout(layout)
        session.analysed.connect(self._follow_model)
        simulation.changed.connect(self._lay_out)
        simulation.updated.connect(self._show)

    @property
    def _project(self) -> Project | None:
        return self._explorer.project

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
        self._simulation.watch(gadgets=self.board.requested)
        self._show()

    def _show(self) -> None:
        snapshot, project = self._simulation.snapshot, self._project
        if not (project and self.isVisible()):
            self.hint.hide()
            return
        self.board.show_figures(dict(zip(snapshot.view.gadgets, snapshot.figures, strict=False)), project)
        awaits_filter = snapshot.is_busy and not snapshot.figures
        self.board.mark_stale((self._simulation.is_out_of_date or awaits_filter) and snapshot.clock is not None)
        self.what_if.follow()
        self.hint.follow(self._layout_error)

    def _pick(self, gadget: Gadget) -> None:
        """Add a group to the filter. For a whole figure, or a group that is already chosen, show the cases."""
        explorer = self._explorer
        try:
            chosen = narrowed(explorer.filter, gadget, self._project) if self._project else explorer.filter
        except InputError as error:
            self._session.refused.emit(str(error))
            return
        is_new_group = gadget.within and chosen != explorer.filter
        explorer.set_filter(chosen)
        if not is_new_group:
            explorer.show_cases(greatest_first=f"{gadget.rule}/verdict" if gadget.rule else "")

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
