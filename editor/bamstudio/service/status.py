"""How a service is doing. It is kept apart from the store, so that it can be read when the store cannot."""

import threading
import time
from collections import deque
from dataclasses import dataclass, field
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
            "sources": {
                name: {
                    "collected": each.collected,
                    "lag_seconds": round(now - each.caught_up, 3),
                    "problem": each.problem,
                }
                for name, each in self.sources.items()
            },
        }

    def _forget_the_old(self) -> None:
        while self._recent and self._recent[0][0] < time.monotonic() - _RATE_SECONDS:
            self._recent.popleft()
