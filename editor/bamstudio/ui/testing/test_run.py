"""This module runs the current model's tests after each edit, and keeps the latest results for all views."""

import re
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from bamstudio.editing.edit import Place
from bamstudio.editing.quick_fix import QuickFix
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import counted
from bamstudio.ui.kit.background import Background
from bamstudio.validation.problems import FAILED_TEST, FailedTest
from bamstudio.workspace.settings import UserSettings

if TYPE_CHECKING:
    from bamstudio.scenarios.coverage import Coverage
    from bamstudio.scenarios.failure_sites import FailureSite
    from bamstudio.scenarios.runner import ScenarioResult
    from bamstudio.scenarios.suites import FileRun
    from bamstudio.ui.session import Session

_PAUSE_MILLISECONDS = 350
_FEED_STEP = re.compile(r"\bfeed\W?\s*:")
_SETTING = "tests_run_in_all_modes"


class TestRun(QObject):
    """A test run has the latest results and coverage of the current model's tests. The session owns it.

    The tests run in another process, so that the window never waits for the interpreter.
    """

    changed = Signal()
    """This is emitted when there are new results, when they become outdated, and when a run starts or stops."""

    def __init__(self, session: "Session") -> None:
        super().__init__(session)
        self._session = session
        self.results: list[ScenarioResult] = []
        """These are the latest results, in detail. They stay while they are outdated."""
        self.coverage: Coverage | None = None
        """This is None while only some of the files have results."""
        self.snapshot: ProjectSnapshot | None = None
        """The results and the coverage are of this snapshot."""
        self.runs_in_all_modes = UserSettings().get(_SETTING, True)
        self._runs: dict[Path, FileRun] = {}
        self._unrun: dict[tuple[Path, str], list[ScenarioResult]] = {}
        self._is_on_show = False
        self._tried: ProjectSnapshot | None = None
        """The latest run was started on this snapshot, and may have been stopped."""
        self._announced: tuple[object, ...] = ()
        self._background = Background(self)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._start)
        session.switched.connect(self._forget_other_model)
        session.edited.connect(self._cancel_if_outdated)
        for signal in (session.analysed, session.selected, session.trusted):
            signal.connect(self._follow)
        session.closing.connect(self._pause.stop)
        session.closing.connect(self._background.close)

    @property
    def is_current(self) -> bool:
        """Return whether the results are of the texts as they are now."""
        model = self._session.current
        return bool(model and self.snapshot is model.snapshot and not model.is_stale)

    @property
    def is_running(self) -> bool:
        return self._pause.isActive() or self._background.is_busy

    @property
    def sites(self) -> "list[FailureSite]":
        """Return where each failed test fails, or nothing while the results are outdated."""
        return [site for run in self._runs.values() for site in run.sites] if self.is_current else []

    @property
    def problems(self) -> "dict[FailedTest, FailureSite]":
        """Return the failed tests as problems, but for those whose line the validator has reported."""
        if not (sites := self.sites):
            return {}
        snapshot = self._session.snapshot
        taken = {(problem.file, problem.line) for problem in snapshot.problems}
        found = {_as_problem(site, snapshot): site for site in sites}
        return {problem: site for problem, site in found.items() if (problem.file, problem.line) not in taken}

    @property
    def failures_by_place(self) -> dict[Place, list[str]]:
        """Return the messages of the failed tests, under their files and under the elements whose values differ."""
        messages = defaultdict(list)
        for site in self.sites:
            for place in (Place(site.result.file), *(Place(self._session.model.path, at) for at in site.addresses)):
                messages[place].append(_message(site.result))
        return messages

    @property
    def summary(self) -> str:
        """Return a few words on the state of the tests, or none if the model has no tests."""
        session = self._session
        if not (session.current and session.snapshot.scenario_files):
            return ""
        if self.is_current and self.coverage is None:
            return f"{self._tally} so far; those with logs {'are running…' if self.is_running else 'have not run'}"
        if self.is_running or (session.model.is_stale and self._is_wanted and session.snapshot.can_run):
            return "Running the tests…"
        if self.is_current:
            return self._tally
        if not session.snapshot.can_run:
            return "Tests wait for the errors to be fixed"
        return "Tests wait for your trust" if session.needs_trust else "Tests not run"

    @property
    def listed(self) -> "list[ScenarioResult]":
        """Return the latest results of each file or, if it has none and none are coming soon, its tests as written."""
        from bamstudio.scenarios.suites import tests_not_run

        snapshot, listed, unrun = self._session.snapshot, [], {}
        for file in snapshot.scenario_files:
            text = snapshot.texts[file]
            if (run := self._runs.get(file)) and (run.text == text or self._may_run):
                listed += run.results
            else:
                unrun[file, text] = self._unrun.get((file, text)) or tests_not_run(file, text)
                listed += unrun[file, text]
        self._unrun = unrun
        return listed

    def has_run(self, result: "ScenarioResult") -> bool:
        """Tell whether a listed result is that of a run on the texts as they are now."""
        return self.is_current and any(result is each for each in self.results)

    def fixes_for(self, problem: FailedTest) -> list[QuickFix]:
        from bamstudio.editing.scenarios.accepting import accept, can_accept

        site = self.problems.get(problem)
        if not (site and self.snapshot and any(map(can_accept, steps := site.result.steps))):
            return []
        return [QuickFix("Accept the actual values", partial(accept, site.result, range(len(steps)), self.snapshot))]

    def run(self, is_afresh: bool = False) -> None:
        """Run now the tests that an edit may have changed, or else all, on the texts as they are in the window."""
        self._session.catch_up()
        self._start(is_afresh)

    def stop(self) -> None:
        """End the run. The next edit starts another."""
        self._pause.stop()
        self._background.cancel()
        self._tried = self._session.snapshot
        self._announce()

    def notice_changed_logs(self) -> None:
        """Run the tests again if another program has changed a file that they read."""
        if self.is_current and self._still_valid(self._session.snapshot).keys() != self._runs.keys():
            self._runs, self.snapshot, self._tried = {}, None, None
            self._follow()

    def set_on_show(self, is_on_show: bool) -> None:
        """Note whether a view needs results even if the tests do not run in all modes."""
        self._is_on_show = is_on_show
        self._follow()

    def run_in_all_modes(self, is_on: bool) -> None:
        self.runs_in_all_modes = is_on
        UserSettings().set(**{_SETTING: is_on})

    @property
    def _tally(self) -> str:
        count = len(self.sites) or len(self.results)
        verbs = ("fails", "fail") if self.sites else ("passes", "pass")
        return f"{counted(count, 'test')} {verbs[count != 1]}"

    @property
    def _is_wanted(self) -> bool:
        """Tell whether an edit should start a run. Python code must not run while it is half typed."""
        session = self._session
        return self._is_on_show or (self.runs_in_all_modes and session.place.file not in session.snapshot.code_files)

    def _follow(self) -> None:
        session = self._session
        if session.current and not session.model.is_stale and session.snapshot not in (self._tried, self.snapshot):
            snapshot = session.snapshot
            kept = self._still_valid(snapshot)
            self._background.cancel()
            if self.coverage and self._is_same_model(snapshot) and kept.keys() == set(snapshot.scenario_files):
                self._take(snapshot, (kept, self.coverage))
            elif self._is_wanted and self._may_run and (snapshot.scenario_files or self._is_on_show):
                self._pause.start()
        self._announce()

    @property
    def _may_run(self) -> bool:
        session = self._session
        return bool(session.current and session.snapshot.can_run and not session.needs_trust)

    def _is_same_model(self, snapshot: ProjectSnapshot) -> bool:
        if not (self.snapshot and self.snapshot.project and snapshot.project):
            return False
        return self.snapshot.project.model is snapshot.project.model and self.snapshot.sources == snapshot.sources

    def _still_valid(self, snapshot: ProjectSnapshot) -> "dict[Path, FileRun]":
        """Return the runs of the files that have not changed, unless the model has."""
        files = snapshot.scenario_files if self._is_same_model(snapshot) else ()
        return {file: run for file in files if (run := self._runs.get(file)) and run.holds_for(snapshot.texts[file])}

    def _start(self, is_afresh: bool = False) -> None:
        self._pause.stop()
        if self._may_run:
            snapshot = self._tried = self._session.snapshot
            kept = {} if is_afresh else self._still_valid(snapshot)
            waiting = [file for file in snapshot.scenario_files if file not in kept]
            # A log may take minutes, so the other files report first, unless the user is looking at one with a log.
            slow = [file for file in waiting if _FEED_STEP.search(snapshot.texts[file])]
            quick = [file for file in waiting if file not in slow and self._session.place.file not in slow]
            work = partial(_run_files, snapshot, quick or waiting, kept, self._session.has_python)
            self._background.start(work, partial(self._take, snapshot))
        self._announce()

    def _take(self, snapshot: ProjectSnapshot, outcome: "tuple[dict[Path, FileRun], Coverage]") -> None:
        self._pause.stop()
        self.snapshot, (self._runs, coverage) = snapshot, outcome
        coverage.seen = {item for run in self._runs.values() for item in run.seen}
        self.coverage = coverage if len(self._runs) == len(snapshot.scenario_files) else None
        self.results = [result for run in self._runs.values() for result in run.results]
        self._announced = ()
        if self.coverage is None and self.is_current:
            self._start()
        self._announce()

    def _cancel_if_outdated(self) -> None:
        if self._session.current and self._session.model.is_stale:
            self._pause.stop()
            self._background.cancel()
            self._tried = None
            self._announce()

    def _forget_other_model(self) -> None:
        model, latest = self._session.current, self._tried or self.snapshot
        if not (model and latest and latest.path == model.path):
            self._pause.stop()
            self._background.cancel()
            self.results, self.coverage, self.snapshot, self._tried, self._runs = [], None, None, None, {}
            self._announced = ()

    def _announce(self) -> None:
        if self._announced != (state := (self.is_current, self.summary)):
            self._announced = state
            self.changed.emit()


