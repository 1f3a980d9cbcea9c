"""This module replays a test in the simulator."""

from bamstudio.project.loading import Project
from bamstudio.scenarios.messages import with_messages_read
from bamstudio.scenarios.runner import DEFAULT_START, ScenarioResult, start_of
from bamstudio.simulator.inputs import RunOptions, inputs_for
from bamstudio.ui.simulator.controller import Controller
from bamstudio.ui.simulator.model_run import ReplayedTest


def replay_test(simulation: Controller, project: Project, result: ScenarioResult) -> None:
    """Replay a test up to the step that fails, or else to its end. The user's own run is set aside."""
    if result.case:
        test = with_messages_read(result.case, project)
        options = RunOptions(start_of(test) or DEFAULT_START, test.reorder_delay, test.parameters)
        inputs = list(inputs_for(test, (result.failure and result.failure.line) or 0))
        if simulation.set_aside and simulation.model_run.is_replaceable:
            simulation.update_model()
        else:
            simulation.begin_beside(options)
        simulation.restart(options, inputs)
        simulation.model_run.test = ReplayedTest(result.name, len(inputs))
        simulation.changed.emit()
