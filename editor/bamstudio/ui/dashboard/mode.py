"""The Dashboard mode: gadgets in rows, fed by the simulation."""

from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QFileDialog, QMenu, QPushButton, QWidget

from bamstudio.analysis.cubes import CREATION
from bamstudio.editing.edit import Place
from bamstudio.errors import InputError
from bamstudio.project.dashboards import Gadget
from bamstudio.project.folders import dashboard_file
from bamstudio.project.loading import Project
from bamstudio.reporting.layouts import automatic_layout
from bamstudio.simulation.live.inputs import Feed
from bamstudio.ui.actions.commands import Commands
from bamstudio.ui.actions.log_import import LOG_SUFFIXES
from bamstudio.ui.dashboard.board import Board
from bamstudio.ui.dashboard.gadget_panel import GadgetPanel
from bamstudio.ui.dashboard.layout_file import choose_gadgets, chosen_gadgets
from bamstudio.ui.dashboard.parameter_links import ParameterLinks
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.banner import Banner
from bamstudio.ui.kit.picker import Picker
from bamstudio.ui.session import Session
from bamstudio.ui.simulator.clock_bar import ClockBar
from bamstudio.ui.simulator.controller import Controller
from bamstudio.ui.simulator.notice import RunNotice
from bamstudio.validation.problems import Severity

_PERIODS = {
    "The whole run": None,
    "Last hour": timedelta(hours=1),
    "Last 24 hours": timedelta(days=1),
    "Last 7 days": timedelta(days=7),
    "Last 30 days": timedelta(days=30),
    "Last 365 days": timedelta(days=365),
}
_LOGS = f"Event logs (*{' *'.join(LOG_SUFFIXES)});;All files (*)"
_ABOUT_PERIODS = "Narrows trends and alerts, and keeps only the instances created in it. KPIs have their own periods."


