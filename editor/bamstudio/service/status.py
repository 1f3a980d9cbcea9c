"""How a service is doing. It is kept apart from the store, so that it can be read when the store cannot."""

import threading
import time
from collections import deque
from dataclasses import asdict, dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any

_RATE_SECONDS = 60


class State(StrEnum):
    STARTING = "starting"
    READY = "ready"
    STANDBY = "standby"
    NO_STORE = "no store"
    STOPPED = "stopped"


class BindingState(StrEnum):
    CONNECTING = "connecting"
    READY = "ready"
    RETRYING = "retrying"
    PAUSED = "paused"
    REMOVED = "removed"


@dataclass
class BindingStatus:
    direction: str
    endpoint: str
    state: BindingState
    problem: str = ""
    """The last one, which may be over."""
    problem_time: datetime | None = None

    def note(self, problem: str) -> None:
        self.problem, self.problem_time = problem, datetime.now().astimezone()


_REMOVED = BindingStatus("outbound", "", BindingState.REMOVED, "the model has no such binding, so its messages wait")
_COUNTS = {"inbound": ("accepted", "discarded"), "outbound": ("sent", "backlog", "refused")}


@dataclass
class SourceStatus:
    collected: int = 0
    caught_up: float = field(default_factory=time.monotonic)
    problem: str = ""


class Status:
    def __init__(self, model: str, clock_mode: str) -> None:
        self.state = State.STARTING
        self.problem = ""
        self.figures: dict[str, Any] = {}
        """The processor's, as of its last commit."""
        self.sources: dict[str, SourceStatus] = {}
        self.bindings: dict[str, BindingStatus] = {}
        self.queued = self.refused = 0
        self.lag_seconds = 0.0
        self._fixed = {"model": model, "clock_mode": clock_mode, "started": datetime.now().astimezone()}
        self._began = time.monotonic()
        self._accepted = self._duplicates = 0
        self._recent: deque[tuple[float, int]] = deque()
        self._lock = threading.Lock()

    def count(self, accepted: int, duplicates: int) -> None:
        with self._lock:
            self._accepted += accepted
            self._duplicates += duplicates
            self._recent.append((time.monotonic(), accepted))
            self._forget_the_old()

    def document(self) -> dict[str, Any]:
        now = time.monotonic()
        with self._lock:
            self._forget_the_old()
            rate = sum(count for _, count in self._recent) / min(max(now - self._began, 1), _RATE_SECONDS)
        return {
            "state": str(self.state),
            "problem": self.problem,
            **self._fixed,
            "accepted": self._accepted,
            "duplicates": self._duplicates,
            "refused": self.refused,
            "events_per_second": round(rate, 1),
            "queued": self.queued,
            "lag_seconds": round(self.lag_seconds, 3),
            **self.figures,
            "bindings": self._bindings(),
            "sources": {
                name: {
                    "collected": each.collected,
                    "lag_seconds": round(now - each.caught_up, 3),
                    "problem": each.problem,
                }
                for name, each in self.sources.items()
            },
        }

    def _bindings(self) -> dict[str, dict[str, Any]]:
        """A service that has not opened its store has no counts."""
        stored, documents = self.figures.get("bindings", {}), {}
        for name in self.bindings | stored:
            status = self.bindings.get(name, _REMOVED)
            state = status.state if self.state is State.READY else BindingState.PAUSED
            counts = dict.fromkeys(_COUNTS[status.direction], 0) | stored[name] if name in stored else {}
            documents[name] = asdict(status) | {"state": str(state)} | counts
        return documents

    def _forget_the_old(self) -> None:
        while self._recent and self._recent[0][0] < time.monotonic() - _RATE_SECONDS:
            self._recent.popleft()
