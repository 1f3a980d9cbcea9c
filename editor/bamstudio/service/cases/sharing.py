"""This module shares answers between requests, and works them out on one thread within a budget of time."""

import threading
import time
from collections.abc import Hashable
from dataclasses import replace
from typing import Any, NamedTuple, Protocol

from bamstudio.service.cases.questions import Answer, Question
from bamstudio.service.writer import UnavailableError

_MOST_KEPT, _MOST_WAITING = 300, 100
_KEPT_SECONDS = 300
_IDLE_SECONDS, _TICK_SECONDS = 900, 0.2
_RECENT_SECONDS = 30
"""A new question is answered from cases that were read this recently, since to read them again takes longer."""


class Source(Protocol):
    """A source works out answers. Only one thread calls it."""

    is_live: bool
    """This says whether each answer is as of the moment at which it is worked out, whatever `update` has read."""

    def update(self) -> float:
        """Bring the cases up to date, and return the seconds that this has cost."""

    def answer(self, question: Question) -> tuple[Answer[Any], float]:
        """Return an answer with the seconds that it has cost. One that is still counting is asked for again."""

    def close(self) -> None:
        """Free what the source holds. The next `update` starts afresh."""


class Budget(NamedTuple):
    """A budget is the share of all time that renewing answers may cost, and the longest rest that this may lead to."""

    share: float
    longest_rest: float


class Need(NamedTuple):
    """A need says how fresh an answer a request wants."""

    version: Hashable
    """This stays the same for as long as no figure can change."""
    patience: float
    is_strict: bool
    """This says whether to wait for a new answer, whatever the budget says."""


class _Moment(NamedTuple):
    """A moment is a time of the monotonic clock, with the version that the service had reached by then."""

    time: float
    version: Hashable


class _Kept(NamedTuple):
    """This is an answer, or else the error that took its place, with the moment at which its cases were read."""

    read: _Moment
    answer: Answer[Any] | None
    error: Exception | None = None


class _Waiting(NamedTuple):
    """This says when a question was last asked, and whether it is to be answered whatever the budget says."""

    asked: _Moment
    is_strict: bool


class SharedAnswers:
    """This class keeps the latest answer to each question, and renews those that are asked for again.

    Questions that have no answer yet go first. The others are renewed in rounds, with a rest after each.
    """

    def __init__(self, source: Source, budget: Budget, stopping: threading.Event) -> None:
        self._source, self._budget, self._stopping = source, budget, stopping
        self._changed = threading.Condition()
        self._kept: dict[Question, _Kept] = {}
        self._waiting: dict[Question, _Waiting] = {}
        self._round: list[Question] = []
        self._version: Hashable = None
        self._read: _Moment | None = None
        self._forgotten = self._rests_until = self._cost = self._last_cost = 0.0
        self._is_running = False

    def get(self, question: Question, need: Need) -> Answer[Any]:
        """Return the best answer that there is within the request's patience, or raise the error in its place."""
        with self._changed:
            asked = _Moment(time.monotonic(), need.version)
            self._version = need.version
            self._drop_old(asked)
            before = self._kept.get(question)

            def is_current(kept: _Kept) -> bool:
                is_same = kept.read.version == need.version and kept.answer and not need.is_strict
                return bool(is_same) or kept.read.time >= asked.time

            def will_do() -> bool:
                if (kept := self._kept.get(question)) is None:
                    return False
                if need.is_strict or is_soon:
                    return is_current(kept) and not (kept.answer and kept.answer.is_counting)
                return kept is not before or kept.answer is not None

            if not (before and is_current(before)):
                self._enqueue(question, _Waiting(asked, need.is_strict))
                is_soon = before and max(self._rests_until - asked.time, 0) + self._last_cost < need.patience / 2
                self._changed.wait_for(will_do, need.patience)
            if (kept := self._kept.get(question)) is None:
                return Answer()
            if kept.error:
                raise kept.error
            assert kept.answer
            return kept.answer if is_current(kept) else replace(kept.answer, age=time.monotonic() - kept.read.time)

    def forget(self) -> None:
        """Drop all answers, and have the source free the cases that it has read."""
        with self._changed:
            self._forgotten = time.monotonic()
            self._kept.clear()
            self._changed.notify_all()

    def _enqueue(self, question: Question, waiting: _Waiting) -> None:
        if question not in self._waiting and len(self._waiting) >= _MOST_WAITING:
            raise UnavailableError("Too many different pages are being counted. Try again.")
        self._waiting[question] = waiting
        if not self._is_running:
            self._is_running = True
            threading.Thread(target=self._run, name="answers", daemon=True).start()
        self._changed.notify_all()

    def _drop_old(self, now: _Moment) -> None:
        for question, kept in list(self._kept.items()):
            if kept.read.time < now.time - _KEPT_SECONDS and kept.read.version != now.version:
                del self._kept[question]

    def _run(self) -> None:
        while step := self._next():
            question, must_update = step
            read = _Moment(time.monotonic(), self._version)
            try:
                if must_update:
                    self._read = None
                    self._cost += self._source.update()
                    self._read = read
                answer, cost = self._source.answer(question)
                self._cost += cost
                self._keep(question, _Kept(read if self._source.is_live else self._read or read, answer))
            except Exception as error:  # The requests that wait for this question raise it.
                self._keep(question, _Kept(read, None, error))

    def _next(self) -> tuple[Question, bool] | None:
        """Wait for the next question, and say whether to update the cases first. Return None when it is time to end."""
        with self._changed:
            idle_at = time.monotonic() + _IDLE_SECONDS
            while not self._stopping.is_set() and (self._waiting or time.monotonic() < idle_at):
                if self._read and self._read.time < self._forgotten:
                    self._source.close()
                    self._read = None
                if step := self._next_urgent() or self._next_in_round():
                    return step
                self._changed.wait(_TICK_SECONDS)
            self._source.close()
            self._kept.clear()
            self._is_running, self._read = False, None
            return None

    def _next_urgent(self) -> tuple[Question, bool] | None:
        read = self._read
        for question, (asked, is_strict) in self._waiting.items():
            if is_strict:
                return question, read is None or read.time < asked.time
            if not (question in self._kept and self._kept[question].answer):
                return question, read is None or (
                    read.time < asked.time - _RECENT_SECONDS and read.version != asked.version
                )
        return None

    def _next_in_round(self) -> tuple[Question, bool] | None:
        if self._round:
            return self._round.pop(), self._read is None
        now = time.monotonic()
        if self._cost:
            rest = min(self._cost / self._budget.share - self._cost, self._budget.longest_rest)
            self._rests_until, self._last_cost, self._cost = now + rest, self._cost, 0
        if not self._waiting or now < self._rests_until:
            return None
        # Questions under the same filter share its work if they follow one another.
        self._round = sorted(self._waiting, key=lambda own: (own.case_filter.context, hash(own.case_filter)))
        return self._round.pop(), self._read is None or self._read.version != self._version

    def _keep(self, question: Question, kept: _Kept) -> None:
        with self._changed:
            if kept.read.time < self._forgotten:
                return
            self._kept.pop(question, None)
            self._kept[question] = kept
            if len(self._kept) > _MOST_KEPT:
                del self._kept[next(iter(self._kept))]
            waiting = self._waiting.pop(question, None)
            if is_counting := kept.answer and kept.answer.is_counting:
                self._round = [question, *(other for other in self._round if other != question)]
            if waiting and (is_counting or (waiting.is_strict and waiting.asked.time > kept.read.time)):
                self._waiting[question] = waiting  # It now comes last, so that questions take turns.
            self._changed.notify_all()
