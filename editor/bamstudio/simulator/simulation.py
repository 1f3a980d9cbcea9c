"""This module queues the window's requests, and carries them out on a run of the present version of the model."""

import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from bamstudio import garbage_collection
from bamstudio.dashboard.figures import Figure
from bamstudio.dashboard.html_report import Report
from bamstudio.errors import InputError, counted
from bamstudio.explore.case_list import Listing
from bamstudio.explore.filters import CaseFilter
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.project.loading import project_of_texts
from bamstudio.replay.inputs import Advance
from bamstudio.replay.results.exports import export_cases
from bamstudio.scenarios.recording import RecordingOptions, save_scenario
from bamstudio.simulator.differences import Comparison, compare_runs
from bamstudio.simulator.inputs import Breakpoint, MoveTo, RunOptions, Seek, SimulatorInput, Step, WholeRun
from bamstudio.simulator.instance_ref import InstanceRef
from bamstudio.simulator.lanes.source import LaneSource
from bamstudio.simulator.probes import probed
from bamstudio.simulator.run import Run
from bamstudio.simulator.snapshot import RunSnapshot, SnapshotRequest, WrittenTests
from bamstudio.simulator.snapshot_builder import figures_of, snapshot_of
from bamstudio.simulator.what_if import WhatIf
from bamstudio.validation.validator import require_valid

_MOMENTS_HELD_TWICE = 50_000
"""A longer run gives up its past while it is repeated on a new model, since both would take too much memory."""
_Job = SimulatorInput | partial[Iterator[None]]
_Sources = tuple[Path, Mapping[Path, str], RunOptions, int]