class DashboardMode(QWidget):
    def __init__(
        self,
        session: Session,
        simulation: Controller,
        commands: Commands,
        show_problems: Callable[[], None],
        go_to: Callable[[Place], None],
    ) -> None:
        super().__init__()
        self._session = session
        self._simulation = simulation
        self._commands = commands
        self._go_to = go_to
        self.gadgets: list[Gadget] = []
        self._edited: int | None = None
        self._trouble = ""
        self.period = Picker("Period", characters=13)
        self.period.offer({name: name for name in _PERIODS})
        self.period.setToolTip(widgets.tooltip(_ABOUT_PERIODS))
        self.period.activated.connect(self._watch)
        self._automatic = widgets.button(
            "Automatic layout", partial(choose_gadgets, session, "Reset the dashboard", None)
        )
        self._tools = [
            widgets.button("Add a gadget", self._add),
            widgets.button("Save as a report…", self._save_report),
        ]
        self.load, ways = QPushButton("Load a log"), QMenu(self)
        ways.addAction("In place of this run…", partial(self._load, is_added=False))
        ways.addAction("Added to this run…", partial(self._load, is_added=True))
        self.load.setMenu(ways)
        self.hint, self.board = Banner(), Board()
        self.board.asked_more.connect(self._watch)
        self.panel = GadgetPanel(self._move, self._remove, partial(self._edit, None))
        self.panel.changed.connect(self._replace)
        self.panel.typed.connect(self._type)
        middle = widgets.row(self.board, self.panel, spacing=1)
        bar = ClockBar(simulation, commands, [self.period, self.load, *self._tools])
        self.parameters = ParameterLinks(go_to)
        foot = widgets.row(self.parameters, self._automatic, margins=(10, 3, 10, 3))
        foot.setStretch(0, 1)
        notice = RunNotice(session, simulation, show_problems)
        layout = widgets.column(bar, notice, self.hint, middle, foot, spacing=0)
        layout.setStretch(3, 1)
        self.setLayout(layout)
        session.studied.connect(self._follow_model)
        simulation.changed.connect(self._lay_out)
        simulation.updated.connect(self._show)

    @property
    def _project(self) -> Project | None:
        study = self._simulation.study
        return study.project if study and self._session.current else None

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
        project, chosen, self._trouble = self._project, None, ""
        try:
            chosen = chosen_gadgets(self._session.study) if project else []
        except InputError as error:
            self._trouble = f"The layout cannot be read, so this is the automatic one. {error}"
        gadgets = automatic_layout(project) if project and chosen is None else chosen or []
        if gadgets != self.gadgets:
            self.gadgets = gadgets
            self._build()
        for tool in self._tools:
            tool.setEnabled(project is not None and not self._trouble)
        self.parameters.show_project(project)
        self.load.setEnabled(project is not None)
        self._automatic.setEnabled(project is not None and (chosen is not None or bool(self._trouble)))
        self._edit(self._edited if self._edited in range(len(gadgets)) else None)
        self._watch()

    def _build(self) -> None:
        scrolled = self.board.page.verticalScrollBar().value()
        self.board.lay_out(
            self.gadgets,
            lambda at: widgets.icon_button("pencil-outline", "Change this gadget", partial(self._edit, at)),
        )
        QTimer.singleShot(0, self, partial(self._scroll, scrolled))

    def _scroll(self, position: int) -> None:
        self.board.page.verticalScrollBar().setValue(position)
        if self._edited is not None:
            self.board.page.ensureWidgetVisible(self.board.cards[self._edited])

    def _watch(self) -> None:
        self._simulation.watch(gadgets=self.board.asked, period=_PERIODS[self.period.currentData()])
        self._show()

    def _show(self) -> None:
        snapshot, project = self._simulation.snapshot, self._project
        if not (project and self.isVisible()):
            self.hint.hide()
            return
        self.board.show_figures(dict(zip(snapshot.view.gadgets, snapshot.figures, strict=False)), project)
        self._show_hint(project.model.path, is_blank=not (snapshot.position or snapshot.waiting_count))

    def _show_hint(self, model: Path, is_blank: bool) -> None:
        text = self._trouble or "The dashboard follows the simulation, in which nothing has happened yet." * is_blank
        if text == self.hint.text:
            return
        choices: dict[str, Callable[[], object]] = {"Edit its text": partial(self._go_to, Place(dashboard_file(model)))}
        if not self._trouble:
            choices = {f"Replay {each.name}": self._replay for each in self._session.study.sample_files[:1]}
            choices["Send events"] = self._commands["Simulate"].trigger
        self.hint.tell(text, Severity.WARNING if self._trouble else Severity.NOTICE, choices)

    def _replay(self) -> None:
        self._simulation.reset()
        self._simulation.set_speed(None)
        self._simulation.run()

    def _load(self, is_added: bool) -> None:
        name, _ = QFileDialog.getOpenFileName(self, "Load a log", str(self._session.model.path.parent), _LOGS)
        if not name:
            return
        if not is_added:
            self._simulation.reset()
        self._simulation.set_speed(None)
        self._simulation.play(Feed(Path(name)))

    def _edit(self, position: int | None) -> None:
        self._edited = position
        for at, card in enumerate(self.board.cards):
            widgets.set_role(card, "edited gadget" if at == position else "gadget")
        self.panel.setVisible(position is not None)
        if position is not None and (project := self._project):
            self.panel.show_gadget(self.gadgets[position], project)
            self.panel.earlier.setEnabled(position > 0)
            self.panel.later.setEnabled(position < len(self.gadgets) - 1)

    def _change(self, label: str, gadgets: list[Gadget], edited: int | None) -> None:
        self._edited = edited
        choose_gadgets(self._session, label, gadgets)

    def _add(self) -> None:
        self._session.catch_up()
        assert self._project
        first = Gadget("bar", cube=next(iter(self._project.cubes)), by=CREATION)
        self._change("Add gadget", [*self.gadgets, first], len(self.gadgets))
        self.panel.pickers["Data"].setFocus()

    def _replace(self, gadget: Gadget) -> None:
        if self._edited is not None:
            gadgets = [gadget if at == self._edited else each for at, each in enumerate(self.gadgets)]
            self._change("Change gadget", gadgets, self._edited)

    def _type(self, field: str, text: str) -> None:
        change: dict[str, Any] = {field: text}
        gadgets = [replace(each, **change) if at == self._edited else each for at, each in enumerate(self.gadgets)]
        choose_gadgets(self._session, f"Change {field}", gadgets, run=(self, self._edited, field))

    def _move(self, step: int) -> None:
        self._session.catch_up()
        assert self._edited is not None
        gadgets = list(self.gadgets)
        gadgets.insert(self._edited + step, gadgets.pop(self._edited))
        self._change("Move gadget", gadgets, self._edited + step)

    def _remove(self) -> None:
        self._session.catch_up()
        self._change("Remove gadget", [each for at, each in enumerate(self.gadgets) if at != self._edited], None)

    def _save_report(self) -> None:
        usual = self._session.model.path.with_suffix(".html")
        dialog = QFileDialog(self, "Save as a report", str(usual), "Web pages (*.html)")
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix("html")
        if dialog.exec():
            self._simulation.save_report(Path(dialog.selectedFiles()[0]), [card.as_shown for card in self.board.cards])
        dialog.deleteLater()
