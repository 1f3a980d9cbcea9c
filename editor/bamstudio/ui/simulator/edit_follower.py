"""This module replays a run after each edit of its model, and asks for the values of the selection's expressions."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer

from bamstudio.simulator.probes import probes_for
from bamstudio.ui.session import Session

if TYPE_CHECKING:
    from bamstudio.ui.simulator.controller import Controller

_PAUSE_MILLISECONDS = 200


class EditFollower(QObject):
    """An edit follower waits for a pause in typing and for the analysis, so that no keystroke is held up."""

    def __init__(self, session: Session, simulation: "Controller") -> None:
        super().__init__(simulation)
        self._session, self._simulation = session, simulation
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._replay_once_analysed)
        for signal in (session.analysed, session.selected):
            signal.connect(self._follow)
        session.edited.connect(self._mark_stale)
        session.closing.connect(self._pause.stop)
        simulation.updated.connect(self._show_values)

    @property
    def is_waiting(self) -> bool:
        return self._pause.isActive()

    @property
    def is_held(self) -> bool:
        """Tell whether the user is in a Python file, whose code must not run while it is half typed."""
        return self._session.place.file in self._session.snapshot.code_files

    def probe(self) -> None:
        """Ask for the live values of the selected element's expressions."""
        session = self._session
        if self._simulation.is_ready and (element := session.element) and (project := session.snapshot.project):
            self._simulation.watch(probes=probes_for(element.owner, project.analysis))

    def replay_now(self) -> None:
        self._pause.stop()
        self._simulation.update_model()

    def _show_values(self) -> None:
        """Pass on the probed values. They are called out of date unless a quick replay is about to renew them."""
        simulation, values = self._simulation, self._simulation.snapshot.probed
        if simulation.is_out_of_date and (simulation.snapshot.is_busy or not self._session.snapshot.can_run):
            values = {expression: f"{text} (out of date)" for expression, text in values.items()}
        self._session.set_live_values(values)

    def _follow(self) -> None:
        if self._session.current and self._simulation.is_ready:
            self.probe()
            if self._simulation.lags and self._session.snapshot.can_run and not self.is_held:
                self._pause.start()
            self._simulation.updated.emit()

    def _mark_stale(self) -> None:
        if self._session.current and self._simulation.is_ready and self._session.model.is_stale:
            self._simulation.updated.emit()

    def _replay_once_analysed(self) -> None:
        if self._session.current and not self._session.model.is_stale and not self.is_held:
            self._simulation.update_model()
