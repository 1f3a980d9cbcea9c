"""This module holds the filter that Explore and the dashboard share, and passes the views' queries to the run."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from bamstudio.errors import InputError
from bamstudio.explore.columns import context_named
from bamstudio.explore.filters import CaseFilter, Condition
from bamstudio.explore.queries import Answer, Exploration, Query
from bamstudio.model.elements import Element
from bamstudio.project.loading import Project
from bamstudio.simulator.instance_ref import InstanceRef
from bamstudio.ui.session import Session
from bamstudio.ui.simulator.controller import Controller

NO_CASES = "There are no cases yet. Click Run, drop a log on the window, or send events in Simulate."


class Explorer(QObject):
    """The explorer keeps a filter for each open model, and gives views the answers about the cases that it leaves."""

    filter_changed = Signal()
    answered = Signal()
    """This is emitted when answers have come, or have ceased to hold."""
    case_opened = Signal(object)
    """This is emitted with the `InstanceRef` of a case whose timeline is wanted."""
    cases_wanted = Signal(str)
    """This is emitted with the column whose greatest values are to lead the list of cases, or with ""."""
    causes_wanted = Signal(str)
    """This is emitted with the id of a rule for which the Causes tab is to be shown."""

    def __init__(self, session: Session, simulation: Controller) -> None:
        super().__init__(session)
        self.session, self.simulation = session, simulation
        self._filters: dict[Path | None, CaseFilter] = {}
        self._asked: dict[object, tuple[Query[Any], ...]] = {}
        simulation.updated.connect(self.answered)
        session.switched.connect(self._take_up_filter)

    @property
    def filter(self) -> CaseFilter:
        return self.simulation.view.filter

    @property
    def project(self) -> Project | None:
        """Return the project that runs, which may be older than the editor's."""
        loaded = self.simulation.loaded
        return loaded.project if loaded and self.session.current else None

    @property
    def context(self) -> Element | None:
        """Return the context whose instances are the cases, or None if the model that runs has no such context."""
        try:
            return context_named(self.project.model, self.filter.context) if self.project else None
        except InputError:
            return None

    @property
    def exploration(self) -> Exploration | None:
        """Return the latest answers, or None while the run is busy or has not yet applied the present filter."""
        snapshot = self.simulation.snapshot
        return snapshot.exploration if snapshot.view.filter == self.filter else None

    def set_filter(self, case_filter: CaseFilter) -> None:
        self._filters[self._path] = case_filter
        if case_filter != self.filter:
            self.simulation.watch(filter=case_filter)
            self.filter_changed.emit()
            self.answered.emit()

    def add(self, *conditions: Condition) -> None:
        self.set_filter(self.filter.with_conditions(*conditions))

    def ask(self, owner: object, *queries: Query[Any]) -> None:
        """Replace the queries of one view. A view that is hidden should ask none."""
        self._asked[owner] = queries
        asked = (query for own in self._asked.values() for query in own)
        self.simulation.watch(queries=tuple(dict.fromkeys(asked)))

    def answer(self, query: Query[Answer]) -> Answer | None:
        """Return the answer under the present filter, or None if it has not come."""
        exploration = self.exploration
        return exploration.answers.get(query) if exploration else None

    def open_case(self, case: InstanceRef) -> None:
        """Show a case's timeline in the Explore mode."""
        self.case_opened.emit(case)

    def show_cases(self, *conditions: Condition, greatest_first: str = "") -> None:
        """Add conditions to the filter, and show the list of cases. The greatest of the verdicts is "violated"."""
        self.add(*conditions)
        self.cases_wanted.emit(greatest_first)

    @property
    def _path(self) -> Path | None:
        return self.session.current.path if self.session.current else None

    def _take_up_filter(self) -> None:
        open_paths = {model.path for model in self.session.workspace.models}
        self._filters = {path: kept for path, kept in self._filters.items() if path in open_paths}
        self.set_filter(self._filters.get(self._path, CaseFilter()))
