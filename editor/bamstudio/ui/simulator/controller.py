"""This module connects the window to the process in which a simulation runs."""

import time
from collections.abc import Callable, Hashable
from dataclasses import replace
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import ErrorCode
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.replay.inputs import Advance, End, Feed, Send
from bamstudio.runtime.agenda import END_OF_TIME
from bamstudio.scenarios.recording import RecordingOptions
from bamstudio.simulator.inputs import (
    AdvanceWithinFeed,
    Breakpoint,
    Generate,
    MoveTo,
    MoveToNext,
    RunOptions,
    Seek,
    SimulatorInput,
)
from bamstudio.simulator.simulation import Simulation
from bamstudio.simulator.snapshot import RunSnapshot, SnapshotRequest, probes_for
from bamstudio.simulator.worker import SimulationProcess, WorkerLostError
from bamstudio.ui.logs.project_feed import OPTIONS, feed_of, logs_state
from bamstudio.ui.session import Session

_POLL_MILLISECONDS = 10
_MIN_TICK_SECONDS = 0.08
_MAX_TICK_SECONDS = 0.5
_NO_SAMPLE = "The project has no file of events to play. In Simulate, use Send for one event or Random for many."


class Controller(QObject):
    """The controller passes inputs to the simulation's process, polls it, and holds the latest snapshot of the run."""

    changed = Signal()
    """This is emitted when the available actions change, as when a model is loaded or the clock plays or pauses."""
    updated = Signal()
    """This is emitted when there is a new snapshot, error or notice to show."""
    stopped = Signal()
    """This is emitted when the run stops at a breakpoint."""
    saved = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.worker: SimulationProcess | None = None
        self.loaded: ProjectSnapshot | None = None
        """This is the project snapshot that the simulation runs, which may be older than the text in the editor."""
        self.snapshot = RunSnapshot()
        self.error_message = self.notice = ""
        self.error_code: ErrorCode | None = None
        """This is the code of `error_message`, if it has one."""
        self.options = _default_options()
        self.lost_inputs: list[SimulatorInput] | None = None
        """These are the inputs of a run whose process has died, kept so that they can be replayed."""
        self.speed: timedelta | None = timedelta(minutes=10)
        """This is how far the clock moves in one real second. None plays the rest of a file as fast as it can."""
        self.is_playing = False
        self.view = SnapshotRequest()
        self.breakpoints: list[Breakpoint] = []
        self._inputs: list[SimulatorInput] = []
        self._played_to: MoveTo | None = None
        """This one input stands in `_inputs` for all the clock ticks of one uninterrupted period of playing."""
        self._played_at = 0.0
        self._plays_feed = False
        self._logs_state: Hashable = None
        """While the run is of the project's logs, this tells which of them it has and how they were read."""
        self._wants_logs = True
        self._waits_for_trust = self._runs_once_trusted = self._was_stuck = False
        self._poll = QTimer(self, interval=_POLL_MILLISECONDS)
        self._poll.timeout.connect(self._exchange)
        session.switched.connect(self._leave_other_model)
        session.trusted.connect(self._begin_once_trusted)
        session.selected.connect(self._probe)
        session.analysed.connect(self._probe)
        session.analysed.connect(self._follow_logs)
        self.updated.connect(lambda: session.set_live_values(self.snapshot.probed))

    @property
    def is_ready(self) -> bool:
        return self.loaded is not None

    @property
    def zone(self) -> tzinfo:
        """Return the time zone of the model that the simulation runs."""
        return self.loaded.project.model.zone if self.loaded and self.loaded.project else UTC

    @property
    def is_out_of_date(self) -> bool:
        return bool(self.loaded and self._session.current and self.loaded.sources != self._session.snapshot.sources)

    @property
    def is_idle(self) -> bool:
        return self.worker is None or self.worker.is_idle

    @property
    def is_stuck(self) -> bool:
        """Return whether the process seems to hang, which only a project's own Python code can cause."""
        return bool(self.worker and self.worker.is_overdue and self._session.has_python)

    @property
    def shows_logs(self) -> bool:
        """Tell whether the run is of the project's logs, and so follows them as they change."""
        return self._logs_state is not None

    @property
    def is_reading(self) -> bool:
        """Tell whether the run's first files are still being read, so that it has nothing to show yet."""
        return self.is_playing and not self.snapshot.clock and self.first_feed is not None

    @property
    def first_feed(self) -> Feed | None:
        return next((given for given in self._inputs if isinstance(given, Feed)), None)

    @property
    def fed_files(self) -> tuple[Path, ...]:
        return tuple(dict.fromkeys(file for given in self._inputs if isinstance(given, Feed) for file in given.files))

    def update_model(self) -> None:
        """Replay the inputs so far on the model as it is now, if that can run."""
        self._session.catch_up()
        snapshot = self._session.snapshot
        self._waits_for_trust = self._session.needs_trust
        if snapshot.can_run and not self._session.needs_trust and (self.loaded is None or self.is_out_of_date):
            self.loaded = snapshot
            self._call(Simulation.load, snapshot.path, snapshot.sources, self.options)
            self._call(Simulation.break_on, self.breakpoints)
            self._probe()
        self._follow_logs()
        self.changed.emit()
        self.updated.emit()

    def run(self) -> None:
        """Play the project's logs or else its sample, unless the user has begun a run."""
        self._runs_once_trusted = self._session.needs_trust
        if self.loaded and not self._inputs and self._has_logs:
            self._play_logs()
        elif self.loaded and not self._inputs and (samples := self.loaded.sample_files):
            self.play(Feed((samples[0],), OPTIONS))
        elif self.snapshot.waiting_count:
            self._set_playing(True)
        elif self.loaded and not self._inputs:
            self.notice = _NO_SAMPLE
            self.updated.emit()

    def want_logs(self) -> None:
        """Have the run show the project's logs, now or as soon as its model is loaded."""
        self._wants_logs = not self.shows_logs
        if self.loaded:
            self.update_model()

    def play(self, source: Feed | Generate) -> None:
        """Play events on top of the run. A second feed might repeat the first, so use `refeed` for that."""
        self.add(source)
        self._set_playing(True)
        self._plays_feed = True

    def refeed(self, feed: Feed) -> None:
        """Go through the run again with this feed in place of all earlier ones, and play on from there."""
        position = next((at for at, given in enumerate(self._inputs) if isinstance(given, Feed)), 0)
        inputs: list[SimulatorInput] = [given for given in self._inputs if not isinstance(given, Feed)]
        self.restart(self.options, [*inputs[:position], feed, *inputs[position:]])
        self._set_playing(True)
        self._plays_feed = True

    def resume(self, otherwise: str) -> None:
        """Play the events that wait or have been rewound. If there are none, show the notice `otherwise`."""
        if self.snapshot.waiting_count or self.snapshot.position < self.snapshot.moment_count:
            self._set_playing(True)
        else:
            self.notice = otherwise
            self.updated.emit()

    def add(self, given: SimulatorInput) -> None:
        """Pass an input to the simulation, and remember it in case the process dies."""
        self.error_message, self.notice, self.lost_inputs, self._played_to = "", "", None, None
        self._inputs.append(given)
        self._call(Simulation.add, given)

    def seek(self, position: int) -> None:
        """Pause, and move the run to this position on its timeline."""
        self._set_playing(False)
        self.add(Seek(position))

    def play_or_pause(self) -> None:
        self._set_playing(not (self.is_playing or self.snapshot.is_busy))

    def set_speed(self, speed: timedelta | None) -> None:
        self.speed = speed
        self._call(Simulation.stop)
        self.changed.emit()

    def move_to_next(self, only_timers: bool = False) -> None:
        self.add(MoveToNext(only_timers))

    def set_reorder_delay(self, delay: timedelta | None) -> None:
        if self.loaded and delay != self.options.reorder_delay:
            self.options = replace(self.options, reorder_delay=delay)
            self._call(Simulation.load, self.loaded.path, self.loaded.sources, self.options)

    def break_on(self, breakpoints: list[Breakpoint]) -> None:
        self.breakpoints = breakpoints
        self._call(Simulation.break_on, breakpoints)

    def save_test(self, options: RecordingOptions) -> None:
        self.error_message = ""
        self._call(Simulation.save_test, options)

    def save_report(self, path: Path, gadgets: list[Gadget]) -> None:
        self.error_message = ""
        self._call(Simulation.save_report, path, replace(self.view, gadgets=tuple(gadgets)))

    def reset(self) -> None:
        self.restart(replace(_default_options(), reorder_delay=self.options.reorder_delay), [])

    def restart(self, options: RunOptions, inputs: list[SimulatorInput]) -> None:
        """Discard the current run, and start another with these options and inputs."""
        self._set_playing(False)
        self.options, self._inputs, self.error_message, self.notice = options, [], "", ""
        self._logs_state, self._wants_logs = None, False
        self.watch(moment=None, question=None, chosen=())
        self._call(Simulation.reset, options)
        for given in inputs:
            self.add(given)
        self.changed.emit()

    def abandon(self) -> None:
        """End the process, and keep the inputs for `replay_lost`."""
        has_answered = self.worker and self.worker.has_answered
        self.lost_inputs, self._wants_logs = self._inputs, False
        self.close()
        if has_answered:  # One that cannot even start would be started for ever.
            self.update_model()
        self.changed.emit()
        self.updated.emit()

    def replay_lost(self) -> None:
        inputs, self.lost_inputs = self.lost_inputs or [], None
        self.update_model()
        self.restart(self.options, inputs)

    def watch(self, **changes: Any) -> None:
        """Change which data the snapshots carry. The keywords are fields of `SnapshotRequest`."""
        self.view = replace(self.view, **changes)
        if self.worker:
            self.worker.watch(self.view)
        self._poll.start()

    def close(self) -> None:
        self._poll.stop()
        if self.worker:
            self.worker.close()
        self.worker, self.loaded, self.snapshot, self._inputs = None, None, RunSnapshot(), []
        self.is_playing = self._plays_feed = False
        self._logs_state = None

    @property
    def _has_logs(self) -> bool:
        return bool(self._session.snapshot.log_list.logs or self._session.snapshot.log_errors)

    def _follow_logs(self) -> None:
        """Play the project's logs at full speed if they are wanted, or if the run has them as they no longer are."""
        if not (self.loaded and self._session.current) or self.is_out_of_date:
            return
        snapshot = self._session.snapshot
        is_wanted, self._wants_logs = self._wants_logs and self._has_logs, False
        if not is_wanted and not (self.shows_logs and self._logs_state != logs_state(snapshot)):
            return
        has_own_events = any(isinstance(given, Send | End | Generate) for given in self._inputs)
        self.set_speed(None)
        if has_own_events and not is_wanted and snapshot.log_list.logs and not snapshot.log_errors:
            self.refeed(feed_of(snapshot.log_list))
            self._logs_state = logs_state(snapshot)
        else:
            self.reset()
            self._play_logs()

    def _play_logs(self) -> None:
        snapshot = self._session.snapshot
        self._logs_state = logs_state(snapshot)
        if snapshot.log_errors:  # The figures of the other logs alone would pass for those of all.
            error = snapshot.log_errors[0]
            self.error_message, self.error_code = f"{error.at(snapshot.log_list.file.name, error.line)}", None
            self.updated.emit()
        elif snapshot.log_list.logs:
            self.play(feed_of(snapshot.log_list))

    def _set_playing(self, is_playing: bool) -> None:
        snapshot = self.snapshot
        self.is_playing, self._played_at = is_playing, time.monotonic()
        self._plays_feed = is_playing and bool(snapshot.waiting_count or snapshot.position < snapshot.moment_count)
        if is_playing:
            self.notice = ""
        else:
            self._call(Simulation.stop)
        self._poll.start()
        self.changed.emit()

    def _call(self, method: Callable[..., None], *arguments: Any) -> None:
        self.worker = self.worker or SimulationProcess()
        self.worker.call(method, *arguments)
        self._poll.start()

    def _exchange(self) -> None:
        worker = self.worker
        if worker:
            worker.watch(self.view)
        if worker is None or (worker.is_idle and not self.is_playing):
            self._poll.stop()
            return
        try:
            if snapshot := worker.exchange():
                self._receive_snapshot(snapshot)
            if self.is_playing and worker.is_idle and time.monotonic() - self._played_at > _MIN_TICK_SECONDS:
                self._tick()
                worker.exchange()
        except WorkerLostError:
            self.abandon()
        if self.is_stuck != self._was_stuck:
            self._was_stuck = self.is_stuck
            self.updated.emit()

    def _begin_once_trusted(self) -> None:
        if self._waits_for_trust:
            self.update_model()
        if self._runs_once_trusted:
            self.run()

    def _receive_snapshot(self, snapshot: RunSnapshot) -> None:
        old, self.snapshot = self.snapshot, snapshot
        if snapshot.error_message:
            self.error_message, self.error_code = snapshot.error_message, snapshot.error_code
        if self._played_to and snapshot.clock:
            self._played_to.time = snapshot.clock
        is_played = self._plays_feed and self.is_idle and not snapshot.waiting_count
        if self.is_playing and (snapshot.stopped_for or snapshot.error_message or (is_played and self._played_to)):
            self._set_playing(False)
        if snapshot.stopped_for:
            self.notice = f"Stopped at a breakpoint: {snapshot.stopped_for}."
            self.stopped.emit()
        if snapshot.notice:
            self.notice = snapshot.notice
            self.saved.emit()
        if _action_state(old) != _action_state(snapshot):
            self.changed.emit()
        self.updated.emit()

    def _tick(self) -> None:
        """Advance the playing clock in proportion to the real time since the last tick."""
        before, self._played_at = self._played_at, time.monotonic()
        if self._played_to is None:
            self._played_to = MoveTo(self.snapshot.clock or self.options.start)
            self._inputs.append(self._played_to)
        duration = (self.speed or timedelta(days=30)) * min(self._played_at - before, _MAX_TICK_SECONDS)
        if self.speed is None and self._plays_feed:
            self._call(Simulation.add, MoveTo(END_OF_TIME, stops_with_feed=True))
        else:
            self._call(Simulation.add, AdvanceWithinFeed(duration) if self._plays_feed else Advance(duration))

    def _probe(self) -> None:
        """Ask for the live values of the selected element's expressions."""
        if self.loaded and (element := self._session.element) and (project := self._session.snapshot.project):
            self.watch(probes=probes_for(element.owner, project.analysis))

    def _leave_other_model(self) -> None:
        current = self._session.current
        self._waits_for_trust = self._runs_once_trusted = False
        self._wants_logs = not (self.loaded and current and current.path == self.loaded.path)
        if self.loaded and self._wants_logs:
            self.close()
            self.options, self.breakpoints, self.lost_inputs = _default_options(), [], None
            self.error_message = self.notice = ""
            self.changed.emit()
            self.updated.emit()


def _default_options() -> RunOptions:
    return RunOptions(datetime.now(UTC).replace(second=0, microsecond=0))


def _action_state(snapshot: RunSnapshot) -> tuple[bool, ...]:
    """Return the parts of a snapshot that decide which actions are enabled."""
    return snapshot.has_next, snapshot.has_timer, snapshot.is_busy, snapshot.position > 0, bool(snapshot.steps)
