"""This module carries out the correlation policies `raiseException` and `retry`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta
from typing import NamedTuple

from bamstudio.events.event import Event
from bamstudio.expressions.errors import EVALUATION_ERRORS
from bamstudio.runtime.agenda import RETRIES, Agenda
from bamstudio.runtime.compiler.linkage import Linkage, Route
from bamstudio.runtime.outcomes import Fate


@dataclass
class Attempt:
    """An attempt is an event that some inbound event definitions want to try again, with its retries so far."""

    event: Event
    fate: int
    is_counted: bool
    routes: list[Route] = field(default_factory=list)
    retries: int = 0


class TransactionHooks(NamedTuple):
    """These are the engine's callbacks that end a transaction, and that report and count its event."""

    commit: Callable[[], None]
    roll_back: Callable[[BaseException], str]
    fail: Callable[[Event, str], None]
    tally: Callable[[Event, int, bool], None]


class Retries:
    """This class delivers events that matched no instance again after a delay, and fails them after the last retry."""

    def __init__(
        self,
        agenda: Agenda,
        linkage: Linkage,
        delay: timedelta,
        max_retries: int,
        deliver: Callable[[Attempt], None],
        hooks: TransactionHooks,
    ) -> None:
        self._agenda, self._unresolved = agenda, linkage.unresolved
        self._delay, self._max_retries = delay, max_retries
        self._deliver, self._hooks = deliver, hooks

    def resolve(self, attempt: Attempt) -> None:
        """Fail, count or schedule a retry of an event, as the policies that it has just met ask."""
        reasons = [item for item in self._unresolved if isinstance(item, str)]
        attempt.routes = [item for item in self._unresolved if not isinstance(item, str)]
        self._unresolved.clear()
        if reasons:
            self._fail_once(attempt, "; ".join(reasons))
        if not attempt.routes:
            self._hooks.tally(attempt.event, attempt.fate, attempt.is_counted)
        elif attempt.retries < self._max_retries:
            self._agenda.after(self._delay, RETRIES, self.retry, attempt)
        else:
            self._give_up(attempt, f"no instance matched the event, also after {attempt.retries} retries")

    def retry(self, attempt: Attempt) -> None:
        attempt.retries += 1
        try:
            self._deliver(attempt)
        except EVALUATION_ERRORS as error:
            self._give_up(attempt, self._hooks.roll_back(error))
        else:
            self.resolve(attempt)
            self._hooks.commit()

    def give_up_all(self) -> None:
        """Fail every event that still waits for a retry."""
        for attempt in self._agenda.withdraw(RETRIES):
            self._give_up(attempt, "no instance had matched the event when the replay ended")

    def _give_up(self, attempt: Attempt, reason: str) -> None:
        self._fail_once(attempt, reason)
        self._hooks.tally(attempt.event, Fate.FAILED, attempt.is_counted)

    def _fail_once(self, attempt: Attempt, reason: str) -> None:
        if not attempt.fate & Fate.FAILED:
            attempt.fate |= Fate.FAILED
            self._hooks.fail(attempt.event, reason)
