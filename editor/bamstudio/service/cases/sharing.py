"""This module shares answers between requests, and works them out on one thread within a budget of time."""

import threading
import time
from collections.abc import Hashable
from dataclasses import dataclass, replace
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


@dataclass(frozen=True)
class _Moment:
    """A moment is a time of the monotonic clock, with the version that the service had reached by then."""

    time: float
    version: Hashable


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
        self._kept: dict[Question, tuple[_Moment, Answer[Any] | Exception]] = {}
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
            self._drop_older_than(asked.time - _KEPT_SECONDS)

            def is_current() -> bool:
                read, answer = self._kept.get(question, (None, None))
                is_same = isinstance(answer, Answer) and read and read.version == need.version and not need.is_strict
                return bool(read and (is_same or read.time >= asked.time))

            def is_final() -> bool:
                answer = self._kept[question][1]
                return not (isinstance(answer, Answer) and answer.is_counting)

            if not is_current():
                self._enqueue(question, _Waiting(asked, need.is_strict))
                is_soon = max(self._rests_until - asked.time, 0) + self._last_cost < need.patience
                if need.is_strict or is_soon:
                    self._changed.wait_for(lambda: is_current() and is_final(), need.patience)
                else:
                    self._changed.wait_for(lambda: question in self._kept, need.patience)
            if question not in self._kept:
                return Answer()
            read, answer = self._kept[question]
            if isinstance(answer, Exception):
                raise answer
            return answer if is_current() else replace(answer, age=time.monotonic() - read.time)

    def forget(self) -> None:
        """Drop all answers, and use no case again that was read before now."""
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

    def _drop_older_than(self, limit: float) -> None:
        for question in [question for question, (read, _) in self._kept.items() if read.time < limit]:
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
                if question is None:
                    continue
                read = read if self._source.is_live or not self._read else self._read
                answer, cost = self._source.answer(question)
                self._keep(question, read, answer, cost)
            except Exception as error:  # The requests that wait for this question raise it.
                if question:
                    self._keep(question, read, error, 0)

    def _next(self) -> tuple[Question | None, bool] | None:
        """Wait for the next question, and say whether to update the cases first. Return None after a long idle time."""
        with self._changed:
            idle_at = time.monotonic() + _IDLE_SECONDS
            while True:
                now, read = time.monotonic(), self._read
                if self._stopping.is_set() or (now >= idle_at and not self._waiting):
                    self._source.close()
                    self._kept.clear()
                    self._is_running, self._read = False, None
                    return None
                if read and read.time < self._forgotten:
                    return None, True
                for question, waiting in self._waiting.items():
                    if waiting.is_strict or question not in self._kept:
                        if read is None or waiting.is_strict:
                            return question, read is None or read.time < waiting.asked.time
                        return question, read.time < now - _RECENT_SECONDS and read.version != waiting.asked.version
                if self._round:
                    return self._round.pop(), read is None
                if self._cost:
                    rest = min(self._cost / self._budget.share - self._cost, self._budget.longest_rest)
                    self._rests_until, self._last_cost, self._cost = now + rest, self._cost, 0
                if self._waiting and now >= self._rests_until:
                    self._round = sorted(self._waiting, key=lambda own: (own[0].context, hash(own[0])))
                    return self._round.pop(), read is None or read.version != self._version
                self._changed.wait(_TICK_SECONDS)

    def _keep(self, question: Question, read: _Moment, answer: Answer[Any] | Exception, cost: float) -> None:
        with self._changed:
            self._cost += cost
            if read.time < self._forgotten:
                return
            self._kept.pop(question, None)
            self._kept[question] = read, answer
            if len(self._kept) > _MOST_KEPT:
                del self._kept[next(iter(self._kept))]
            waiting = self._waiting.get(question)
            if isinstance(answer, Answer) and answer.is_counting:
                self._round.insert(0, question)
            elif waiting and not (waiting.is_strict and waiting.asked.time > read.time):
                del self._waiting[question]
            self._changed.notify_all()