def _run_files(
    snapshot: ProjectSnapshot, files: list[Path], kept: "dict[Path, FileRun]", trusts_code: bool
) -> "tuple[dict[Path, FileRun], Coverage]":
    """Run some files, and add their runs to those kept. The imports are late, since they would delay the start."""
    from bamstudio.scenarios.coverage import Coverage
    from bamstudio.scenarios.processes import ProjectSource
    from bamstudio.scenarios.suites import run_apart

    assert snapshot.project
    others = {file: snapshot.texts[file] for file in files}
    runs = kept | run_apart(ProjectSource(snapshot.path, snapshot.sources, trusts_code=trusts_code), others)
    return {file: runs[file] for file in snapshot.scenario_files if file in runs}, Coverage(snapshot.project.analysis)


def _message(result: "ScenarioResult") -> str:
    assert result.failure
    return f"{result.failure.message} In the test “{result.name}”." if result.case else result.failure.message


def _as_problem(site: "FailureSite", snapshot: ProjectSnapshot) -> FailedTest:
    result = site.result
    assert result.failure
    element = snapshot.element(Place(snapshot.path, site.addresses[0])) if site.addresses else None
    line, column = result.failure.line or 1, result.failure.column or 1
    return FailedTest(FAILED_TEST, _message(result), result.file, line, column, subject=element.name if element else "")
