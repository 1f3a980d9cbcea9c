"""This module says why a run is not what the user may expect, for the banner and for the Model mode's bar."""

from collections.abc import Callable
from typing import NamedTuple

from bamstudio.errors import ErrorCode, counted
from bamstudio.ui.logs.actions import Choices, LogActions
from bamstudio.ui.session import Session
from bamstudio.ui.simulator.controller import Controller
from bamstudio.validation.problems import Severity

_LOST = "The simulation's process has ended, and the run with it. The model is untouched."
_STUCK = "The simulation has not answered for some seconds. The model's Python code may be in an endless loop."
_UNTRUSTED = "The model has Python code, which runs only if you allow it."


class RunMessage(NamedTuple):
    """A run message is a sentence about the run, with what the user can do about it."""

    text: str
    severity: Severity
    choices: Choices


def run_message(
    session: Session, simulation: Controller, logs: LogActions, show_problems: Callable[[], None]
) -> RunMessage:
    """Return the most pressing message. Its text is blank if there is none."""
    run, errors = simulation.model_run, session.snapshot.errors if session.current else []
    if errors and not run.error_message:
        consequence = "this run is of its last good state" if simulation.is_ready else "it cannot run yet"
        message = f"The model has {counted(len(errors), 'error')}, so {consequence}."
        return RunMessage(message, Severity.WARNING, {"Show problems": show_problems})
    if session.needs_trust:
        return RunMessage(_UNTRUSTED, Severity.WARNING, {"Trust this folder": session.trust})
    if simulation.is_stuck:
        return RunMessage(_STUCK, Severity.WARNING, {"End the run": simulation.abandon})
    if run.lost_inputs is not None:
        return RunMessage(_LOST, Severity.ERROR, {"Replay the events": simulation.replay_lost})
    if run.error_message and run.error_code is ErrorCode.PARTIAL_OVERLAP:
        return RunMessage(run.error_message, Severity.WARNING, logs.overlap_choices())
    if run.error_message and simulation.shows_logs and session.snapshot.log_errors:
        return RunMessage(run.error_message, Severity.ERROR, {"Show problems": show_problems})
    if run.error_message:
        return RunMessage(run.error_message, Severity.ERROR, {})
    stop = run.stopped_for and f"Stopped at a breakpoint: {run.stopped_for}."
    return RunMessage(run.notice or stop, Severity.NOTICE, {})
