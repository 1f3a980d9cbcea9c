"""This module runs the simulation in its own process, since a busy engine in the window's would slow every repaint."""

import multiprocessing
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from operator import methodcaller
from typing import Any

from bamstudio import garbage_collection
from bamstudio.simulator.simulation import Simulation
from bamstudio.simulator.snapshot import RunSnapshot, SnapshotRequest

_SECONDS_FOR_CALLS = 0.06
_SECONDS_BETWEEN_ANSWERS = 0.1
_POLL_SECONDS = 0.005
_OVERDUE_SECONDS = 5


class WorkerLostError(Exception):
    """This error says that the simulation's process has ended or can no longer be reached."""


class SimulationProcess:
    """This class starts the simulation's process, and is the window's end of the pipe to it.

    One request is under way at a time, so neither side ever waits for the other to read.
    """

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._connection, other_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(other_end,), daemon=True)
        self._process.start()
        other_end.close()
        self._calls: list[Callable[[Simulation], None]] = []
        self._request = SnapshotRequest()
        self._is_asked = True  # The process speaks first, to say that it is ready.
        self._asked_at = time.monotonic()
        self._wants_answer = self._is_busy = False
        self.has_answered = False

    @property
    def process_id(self) -> int | None:
        return self._process.pid

    @property
    def is_idle(self) -> bool:
        return not (self._is_asked or self._wants_answer or self._is_busy)

    @property
    def is_overdue(self) -> bool:
        """Tell whether the process has left a request unanswered for too long."""
        return self._is_asked and time.monotonic() - self._asked_at > _OVERDUE_SECONDS

    def call(self, method: Callable[..., None], *arguments: Any) -> None:
        """Queue a call of a `Simulation` method, which the next exchange sends to the process."""
        self._calls.append(methodcaller(method.__name__, *arguments))
        self._wants_answer = True

    def watch(self, request: SnapshotRequest) -> None:
        """Set what the following snapshots are to show."""
        self._wants_answer |= request != self._request
        self._request = request

    def exchange(self) -> RunSnapshot | None:
        """Return the snapshot if one has come, and send the calls that were queued since. This never blocks."""
        snapshot: RunSnapshot | None = None
        try:
            if self._is_asked and self._connection.poll():
                snapshot, self._is_asked = self._connection.recv(), False
                self._is_busy = bool(snapshot and snapshot.is_busy)
                self.has_answered |= snapshot is not None
            # A busy process is left alone between answers, so that a call to stop it can be sent at once.
            is_due = self._is_busy and time.monotonic() - self._asked_at > _SECONDS_BETWEEN_ANSWERS
            if (self._wants_answer or is_due) and not self._is_asked:
                self._connection.send((self._calls, self._request))
                self._calls, self._is_asked, self._wants_answer = [], True, False
                self._asked_at = time.monotonic()
        except (EOFError, OSError) as error:
            raise WorkerLostError from error
        return snapshot

    def close(self) -> None:
        self._connection.close()
        self._process.kill()
        self._process.join()


def _serve(connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C in a terminal is for the window, which ends this process.
    garbage_collection.tune(garbage_collection.SIMULATION)
    simulation = Simulation()
    with suppress(EOFError, ConnectionError):
        connection.send(None)
        while True:
            while simulation.is_busy and not connection.poll():
                simulation.work(_POLL_SECONDS)
            calls, request = connection.recv()
            for call in calls:
                call(simulation)
            if calls:
                simulation.work(_SECONDS_FOR_CALLS)
            connection.send(simulation.snapshot(request))
