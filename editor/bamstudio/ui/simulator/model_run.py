"""This module holds what the window knows of one open model's run, and the process in which that runs."""

from collections.abc import Callable, Hashable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import ErrorCode
from bamstudio.model.elements import Element
from bamstudio.replay.inputs import Advance, End, Feed, Send
from bamstudio.simulator.breakpoints import carried_over
from bamstudio.simulator.inputs import Breakpoint, RunOptions, Seek, SimulatorInput, Step
from bamstudio.simulator.instance_ref import InstanceRef
from bamstudio.simulator.simulation import Simulation
from bamstudio.simulator.snapshot import RunSnapshot
from bamstudio.simulator.worker import SimulationProcess
from bamstudio.workspace.open_model import OpenModel


def default_options() -> RunOptions:
    return RunOptions(datetime.now(UTC).replace(second=0, microsecond=0))


class ShownExample(NamedTuple):
    """This is an example that a search has found, for the model whose `sources` are given."""

    name: str
    """This says what happens in it, in a sentence without its full stop."""
    element: Element
    start: datetime
    steps: tuple[Send | Advance | End, ...]
    sources: dict[Path, str]
    failure: str = ""


class ReplayedTest(NamedTuple):
    """This names the test that a run began as, and counts the inputs that the test gave it."""

    name: str
    input_count: int


class ModelRun:
    """A model run lasts as long as its model is open. Its process starts with the first call."""

    def __init__(self, on_call: Callable[[], None]) -> None:
        self._on_call = on_call
        self.worker: SimulationProcess | None = None
        self.loaded: ProjectSnapshot | None = None
        """This is the project snapshot that was last sent to the process. It may be older than the editor's text."""
        self.version = 0
        """This counts the loads. A snapshot with a lower version has the results of an earlier model."""
        self.snapshot = RunSnapshot()
        self.options = default_options()
        self.inputs: list[SimulatorInput] = []
        self.lost_inputs: list[SimulatorInput] | None = None
        """These are the inputs of a run whose process has died, kept so that they can be replayed."""
        self.breakpoints: list[Breakpoint] = []
        self.instance: InstanceRef | None = None
        self.is_of_all = False
        self.error_message = self.notice = ""
        self.stopped_for = ""
        """This says why the run stands at a breakpoint, until it goes on or is replayed."""
        self.error_code: ErrorCode | None = None
        """This is the code of `error_message`, if it has one."""
        self.logs_state: Hashable = None
        """While the run is of the project's logs, this tells which of them it has and how they were read."""
        self.wants_logs = True
        self.example: ShownExample | None = None
        self.test: ReplayedTest | None = None
        self.is_just_edited = False
        """This is true from an edit of the model until the run goes on."""

    @property
    def is_idle(self) -> bool:
        return self.worker is None or self.worker.is_idle

    @property
    def is_replaceable(self) -> bool:
        """Tell whether the run is a test's or an example's, to which the user has added nothing."""
        if self.example:
            inputs = tuple(given for given in self.inputs if not isinstance(given, Seek | Step))
            return inputs == self.example.steps[: len(inputs)]
        return bool(self.test and all(isinstance(given, Seek | Step) for given in self.inputs[self.test.input_count :]))

    @property
    def feeds(self) -> list[Feed]:
        return [given for given in self.inputs if isinstance(given, Feed)]

    @property
    def fed_files(self) -> tuple[Path, ...]:
        return tuple(dict.fromkeys(file for feed in self.feeds for file in feed.files))

    def is_behind(self, model: OpenModel) -> bool:
        """Tell whether a replay is under way, or a file that the run depends on has been typed in since it was sent."""
        if self.loaded is None:
            return False
        documents, ran = model.folder.documents, self.loaded.texts
        files = documents.keys() & ran.keys() & self.loaded.sources.keys()
        is_replaying = bool(self.snapshot.clock) and self.snapshot.version != self.version
        return is_replaying or any(documents[file].text != ran[file] for file in files)

    def call(self, method: Callable[..., None], *arguments: Any) -> None:
        """Queue a call of a `Simulation` method."""
        self.worker = self.worker or SimulationProcess()
        self.worker.call(method, *arguments)
        self._on_call()

    def load(self, snapshot: ProjectSnapshot) -> None:
        """Have the inputs so far replayed on this version of the model."""
        if self.breakpoints and self.loaded and self.loaded.project and snapshot.project:
            self.breakpoints = carried_over(self.breakpoints, self.loaded.project.model, snapshot.project.model)
        self.is_just_edited, self.stopped_for = bool(self.inputs), ""
        self.loaded, self.version = snapshot, self.version + 1
        self.call(Simulation.load, snapshot.path, snapshot.sources, self.options, self.version)
        self.call(Simulation.break_on, self.breakpoints)

    def add(self, given: SimulatorInput) -> None:
        """Pass an input to the simulation, and remember it in case the process dies."""
        self.error_message, self.notice, self.lost_inputs = "", "", None
        self.is_just_edited, self.stopped_for = False, ""
        self.inputs.append(given)
        self.call(Simulation.add, given)

    def reset(self, options: RunOptions) -> None:
        self.options, self.inputs, self.error_message, self.notice = options, [], "", ""
        self.logs_state, self.wants_logs, self.instance, self.is_of_all = None, False, None, False
        self.stopped_for, self.test = "", None
        self.call(Simulation.reset, options)

    def receive(self, snapshot: RunSnapshot) -> None:
        self.snapshot = snapshot
        if snapshot.error_message:
            self.error_message, self.error_code = snapshot.error_message, snapshot.error_code
        if snapshot.stopped_for and snapshot.version == self.version:
            self.stopped_for, self.notice = snapshot.stopped_for, ""

    def close(self) -> None:
        if self.worker:
            self.worker.close()
        self.worker, self.loaded, self.snapshot, self.inputs, self.logs_state = None, None, RunSnapshot(), [], None
