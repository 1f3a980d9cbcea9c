"""This module tracks a service's status. It is kept in memory, so that it can be read when the store cannot."""

import logging
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any

from bamstudio.model.rule_kinds import MET, VIOLATED
from bamstudio.service.api import BindingReport, SourceReport, StatusReport
from bamstudio.service.timing.machine_clock import MachineClock

_RATE_SECONDS = 60
_CLOCK_TOLERANCE = timedelta(minutes=1)
_CLOCK_AHEAD = (
    "The model's clock is ahead of the machine's, and stands still, so no deadline can fall due. "
    "If the machine's clock is right, start the service with --rebuild."
)


def share_kept(counts: dict[str, int]) -> float | None:
    """Return the share in which a rule is kept, given its counts by verdict, or None if no instance is decided."""
    met, violated = counts.get(MET, 0), counts.get(VIOLATED, 0)
    return met / (met + violated) if met + violated else None


class State(StrEnum):
    """The state of a service says whether it accepts events and, if it does not, why."""

    STARTING = "starting"
    READY = "ready"
    STANDBY = "standby"
    NO_STORE = "no store"
    FULL = "full"
    STOPPED = "stopped"


class BindingState(StrEnum):
    """The state of a binding says whether its messages are getting through."""

    CONNECTING = "connecting"
    READY = "ready"
    RETRYING = "retrying"
    PAUSED = "paused"
    REMOVED = "removed"


@dataclass
class BindingStatus:
    """A binding status holds the current state and the last problem of one binding."""

    direction: str
    endpoint: str
    state: BindingState
    problem: str = ""
    """This is the binding's last problem, which may be over by now."""
    problem_time: datetime | None = None
    down_since: datetime = field(default_factory=lambda: datetime.now().astimezone())
    """While the binding is retrying, this is when its first attempt failed."""

    def note(self, problem: str) -> None:
        """Record a problem, with the current time."""
        self.problem, self.problem_time = problem, datetime.now().astimezone()


_REMOVED = BindingStatus("outbound", "", BindingState.REMOVED, "the model has no such binding, so its messages wait")
_COUNTS = {"inbound": ("accepted", "discarded"), "outbound": ("sent", "backlog", "refused")}


@dataclass
class SourceStatus:
    """A source status holds a collector's count of events, when it last caught up, and its current problem."""

    collected: int = 0
    caught_up: float = field(default_factory=time.monotonic)
    problem: str = ""
    gaps: list[str] = field(default_factory=list)
    """Each of these sentences says where events were lost before they could be read."""


class Status:
    """The status holds the service's state, counts and rates, which its threads update as they work."""

    def __init__(self, model: str, clock_mode: str) -> None:
        self.state = State.STARTING
        self.since = datetime.now().astimezone()
        """This is when the service took its state."""
        self.problem = ""
        self.waiting_for = ""
        """This sentence says what holds events and deadlines back for longer than the grace, if anything does."""
        self.clock_problem = ""
        self.is_clock_ahead = False
        self.statistics: dict[str, Any] = {}
        """These are the processor's statistics, as of its last commit."""
        self.sources: dict[str, SourceStatus] = {}
        self.bindings: dict[str, BindingStatus] = {}
        self.queued = self.refused = 0
        self.lag_seconds = 0.0
        self._fixed: dict[str, Any] = {"model": model, "clock_mode": clock_mode, "started": datetime.now().astimezone()}
        self._began = time.monotonic()
        self._accepted = self._duplicates = 0
        self._recent: deque[tuple[float, int]] = deque()
        self._lock = threading.Lock()

    def count(self, accepted: int, duplicates: int) -> None:
        with self._lock:
            self._accepted += accepted
            self._duplicates += duplicates
            self._recent.append((time.monotonic(), accepted))
            self._drop_expired_counts()

    def note_clocks(self, machine: MachineClock, model: datetime | None) -> None:
        """Record what is wrong with the machine's clock, or with the model's in relation to it."""
        is_ahead = bool(model and model > machine.now() + _CLOCK_TOLERANCE)
        self.clock_problem = _CLOCK_AHEAD if is_ahead else machine.problem
        if is_ahead and not self.is_clock_ahead:
            logging.getLogger(__package__).warning(_CLOCK_AHEAD)
        self.is_clock_ahead = is_ahead

    def report(self) -> StatusReport:
        now = time.monotonic()
        with self._lock:
            self._drop_expired_counts()
            rate = sum(count for _, count in self._recent) / min(max(now - self._began, 1), _RATE_SECONDS)
        sources = {
            name: SourceReport(source.collected, round(now - source.caught_up, 3), source.problem, source.gaps)
            for name, source in self.sources.items()
        }
        known: dict[str, Any] = {**self._fixed, **self.statistics, "bindings": self._bindings()}
        return StatusReport(
            state=str(self.state),
            problem=self.problem,
            accepted=self._accepted,
            duplicates=self._duplicates,
            refused=self.refused,
            events_per_second=round(rate, 1),
            queued=self.queued,
            lag_seconds=round(self.lag_seconds, 3),
            sources=sources,
            waiting_for=self.waiting_for,
            clock_problem=self.clock_problem,
            **known,
        )

    def _bindings(self) -> dict[str, BindingReport]:
        """Return the status of each binding. There are no counts until the service has opened its store."""
        stored, reports = self.statistics.get("bindings", {}), {}
        for name in self.bindings | stored:
            status = self.bindings.get(name, _REMOVED)
            state = status.state if self.state is State.READY else BindingState.PAUSED
            counts = dict.fromkeys(_COUNTS[status.direction], 0) | stored[name] if name in stored else {}
            about = status.direction, status.endpoint, str(state), status.problem, status.problem_time
            reports[name] = BindingReport(*about, **counts)
        return reports

    def _drop_expired_counts(self) -> None:
        while self._recent and self._recent[0][0] < time.monotonic() - _RATE_SECONDS:
            self._recent.popleft()
