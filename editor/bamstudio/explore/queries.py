"""This module defines the questions that views ask of a log of cases, and keeps their answers while they hold."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from bamstudio.errors import InputError
from bamstudio.explore.columns import context_named
from bamstudio.explore.filters import CaseFilter
from bamstudio.expressions.local_times import localized
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.instances import Instance

if TYPE_CHECKING:
    from bamstudio.explore.case_log import CaseLog, StepReader

Answer = TypeVar("Answer")


class Query(ABC, Generic[Answer]):
    """A query is a frozen dataclass that the window sends to the run's process.

    Polars takes time and memory to load, so a query's module imports it only inside `answer`, if at all.
    """

    @abstractmethod
    def answer(self, log: "CaseLog") -> Answer:
        """Return small, plain data about the cases that the filter has left. This may raise `InputError`."""


@dataclass(frozen=True)
class Exploration:
    """An exploration says how many cases a filter leaves, and has the answers to the queries about those."""

    count: int
    total: int
    answers: dict[Query[Any], Any]
    errors: dict[Query[Any], str]
    """This has the reason for each query that has no answer."""
    filter_error: str = ""
    """This says why the filter cannot be applied. There are no answers then."""


class CaseLogs:
    """This class keeps an engine's latest log of cases and its filtered part, until the engine moves."""

    def __init__(self, engine: Engine, read_steps: "StepReader | None" = None) -> None:
        self._engine, self._read_steps = engine, read_steps
        self._log: CaseLog | None = None
        self._changed: set[Instance] = set()
        self._answers: dict[Query[Any], Any] = {}
        self.has_steps = True
        """This is False once the instances have given up their steps. No new log can be made then."""

    def log(self, case_filter: CaseFilter) -> "CaseLog":
        """Return the cases that a filter leaves now. Raises `InputError` if it names what the model does not have."""
        whole = self._whole(case_filter.context)
        assert self._log
        if self._log.conditions != case_filter.conditions:
            self._log, self._answers = whole.where(case_filter.conditions), {}
        return self._log

    def explore(self, case_filter: CaseFilter, queries: Iterable[Query[Any]]) -> Exploration:
        """Apply a filter and answer the queries, with their times in the model's zone."""
        try:
            log = self.log(case_filter)
        except InputError as error:
            return Exploration(0, 0, {}, {}, error.message)
        earlier, self._answers, errors = self._answers, {}, {}
        for query in queries:
            try:
                zone = self._engine.project.model.zone
                self._answers[query] = earlier[query] if query in earlier else localized(query.answer(log), zone)
            except InputError as error:
                errors[query] = error.message
        return Exploration(log.cases.height, len(log.instances), self._answers, errors)

    def _whole(self, context_id: str) -> "CaseLog":
        from bamstudio.explore.case_log import CaseLog

        engine = self._engine
        context = engine.population.contexts[context_named(engine.project.model, context_id)]
        contexts = engine.population.contexts.values()
        for watched in contexts:  # Cases also have the values of their ancestors.
            if self._log is None:
                watched.watchers.append(self._changed)
            watched.notify_watchers()
        if self._log is None or self._changed or self._log.context is not context or self._log.now != engine.now:
            if not self.has_steps:
                raise InputError("The run is being repeated on the changed model.")
            self._changed.clear()
            self._log, self._answers = CaseLog(engine, context, self._read_steps), {}
        return self._log.whole
