"""This module gives the window's views and commands the run of the current model."""

from dataclasses import replace
from datetime import UTC, timedelta, tzinfo
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.explore.case_list import Listing
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.replay.inputs import Feed
from bamstudio.scenarios.recording import RecordingOptions
from bamstudio.simulator.inputs import (
    Breakpoint,
    Generate,
    MoveToNext,
    RunOptions,
    Seek,
    SimulatorInput,
    Step,
    WholeRun,
)
from bamstudio.simulator.instance_ref import InstanceRef
from bamstudio.simulator.simulation import Simulation
from bamstudio.simulator.snapshot import LiveRequest, RunSnapshot, SnapshotRequest
from bamstudio.simulator.worker import WorkerLostError
from bamstudio.ui.logs.project_feed import OPTIONS
from bamstudio.ui.session import Session
from bamstudio.ui.simulator.edit_follower import EditFollower
from bamstudio.ui.simulator.model_run import ModelRun, ShownExample, default_options
from bamstudio.ui.simulator.playback import Playback
from bamstudio.ui.simulator.project_logs import follow_logs, has_logs, play_logs

_POLL_MILLISECONDS = 10
_NO_SAMPLE = "The project has no file of events to play. In Simulate, use Send for one event or Random for many."


class Controller(QObject):
    """The controller passes inputs to the current model's run, polls its process, and signals what has changed.

    The runs of the other open models wait as they are.
    """

    changed = Signal()
    """This is emitted when the available actions change, as when a model is loaded or the clock plays or pauses."""
    updated = Signal()
    """This is emitted when there is a new snapshot, error or notice to show, or the run has become out of date."""
    stopped = Signal()
    """This is emitted when the run stops at a breakpoint."""
    saving = Signal(Path)
    saved = Signal(str)
    """This is emitted with a sentence about the file that the run has written."""
    written = Signal(object)
    """This is emitted with the `WrittenTests` that `write_tests` has asked for."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.view = SnapshotRequest()
        self._poll = QTimer(self, interval=_POLL_MILLISECONDS)
        self._poll.timeout.connect(self._exchange)
        self._playback = Playback(ModelRun(self._poll.start))
        self._by_model: dict[Path | None, Playback] = {None: self._playback}
        self._waits_for_trust = self._runs_once_trusted = self._was_stuck = False
        session.switched.connect(self._switch)
        session.trusted.connect(self._begin_once_trusted)
        session.analysed.connect(self._follow_logs)
        self._edits = EditFollower(session, self)

    @property
    def model_run(self) -> ModelRun:
        return self._playback.run

    @property
    def snapshot(self) -> RunSnapshot:
        return self.model_run.snapshot

    @property
    def loaded(self) -> ProjectSnapshot | None:
        return self.model_run.loaded

    @property
    def zone(self) -> tzinfo:
        """Return the time zone of the model that the simulation runs."""
        return self.loaded.project.model.zone if self.loaded and self.loaded.project else UTC

    @property
    def speed(self) -> timedelta | None:
        return self._playback.speed

    @property
    def is_ready(self) -> bool:
        return self.loaded is not None

    @property
    def is_playing(self) -> bool:
        return self._playback.is_playing

    @property
    def is_idle(self) -> bool:
        return self.model_run.is_idle and not self._edits.is_waiting

    @property
    def lags(self) -> bool:
        """Tell whether the model has changed since it was last sent to the simulation."""
        return bool(self.loaded and self._session.current and self.loaded.sources != self._session.snapshot.sources)

    @property
    def is_out_of_date(self) -> bool:
        """Tell whether the snapshot has the results of another model than the one in the editor."""
        model = self._session.current
        return model is not None and (self.lags or self.model_run.is_behind(model))

    @property
    def is_stuck(self) -> bool:
        """Return whether the process seems to hang, which only a project's own Python code can cause."""
        return bool((worker := self.model_run.worker) and worker.is_overdue and self._session.has_python)

    @property
    def shows_logs(self) -> bool:
        """Tell whether the run is of the project's logs, and so follows them as they change."""
        return self.model_run.logs_state is not None

    @property
    def set_aside(self) -> ModelRun | None:
        """Return the run that waits while another is on show, if there is one."""
        return self._playback.earlier.run if self._playback.earlier else None

    @property
    def is_reading(self) -> bool:
        """Tell whether the run's first files are still being read, so that it has nothing to show yet."""
        return self.is_playing and not self.snapshot.clock and bool(self.model_run.feeds)

    def update_model(self) -> None:
        """Replay the inputs so far on the model as it is now, if that can run."""
        self._session.catch_up()
        self._waits_for_trust = self._session.needs_trust
        if self._session.snapshot.can_run and not self._session.needs_trust and (self.loaded is None or self.lags):
            self.model_run.load(self._session.snapshot)
            self._edits.probe()
        self._follow_logs()
        self._announce()

    def run(self) -> None:
        """Play the project's logs or else its sample, unless the user has begun a run."""
        if self.model_run.is_replaceable and not self.snapshot.is_partial:
            self.go_back()
        self._runs_once_trusted = self._session.needs_trust
        loaded = None if self.model_run.inputs else self.loaded
        if loaded and has_logs(self._session.snapshot):
            play_logs(self, self._session.snapshot)
        elif loaded and loaded.sample_files:
            self.play(Feed((loaded.sample_files[0],), OPTIONS))
        elif self.snapshot.is_partial:
            self._play()
        elif loaded:
            self.show_notice(_NO_SAMPLE)

    def want_logs(self) -> None:
        """Have the run show the project's logs, now or as soon as its model is loaded."""
        while self.set_aside:
            self.go_back()
        self.model_run.wants_logs = not self.shows_logs
        if self.loaded:
            self.update_model()

    def play(self, source: Feed | Generate) -> None:
        """Play events on top of the run. A second feed might repeat the first, so use `refeed` for that."""
        self.add(source)
        self._play(has_new_feed=True)

    def refeed(self, feed: Feed) -> None:
        """Go through the run again with this feed in place of all earlier ones, and play on from there."""
        earlier = self.model_run.inputs
        position = next((at for at, given in enumerate(earlier) if isinstance(given, Feed)), 0)
        inputs: list[SimulatorInput] = [given for given in earlier if not isinstance(given, Feed)]
        self.restart(self.model_run.options, [*inputs[:position], feed, *inputs[position:]])
        self._play(has_new_feed=True)

    def resume(self, otherwise: str) -> None:
        """Play the events that wait or have been rewound. If there are none, show the notice `otherwise`."""
        if self.snapshot.is_partial:
            self._play()
        else:
            self.show_notice(otherwise)

    def add(self, given: SimulatorInput) -> None:
        """Pass an input to the simulation, after any edit that still waits to be replayed."""
        if self._edits.is_waiting and not isinstance(given, Seek | Step):
            self._edits.replay_now()
        self.model_run.add(given)

    def seek(self, position: int) -> None:
        """Pause, and move the run to this position on its timeline."""
        self._pause()
        self.add(Seek(position))

    def step_back(self) -> None:
        self._pause()
        self.add(Step(is_back=True, instance=self._on_canvas))

    def play_or_pause(self) -> None:
        (self._pause if self.is_playing or self.snapshot.is_busy else self._play)()

    def set_speed(self, speed: timedelta | None) -> None:
        self._playback.speed = speed
        self.model_run.call(Simulation.stop)
        self.changed.emit()

    def move_to_next(self, only_timers: bool = False) -> None:
        if self._on_canvas is not None and self.snapshot.position < self.snapshot.moment_count and not only_timers:
            self.add(Step(is_back=False, instance=self._on_canvas))
        else:
            self.add(MoveToNext(only_timers))

    def set_reorder_delay(self, delay: timedelta | None) -> None:
        run = self.model_run
        if run.loaded and delay != run.options.reorder_delay:
            run.options = replace(run.options, reorder_delay=delay)
            run.load(run.loaded)

    def break_on(self, breakpoints: list[Breakpoint]) -> None:
        self.model_run.breakpoints = breakpoints
        self.model_run.call(Simulation.break_on, breakpoints)
        self._announce()

    def save_test(self, options: RecordingOptions, file: Path) -> None:
        self.model_run.error_message = ""
        self.model_run.call(Simulation.save_test, options, file)

    def write_tests(self, subject: InstanceRef | WholeRun | str) -> None:
        """Have a test written of a case or the run, or tests of the rule with this id. `written` brings the result."""
        self.update_model()
        self.model_run.error_message = ""
        self.model_run.call(Simulation.write_tests, subject)

    def save_report(self, path: Path, gadgets: list[Gadget]) -> None:
        self.model_run.error_message = ""
        self.model_run.call(Simulation.save_report, path, replace(self.view, gadgets=tuple(gadgets)))
        self.saving.emit(path)

    def save_cases(self, path: Path, listing: Listing) -> None:
        self.model_run.error_message = ""
        self.model_run.call(Simulation.save_cases, path, self.view.filter, listing)
        self.saving.emit(path)

    def show_notice(self, notice: str) -> None:
        self.model_run.notice, self.model_run.stopped_for = notice, ""
        self.updated.emit()

    def show_error(self, message: str) -> None:
        self.model_run.error_message, self.model_run.error_code = message, None
        self.updated.emit()

    def reset(self) -> None:
        self.restart(replace(default_options(), reorder_delay=self.model_run.options.reorder_delay), [])

    def restart(self, options: RunOptions, inputs: list[SimulatorInput], example: ShownExample | None = None) -> None:
        """Discard the current run, and start another with these options and inputs, which may be an example's."""
        self.model_run.example = example
        self._pause()
        self.model_run.reset(options)
        self._forget_choices()
        for given in inputs:
            self.model_run.add(given)
        self.changed.emit()

    def begin_beside(self, options: RunOptions) -> None:
        """Set the current run aside, in its own process, and begin an empty one. `go_back` takes it up again."""
        self._pause()
        run = ModelRun(self._poll.start)
        run.wants_logs, run.options, run.example = False, options, self.model_run.example
        self._take_up(Playback(run, self._playback))
        self.update_model()

    def go_back(self) -> None:
        """End the current run, and take up the one that was set aside for it."""
        if earlier := self._playback.earlier:
            self.model_run.close()
            self._take_up(earlier)
            self.update_model()

    def abandon(self) -> None:
        """End the process, and keep the inputs for `replay_lost`."""
        run = self.model_run
        has_answered = run.worker and run.worker.has_answered
        run.lost_inputs, run.wants_logs = run.inputs, False
        run.close()
        self._playback.pause()
        if has_answered:  # One that cannot even start would be started for ever.
            self.update_model()
        self._announce()

    def replay_lost(self) -> None:
        run = self.model_run
        inputs, run.lost_inputs = run.lost_inputs or [], None
        self.update_model()
        self.restart(run.options, inputs, run.example)

    def watch(self, **changes: Any) -> None:
        """Change which data the snapshots carry. The keywords are fields of `SnapshotRequest`."""
        self.view = replace(self.view, **changes)
        if self.model_run.worker:
            self.model_run.worker.watch(self.view)
        self._poll.start()

    def watch_live(self, **changes: Any) -> None:
        """Ask for the figures of a canvas. The keywords are fields of `LiveRequest`."""
        self.watch(live=(self.view.live or LiveRequest())._replace(**changes))

    def follow(self, instance: InstanceRef | None, is_of_all: bool = False) -> None:
        """Show this instance in all views. With None, show all instances or else the one last reached."""
        self.model_run.instance, self.model_run.is_of_all = instance, is_of_all
        self.watch(instance=instance, is_of_all=is_of_all)

    def close(self) -> None:
        self._poll.stop()
        for playback in self._by_model.values():
            playback.close()

    @property
    def _on_canvas(self) -> int | None:
        """Return the number of the instance that is chosen for a canvas. Steps pass over the moments of all others."""
        chosen, live = self.view.instance, self.snapshot.live
        if not (chosen and live):
            return None
        # After a replay, only the run knows the instance's number.
        return ((self.snapshot.view.instance == chosen and live.instance) or chosen).number

    def _play(self, has_new_feed: bool = False) -> None:
        self._playback.play(has_new_feed)
        if has_new_feed and self.model_run.instance is None:  # The latest instance would be another one at each look.
            self.follow(None, is_of_all=True)
        self._poll.start()
        self.changed.emit()

    def _pause(self) -> None:
        self._playback.pause()
        self.changed.emit()

    def _announce(self) -> None:
        self.changed.emit()
        self.updated.emit()

    def _forget_choices(self) -> None:
        live = self.view.live and self.view.live._replace(moment=None, question=None)
        self.watch(moment=None, question=None, chosen=(), live=live)
        self.follow(self.model_run.instance, self.model_run.is_of_all)

    def _follow_logs(self) -> None:
        if self.loaded and self._session.current and not self.lags:
            follow_logs(self, self._session.snapshot)

    def _exchange(self) -> None:
        worker = self.model_run.worker
        if worker:
            worker.watch(self.view)
        if worker is None or (worker.is_idle and not self.is_playing):
            self._poll.stop()
            return
        try:
            if snapshot := worker.exchange():
                self._receive(snapshot)
            if self._playback.is_due:
                self._playback.tick()
                worker.exchange()
        except WorkerLostError:
            self.abandon()
        if self.is_stuck != self._was_stuck:
            self._was_stuck = self.is_stuck
            self.updated.emit()

    def _receive(self, snapshot: RunSnapshot) -> None:
        before = self._action_state()
        self.model_run.receive(snapshot)
        self._playback.follow_snapshot()
        if snapshot.stopped_for:
            self.follow(None)  # The stop may be about another instance than the one on show.
            self.stopped.emit()
        if snapshot.notice:
            self.saved.emit(snapshot.notice)
        if before != self._action_state():
            self.changed.emit()
        self.updated.emit()
        for tests in snapshot.written:
            self.written.emit(tests)

    def _action_state(self) -> tuple[bool, ...]:
        """Return the facts that decide which actions are enabled."""
        run = self.snapshot
        return self.is_playing, run.has_next, run.has_timer, run.is_busy, run.position > 0, bool(run.steps)

    def _take_up(self, playback: Playback) -> None:
        self._playback = self._by_model[self._session.model.path] = playback
        self._forget_choices()

    def _begin_once_trusted(self) -> None:
        if self._waits_for_trust:
            self.update_model()
        if self._runs_once_trusted:
            self.run()

    def _switch(self) -> None:
        """Take up the run of the model that has become the current one, and end those of closed models."""
        session, earlier = self._session, self._playback
        for path in self._by_model.keys() - {None, *(model.path for model in session.workspace.models)}:
            self._by_model.pop(path).close()
        path = session.current.path if session.current else None
        self._playback = self._by_model.setdefault(path, Playback(ModelRun(self._poll.start)))
        self._waits_for_trust = self._runs_once_trusted = False
        if self._playback is not earlier:
            self._forget_choices()
            self._announce()
