"""This module keeps a run in step with the list of its project's logs."""

from typing import TYPE_CHECKING

from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.replay.inputs import End, Send
from bamstudio.simulator.inputs import Generate
from bamstudio.ui.logs.project_feed import feed_of, logs_state

if TYPE_CHECKING:
    from bamstudio.ui.simulator.controller import Controller


def has_logs(snapshot: ProjectSnapshot) -> bool:
    return bool(snapshot.log_list.logs or snapshot.log_errors)


def follow_logs(simulation: "Controller", snapshot: ProjectSnapshot) -> None:
    """Play the project's logs at full speed if they are wanted, or if the run has them as they no longer are."""
    run = simulation.model_run
    is_wanted, run.wants_logs = run.wants_logs and has_logs(snapshot), False
    if not is_wanted and not (simulation.shows_logs and run.logs_state != logs_state(snapshot)):
        return
    has_own_events = any(isinstance(given, Send | End | Generate) for given in run.inputs)
    simulation.set_speed(None)
    if has_own_events and not is_wanted and snapshot.log_list.logs and not snapshot.log_errors:
        simulation.refeed(feed_of(snapshot.log_list))
        run.logs_state = logs_state(snapshot)
    else:
        simulation.reset()
        play_logs(simulation, snapshot)


def play_logs(simulation: "Controller", snapshot: ProjectSnapshot) -> None:
    simulation.model_run.logs_state = logs_state(snapshot)
    if snapshot.log_errors:  # The figures of the other logs alone would pass for those of all.
        error = snapshot.log_errors[0]
        simulation.show_error(str(error.at(snapshot.log_list.file.name, error.line)))
    elif snapshot.log_list.logs:
        simulation.play(feed_of(snapshot.log_list))
