"""This module holds the tab that lists what no test has seen, and writes tests for it."""

from collections.abc import Callable
from pathlib import Path

from bamstudio.errors import counted
from bamstudio.model.elements import Element
from bamstudio.simulator.searches import Progress, write_untested
from bamstudio.simulator.snapshot import WrittenTests
from bamstudio.ui.kit import icons
from bamstudio.ui.kit.table import Column
from bamstudio.ui.session import Session
from bamstudio.ui.testing.search_tab import SearchTab

_Missed = tuple[Element, str]
_COLUMNS: list[Column[_Missed]] = [
    Column("Element", lambda row: row[0].owner.name, 200, lambda row: icons.of_element(row[0].owner)),
    Column("No test has seen that", lambda row: row[1]),
]
_CHANGED = "The model was changed while its tests were being written, so they were not added. Write them again."


class Untested(SearchTab[_Missed]):
    """This tab lists the outcomes that the tests do not cover."""

    def __init__(self, session: Session, search: Callable[[Element, str], None]) -> None:
        super().__init__(session, "Outcomes not covered", _COLUMNS, "Write tests for what is untested", self._write)
        self._search = search
        self._progress = ""
        self._result = "", False
        """This is what came of the latest job, and whether that is a problem."""
        self._result_of: dict[Path, str] = {}
        """The result is shown until the model's sources differ from these."""
        self.job.reported.connect(self._take)
        self.job.ended.connect(self._end)
        for signal in (session.tests.changed, session.analysed):
            signal.connect(self._show)
        self._show()

    def show_row(self, row: _Missed) -> None:
        element, outcome = row
        self._session.catch_up()
        tested = self._session.tests.snapshot
        if tested and tested.sources == self._session.snapshot.sources:
            self._search(element, outcome)
        else:  # The element may no longer be where it was.
            self._session.tests.run()

    def _write(self) -> None:
        self._session.catch_up()
        snapshot, self._progress, self._result = self._session.snapshot, "", ("", False)
        self.job.start(write_untested, {file: snapshot.texts[file] for file in snapshot.scenario_files})
        self._show()

    def _take(self, report: Progress | WrittenTests) -> None:
        self._session.catch_up()
        if isinstance(report, Progress):
            self._progress = report.text
        elif self.job.is_outdated:
            self._result = _CHANGED, True
        elif report.text:
            self._session.add_tests(report.name, report.text, report.summary)
        else:
            self._result = report.summary, False
        self._show()

    def _end(self, problem: str) -> None:
        self._result = (problem, True) if problem else self._result
        self._result_of = self._session.snapshot.sources if self._session.current else {}
        self._show()

    def _show(self) -> None:
        tests, job = self._session.tests, self.job
        missed = tests.coverage.missed if tests.coverage else []
        self.table.when_empty = "No outcome is left uncovered." if tests.coverage and tests.is_current else ""
        self.table.set_rows(missed)
        if job.is_running:
            self.say(f"Writing tests… {self._progress}")
        elif self._result[0] and job.is_of_current_model and self._session.snapshot.sources == self._result_of:
            self.say(*self._result)
        elif tests.coverage and not tests.is_current:
            self.say("This list is from before the latest edit.", is_warning=True)
        else:
            self.say(f"No test has seen {counted(len(missed), 'outcome')}." if missed else "")
