"""This module holds the tab that looks for failures that real events could cause."""

from collections.abc import Callable
from typing import NamedTuple

from bamstudio.errors import counted
from bamstudio.model.elements import Element
from bamstudio.scenarios.search.finding import PossibleFailure
from bamstudio.simulator.searches import Progress, search_failures
from bamstudio.simulator.step_words import steps_in_brief
from bamstudio.ui.kit import icons
from bamstudio.ui.kit.table import Column
from bamstudio.ui.session import Session
from bamstudio.ui.simulator.model_run import ShownExample
from bamstudio.ui.testing.search_tab import SearchTab

_NOT_YET = "Look for events that make the model fail, as by a division by zero. That undoes all that the event did."
_NONE = "The search found no failure. That is no proof that there is none."
_OUTDATED = "The model has changed since this search. Look again."


class _Found(NamedTuple):
    """This is a possible failure, with the element in which it happens."""

    element: Element
    failure: PossibleFailure

    @property
    def text(self) -> str:
        """Return what goes wrong, without the element's path."""
        text = self.failure.text.removeprefix(f"{self.element.path}: ")
        return text[:1].upper() + text[1:] + " The model asks for this failure." * self.failure.is_policy


_COLUMNS: list[Column[_Found]] = [
    Column("Element", lambda row: row.element.name, 200, lambda row: icons.of_element(row.element)),
    Column("Fails with", lambda row: row.text, 560),
    Column("Shortest example", lambda row: steps_in_brief(row.failure.example.steps)),
]


class PossibleFailures(SearchTab[_Found]):
    """This tab lists each place and cause at which the search could make the model fail."""

    def __init__(self, session: Session, show_example: Callable[[ShownExample], None]) -> None:
        super().__init__(session, "Possible failures", _COLUMNS, "Look for failures", self._search)
        self._show_example = show_example
        self._found: list[_Found] | None = None
        self._problem = self._progress = ""
        self.job.reported.connect(self._take)
        self.job.ended.connect(self._end)
        session.analysed.connect(self._show)
        self._show()

    def show_row(self, row: _Found) -> None:
        assert self.job.snapshot
        example, name = row.failure.example, f"“{row.element.name}” fails"
        sources = self.job.snapshot.sources
        self._show_example(ShownExample(name, row.element, example.start, example.steps, sources, row.text))

    def _search(self) -> None:
        self._found, self._problem, self._progress = None, "", ""
        self.job.start(search_failures)
        self._show()

    def _take(self, report: Progress | list[PossibleFailure]) -> None:
        if isinstance(report, Progress):
            self._progress = report.text
        elif self.job.snapshot and (project := self.job.snapshot.project):
            self._found = [_Found(project.model.nearest(failure.address).owner, failure) for failure in report]
        self._show()

    def _end(self, problem: str) -> None:
        self._problem = problem
        self._show()

    def _show(self) -> None:
        job = self.job
        found = self._found if job.is_of_current_model else None
        self.table.when_empty = _NONE if found == [] else "" if job.is_running else _NOT_YET
        self.table.set_rows(found or [])
        if job.is_running:
            self.say(f"Looking… {self._progress}")
        elif found is None:
            self.say(self._problem if job.is_of_current_model else "", is_warning=True)
        elif job.is_outdated:
            self.say(_OUTDATED, is_warning=True)
        else:
            self.say(f"The search found {counted(len(found), 'way')} to fail. There may be more." if found else "")