class Simulation:
    """A simulation owns the current run, and repeats it whenever the model changes.

    Loading, inputs and saving are only queued, and `work` then does them in order.
    """

    def __init__(self) -> None:
        self._run: Run | None = None
        self._lanes: LaneSource | None = None
        self._sources: _Sources | None = None
        self._breakpoints: Sequence[Breakpoint] = ()
        self._waiting: deque[_Job] = deque()
        self._job: _Job | None = None
        self._work: Iterator[None] | None = None
        self._comparison: Comparison | None = None
        self._what_if: WhatIf | None = None
        self._version = 0
        self._error: InputError | None = None
        self._notice = self._stopped_for = ""
        self._written: list[WrittenTests] = []

    @property
    def is_busy(self) -> bool:
        return bool(self._work or self._waiting)

    def load(self, path: Path, texts: Mapping[Path, str], options: RunOptions, version: int = 0) -> None:
        """Queue a run of an error-free model through all that has happened.

        `texts` are its `ProjectSnapshot.sources`. Snapshots have its `version` from when the run has caught up.
        """
        self.stop()
        self._sources = path, texts, options, version
        self._waiting.append(partial(self._loading, self._sources))

    def reset(self, options: RunOptions) -> None:
        self._waiting.clear()
        self._run = self._lanes = self._work = self._job = self._comparison = self._what_if = None
        if self._sources:
            self.load(*self._sources[:2], options, self._sources[3])

    def break_on(self, breakpoints: Sequence[Breakpoint]) -> None:
        self._breakpoints = breakpoints
        if self._run:
            self._run.break_on(breakpoints)

    def add(self, given: SimulatorInput) -> None:
        if isinstance(given, Seek) and self._waiting and isinstance(self._waiting[-1], Seek):
            self._waiting.pop()  # A drag on the timeline sends many seeks, and only the last one matters.
        self._waiting.append(given)

    def save_test(self, options: RecordingOptions, file: Path) -> None:
        self._waiting.append(partial(self._saving, options, file))

    def write_tests(self, subject: InstanceRef | WholeRun | str) -> None:
        """Queue writing a test of a case, of the run or, given a rule's id, of one kept and one violated case.

        A later snapshot has the text, for the window to add to the project.
        """
        self._waiting.append(partial(self._writing_tests, subject))

    def save_report(self, path: Path, request: SnapshotRequest) -> None:
        self._waiting.append(partial(self._reporting, path, request))

    def save_cases(self, path: Path, case_filter: CaseFilter, listing: Listing) -> None:
        self._waiting.append(partial(self._exporting, path, case_filter, listing))

    def stop_comparing(self) -> None:
        """Forget the results from before the edits so far. The next edit is compared with the present model."""
        self._what_if = None

    def stop(self) -> None:
        """Cut short the last input, if it is a move of the clock."""
        if self._waiting:
            if isinstance(self._waiting[-1], MoveTo | Advance):
                self._waiting.pop()
        elif isinstance(self._job, MoveTo | Advance):
            self._work = self._job = None

    def work(self, seconds: float) -> None:
        """Do queued work for about this many seconds, or until there is none left."""
        deadline = time.monotonic() + seconds
        while self.is_busy and time.monotonic() < deadline:
            try:
                self._work = self._work or self._begin(self._waiting.popleft())
                next(self._work)
            except StopIteration:
                self._finish()
            except InputError as error:
                self._error = error
                self._finish()

    def snapshot(self, request: SnapshotRequest) -> RunSnapshot:
        """Return the requested view of the run, with any error, notice or stop that is new since the last one."""
        snapshot = snapshot_of(self._run, request, self.is_busy) if self._run else RunSnapshot(is_busy=self.is_busy)
        snapshot.version = self._version
        is_replaying = self._sources is not None and self._sources[3] != self._version
        if self._run and (is_replaying or not self.is_busy):  # Typing goes on while a long run is replayed.
            snapshot.probed = dict(probed(self._run, request.probes, request.instance))
        if self._lanes and request.lanes and not self.is_busy:
            snapshot.lanes = self._lanes.lanes(
                request.instance or (snapshot.focus and snapshot.focus.reference), request.lanes
            )
        if self._comparison:
            snapshot.differences, snapshot.changed_nodes = self._comparison
        if self._what_if and self._run and snapshot.figures:
            snapshot.before_and_after = self._what_if.view(self._run, request, snapshot.figures)
        if self._error:
            snapshot.error_message, snapshot.error_code = str(self._error), self._error.code
        snapshot.notice, snapshot.stopped_for = self._notice, self._stopped_for
        snapshot.written, self._written = self._written, []
        self._error, self._notice, self._stopped_for = None, "", ""
        return snapshot

    def _begin(self, job: _Job) -> Iterator[None]:
        self._job = job
        if not isinstance(job, partial | Seek | Step):  # The earlier results would be of other data.
            self._what_if = None
        return job() if isinstance(job, partial) else self._run.take(job) if self._run else iter(())

    def _finish(self) -> None:
        self._work = self._job = None
        if self._run:
            self._run.timeline.checkpoint_if_due()
            if self._run.stopped_for:
                self._stopped_for, self._run.stopped_for = self._run.stopped_for, ""
                self._waiting = deque(job for job in self._waiting if not isinstance(job, MoveTo | Advance))

    def _loading(self, sources: _Sources) -> Iterator[None]:
        if self._run and sources is not self._sources:
            return  # A later edit has replaced these sources. Without a run, the inputs up to that edit would be lost.
        garbage_collection.free_dropped()
        path, texts, options, version = sources
        try:
            # The window sends a model with Python code only once the user has trusted it.
            run = Run(require_valid(project_of_texts(path, texts, options.parameters, trusts_code=True)), options)
        except InputError as error:
            if not self._run or self._run.timeline.history.has_values:
                raise
            # The run that is to stay has already given up its past, so it is repeated.
            run, version, self._error = Run(self._run.project, self._run.options), self._version, error
        if (earlier := self._run) and earlier.engine.clock:
            if earlier.timeline.position > _MOMENTS_HELD_TWICE and not earlier.timeline.is_rewound:
                earlier.forget_past()
            for _ in run.repeat(earlier):
                yield
                if sources is not self._sources:
                    return
            with earlier.timeline.at_end():
                self._comparison = compare_runs(earlier, run)
            run.rewind_like(earlier)
            self._keep_comparing(earlier, run)
        run.break_on(self._breakpoints)
        self._run, self._lanes, self._version = run, LaneSource(run), version

    def _keep_comparing(self, earlier: Run, run: Run) -> None:
        """Compare a run with the one from before this series of edits. At the first edit, that is the earlier one."""
        what_if = (self._what_if or WhatIf(earlier)) if run.options == earlier.options else None
        with run.timeline.at_end():
            self._what_if = what_if if what_if and what_if.compare(run.engine) else None

    def _saving(self, options: RecordingOptions, file: Path) -> Iterator[None]:
        if self._run:
            save_scenario(self._run.recorded(), options, file)
            self._notice = f"The test is saved in {file.name}."
        yield

    def _writing_tests(self, subject: InstanceRef | WholeRun | str) -> Iterator[None]:
        # This brings in the runner of scenarios, which would delay the window's start.
        from bamstudio.simulator.case_tests.writing import written_case, written_rule_cases, written_run

        if (run := self._run) and isinstance(subject, WholeRun):
            self._written.append(written_run(run, subject))
        elif run and not isinstance(subject, WholeRun):
            writing = written_rule_cases(run, subject) if isinstance(subject, str) else written_case(run, subject)
            written = yield from writing
            self._written.append(written)

    def _exporting(self, path: Path, case_filter: CaseFilter, listing: Listing) -> Iterator[None]:
        if self._run:
            count = export_cases(self._run.case_logs.log(case_filter), listing, self._run.account, path)
            self._notice = f"{path.name} is saved, with {counted(count, 'case')}."
        yield

    def _reporting(self, path: Path, request: SnapshotRequest) -> Iterator[None]:
        if run := self._run:
            log = run.case_logs.log(request.filter) if run.engine.population.contexts else None

            def figures(gadgets: Sequence[Gadget]) -> list[Figure]:
                return figures_of(run, replace(request, gadgets=tuple(gadgets)))

            Report(run.engine, run.account, list(run.sources), request.gadgets, figures, log).write(path)
            self._notice = f"The report is saved in {path.name}."
        yield
