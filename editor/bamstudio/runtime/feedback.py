"""The queue of outbound events that the model itself subscribes to."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from bamstudio import limits
from bamstudio.events.event import Event


class _Descent(NamedTuple):
    event: Event
    generation: int
    cause: "_Descent | None"


class Feedback:
    def __init__(self, deliver: Callable[[Event], None], fail: Callable[[Event, str], None], sources: int) -> None:
        """`sources` is the number of outbound events that feed back. A longer chain than that must be a loop."""
        self._deliver = deliver
        self._fail = fail
        self._longest_chain = sources
        self._queue: deque[_Descent] = deque()
        self._current: _Descent | None = None

    def feed(self, events: list[Event]) -> None:
        """Queue events and, unless one of the queue's own events caused them, empty the queue."""
        cause = self._current
        self._queue += (_Descent(event, cause.generation + 1 if cause else 1, cause) for event in events)
        if cause is None:
            self._drain()

    def _drain(self) -> None:
        looped = 0
        while self._queue:
            current = self._current = self._queue.popleft()
            looped += current.generation > self._longest_chain
            if current.generation > limits.FEEDBACK_GENERATIONS:
                self._stop(current, f"{limits.FEEDBACK_GENERATIONS:,} generations")
            elif looped > limits.FEEDBACK_LOOP_EVENTS:
                # A loop that branches would not reach the limit on generations in a lifetime.
                self._stop(current, f"{limits.FEEDBACK_LOOP_EVENTS:,} events")
                self._queue.clear()
            else:
                self._deliver(current.event)
        self._current = None

    def _stop(self, last: _Descent, limit: str) -> None:
        types = [last.event.type]
        earlier = last.cause
        while earlier and types.count(types[-1]) < 2:
            types.append(earlier.event.type)
            earlier = earlier.cause
        loop = " → ".join(map(str, reversed(types[types.index(types[-1]) :])))
        self._fail(last.event, f"the feedback loop {loop} went past the limit of {limit}")
