"""Sees to what the policies `raiseException` and `retry` ask for."""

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
    """An event that some inbound event definitions want to try again."""

    event: Event
    fate: int
    is_counted: bool
    routes: list[Route] = field(default_factory=list)
    retries: int = 0


class TransactionHooks(NamedTuple):
    """The engine's ways to end a transaction, and to account for its event."""

    commit: Callable[[], None]
    roll_back: Callable[[BaseException], str]
    fail: Callable[[Event, str], None]
    tally: Callable[[Event, int, bool], None]


class Retries:
    def __init__(
        self,
        agenda: Agenda,
        linkage: Linkage,
        delay: timedelta,
        most: int,
        offer: Callable[[Attempt], None],
        ending: TransactionHooks,
    ) -> None:
        self._agenda, self._unsettled = agenda, linkage.unsettled
        self._delay, self._most = delay, most
        self._offer, self._ending = offer, ending

    def settle(self, attempt: Attempt) -> None:
        reasons = [each for each in self._unsettled if isinstance(each, str)]
        attempt.routes = [each for each in self._unsettled if not isinstance(each, str)]
        self._unsettled.clear()
        if reasons:
            self._fail_once(attempt, "; ".join(reasons))
        if not attempt.routes:
            self._ending.tally(attempt.event, attempt.fate, attempt.is_counted)
        elif attempt.retries < self._most:
            self._agenda.after(self._delay, RETRIES, self.retry, attempt)
        else:
            self._give_up(attempt, f"no instance matched the event, also after {attempt.retries} retries")

    def retry(self, attempt: Attempt) -> None:
        attempt.retries += 1
        try:
            self._offer(attempt)
        except EVALUATION_ERRORS as error:
            self._give_up(attempt, self._ending.roll_back(error))
        else:
            self.settle(attempt)
            self._ending.commit()

    def give_up_all(self) -> None:
        for attempt in self._agenda.withdraw(RETRIES):
            self._give_up(attempt, "no instance had matched the event when the replay ended")

    def _give_up(self, attempt: Attempt, reason: str) -> None:
        self._fail_once(attempt, reason)
        self._ending.tally(attempt.event, Fate.FAILED, attempt.is_counted)

    def _fail_once(self, attempt: Attempt, reason: str) -> None:
        if not attempt.fate & Fate.FAILED:
            attempt.fate |= Fate.FAILED
            self._ending.fail(attempt.event, reason)
