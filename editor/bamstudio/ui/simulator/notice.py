"""This module holds the banner that reports on the simulation's state."""

from collections.abc import Callable

from bamstudio.ui.kit.banner import Banner
from bamstudio.ui.logs.actions import LogActions
from bamstudio.ui.session import Session
from bamstudio.ui.simulator.controller import Controller
from bamstudio.ui.simulator.run_messages import run_message
from bamstudio.ui.trust import ask_for_trust


class RunNotice(Banner):
    """The run notice says why a run is not what the user may expect, and what came of the last request."""

    def __init__(
        self, session: Session, simulation: Controller, logs: LogActions, show_problems: Callable[[], None]
    ) -> None:
        super().__init__()
        self._session = session
        self._simulation = simulation
        self._logs = logs
        self._show_problems = show_problems
        simulation.updated.connect(self._show)

    def _show(self) -> None:
        message = run_message(self._session, self._simulation, self._logs, self._show_problems)
        if self._session.needs_trust and not self._session.snapshot.errors:
            ask_for_trust(self, self._session)
        elif message.text != self.text:
            self.show_message(*message)
