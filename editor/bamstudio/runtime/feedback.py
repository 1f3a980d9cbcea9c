"""This module delivers outbound events back to the model that subscribes to them, and stops endless loops."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from bamstudio import limits
from bamstudio.events.event import Event


class _QueuedEvent(NamedTuple):
    """This is an event in the feedback queue, with the chain of queued events that caused it."""

    event: Event
    generation: int
    cause: "_QueuedEvent | None"


class Feedback:
    """This queue delivers a model's own outbound events back to it, in the order in which they were emitted."""

    def __init__(self, deliver: Callable[[Event], None], fail: Callable[[Event, str], None], sources: int) -> None:
        """Take as `sources` the number of outbound events that feed back. A longer chain than that must be a loop."""
        self._deliver = deliver
        self._fail = fail
        self._max_chain = sources
        self._queue: deque[_QueuedEvent] = deque()
        self._current: _QueuedEvent | None = None

    def feed(self, events: list[Event]) -> None:
        """Queue events and, unless one of the queue's own events caused them, empty the queue."""
        cause = self._current
        self._queue += (_QueuedEvent(event, cause.generation + 1 if cause else 1, cause) for event in events)
        if cause is None:
            self._drain()

    def _drain(self) -> None:
        looped = 0
        while self._queue:
            current = self._current = self._queue.popleft()
            looped += current.generation > self._max_chain
            if current.generation > limits.FEEDBACK_GENERATIONS:
                self._stop(current, f"{limits.FEEDBACK_GENERATIONS:,} generations")
            elif looped > limits.FEEDBACK_LOOP_EVENTS:
                # A loop that branches would take far too long to reach the limit on generations.
                self._stop(current, f"{limits.FEEDBACK_LOOP_EVENTS:,} events")
                self._queue.clear()
            else:
                self._deliver(current.event)
        self._current = None

    def _stop(self, last: _QueuedEvent, limit: str) -> None:
        types = [last.event.type]
        earlier = last.cause
        while earlier and types.count(types[-1]) < 2:
            types.append(earlier.event.type)
            earlier = earlier.cause
        loop = " → ".join(map(str, reversed(types[types.index(types[-1]) :])))
        self._fail(last.event, f"the feedback loop {loop} went past the limit of {limit}")
