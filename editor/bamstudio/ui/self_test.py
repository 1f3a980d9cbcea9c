"""The self-test drives the real window through an example, to show that an installation is complete."""

import sys
import time
from collections.abc import Callable, Iterator
from traceback import format_exception_only

from PySide6.QtCore import QEventLoop, QTimer

from bamstudio.errors import counted
from bamstudio.ui.application import start_application
from bamstudio.ui.window import MainWindow
from bamstudio.validation.problems import Problem, Severity
from bamstudio.workspace.examples import bundled_examples

_EXAMPLE = "CashMachines.mm"
_VALID, _PLANTED = 'expression="cash lt ', 'expression="no_such_metric lt '
_SECONDS_PER_STEP = 30
_POLL_MILLISECONDS = 20


class StepError(Exception):
    """This error says that a step of the self-test failed, and why."""

    pass


def passed_steps() -> Iterator[str]:
    """Run the steps and yield a line for each that passes. The caller must give the window its own data folder."""
    _application = start_application()
    self_test = _SelfTest()
    steps = {
        "Open an example": self_test.open_example,
        "Find a planted error": self_test.find_planted_error,
        "Draw the flow": self_test.draw_flow,
        "Simulate": self_test.simulate,
        "Run the scenarios": self_test.run_scenarios,
    }
    try:
        for name, step in steps.items():
            try:
                result = step()
            except Exception as error:
                cause = error if isinstance(error, StepError) else format_exception_only(error)[-1].strip()
                raise StepError(f"{name}: {cause}") from error
            yield f"{name}: {result}"
    finally:
        self_test.end()


class _SelfTest:
    """This class holds the window under test, and has a method for each step."""

    def __init__(self) -> None:
        self._window: MainWindow
        self._errors: list[BaseException] = []
        sys.excepthook = lambda _kind, error, _trace: self._errors.append(error)  # Errors in Qt slots end here.

    def open_example(self) -> str:
        window = self._window = MainWindow()
        window.show()
        self._wait("the window to show", window.windowHandle().isExposed)
        example = next((bundled for bundled in bundled_examples() if bundled.model.name == _EXAMPLE), None)
        if example is None:
            raise StepError(f"{_EXAMPLE} is not among the examples")
        window.session.switch_to(window.session.workspace.open(example.own_copy()))
        _require(window.session.snapshot.can_run, f"it has errors: {'; '.join(self._listed_errors())}")
        return example.title

    def find_planted_error(self) -> str:
        session = self._window.session
        path = session.model.path
        session.type_text(path, session.snapshot.texts[path].replace(_VALID, _PLANTED, 1), run=self)
        self._wait("the model to be checked", lambda: not session.model.is_stale)
        found = [error for error in self._listed_errors() if "no_such_metric" in error]
        _require(found, "it is not among the problems")
        session.undo()
        _require(session.snapshot.can_run, "it is still there after Undo")
        return found[0]

    def draw_flow(self) -> str:
        mode = self._window.modes.model
        mode.tabs.setCurrentWidget(mode.flow)
        self._wait("the layout", lambda: mode.flow.layout() is not None and mode.flow.view.drawn is not None)
        scene, picture = mode.flow.view.drawn, mode.flow.view.viewport().grab().toImage()
        blank = picture.copy()
        blank.fill(picture.pixelColor(0, 0))
        if not (scene and scene.nodes) or picture == blank:
            raise StepError("the picture is empty")
        return counted(len(scene.nodes), "node")

    def simulate(self) -> str:
        simulation = self._window.simulation
        simulation.set_speed(None)
        self._window.modes.run_model()
        self._wait("the simulator's process", lambda: simulation.is_idle and not simulation.is_playing)
        snapshot = simulation.snapshot
        _require(simulation.model_run.lost_inputs is None, "the simulator's process ended")
        _require(not simulation.model_run.error_message, simulation.model_run.error_message)
        _require(not snapshot.failure_count, f"{counted(snapshot.failure_count, 'event')} failed")
        _require(snapshot.alert_count, "the sample events raised no alert")
        return f"{counted(snapshot.event_count, 'event')} and {counted(snapshot.alert_count, 'alert')}"

    def run_scenarios(self) -> str:
        table = self._window.modes.show_tests().results
        self._wait("the results", lambda: bool(table.rows))
        for result in table.rows:
            _require(not result.failure, f"{result.name}: {result.failure}")
        return f"{counted(len(table.rows), 'test')} passed"

    def end(self) -> None:
        if hasattr(self, "_window"):  # Closing it would ask whether to save a planted error that a step left.
            self._window.files.autosave.stop()
            self._window.simulation.close()
            self._window.session.close()
        sys.excepthook = sys.__excepthook__

    def _listed_errors(self) -> list[str]:
        problems = [row for row in self._window.modes.model.below.problems.table.rows if isinstance(row, Problem)]
        return [f"{problem.code}: {problem.message}" for problem in problems if problem.severity is Severity.ERROR]

    def _wait(self, what: str, is_done: Callable[[], bool]) -> None:
        deadline = time.monotonic() + _SECONDS_PER_STEP
        while time.monotonic() < deadline:
            loop = QEventLoop()
            QTimer.singleShot(_POLL_MILLISECONDS, loop.quit)
            loop.exec()
            if self._errors:
                raise self._errors[0]
            if is_done():
                return
        raise StepError(f"waited {_SECONDS_PER_STEP} seconds for {what}")


def _require(condition: object, message: str) -> None:
    if not condition:
        raise StepError(message)
