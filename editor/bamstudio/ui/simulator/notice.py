"""This module holds the banner that reports on the simulation's state."""

from collections.abc import Callable

from bamstudio.errors import ErrorCode, counted
from bamstudio.ui.kit.banner import Banner
from bamstudio.ui.logs.actions import Choices, LogActions
from bamstudio.ui.session import Session
from bamstudio.ui.simulator.controller import Controller
from bamstudio.ui.trust import ask_for_trust
from bamstudio.validation.problems import Severity

_LOST = "The simulation's process has ended, and the run with it. The model is untouched."
_STUCK = "The simulation has not answered for some seconds. The model's Python code may be in an endless loop."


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
        simulation = self._simulation
        errors = self._session.snapshot.errors if self._session.current else []
        if errors and not simulation.model_run.error_message:
            consequence = "this run is of its last good state" if simulation.is_ready else "it cannot run yet"
            message = f"The model has {counted(len(errors), 'error')}, so {consequence}."
            self._tell(message, Severity.WARNING, {"Show problems": self._show_problems})
        elif self._session.needs_trust:
            ask_for_trust(self, self._session)
        elif simulation.is_stuck:
            self._tell(_STUCK, Severity.WARNING, {"End the run": simulation.abandon})
        elif simulation.model_run.lost_inputs is not None:
            self._tell(_LOST, Severity.ERROR, {"Replay the events": simulation.replay_lost})
        elif simulation.model_run.error_message and simulation.model_run.error_code is ErrorCode.PARTIAL_OVERLAP:
            self._tell(simulation.model_run.error_message, Severity.WARNING, self._logs.overlap_choices())
        elif simulation.model_run.error_message and simulation.shows_logs and self._session.snapshot.log_errors:
            self._tell(simulation.model_run.error_message, Severity.ERROR, {"Show problems": self._show_problems})
        else:
            self._tell(
                simulation.model_run.error_message or simulation.model_run.notice,
                Severity.ERROR if simulation.model_run.error_message else Severity.NOTICE,
                {},
            )

    def _tell(self, message: str, severity: Severity, choices: Choices) -> None:
        if message != self.text:
            self.show_message(message, severity, choices)
