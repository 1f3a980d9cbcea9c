"""The single writer thread owns the engine and the store's connection; other threads queue work for it."""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from queue import Empty, Queue
from typing import Any, TypeVar

from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from bamstudio import garbage_collection
from bamstudio.errors import InputError
from bamstudio.service.batches import Batch, Receipt
from bamstudio.service.opening import check_store
from bamstudio.service.options import ServiceOptions
from bamstudio.service.processor import Processor
from bamstudio.service.status import State, Status
from bamstudio.service.store import space
from bamstudio.service.store.connecting import Store, StoreLockedError, cause_of
from bamstudio.service.store.postgres import TableInUseError
from bamstudio.service.store.schema import require_known_version
from bamstudio.service.timing.watermark import Watermark

_TICK_SECONDS = 0.1
_RETRY_SECONDS = 0.5
PUBLISHING_SECONDS = 0.15
_PROBE_SECONDS = 2
_FULL = "the store's disk is full. Free some space on it, or purge old events"
_EVENTS_PER_COMMIT = 5_000
_Result = TypeVar("_Result")
_log = logging.getLogger(__package__)


class BusyError(Exception):
    """This error means that the writer's queue is full, and that nothing was stored."""


class UnavailableError(Exception):
    """This error means that the service is not ready.

    A batch that was under way may or may not be stored, and is safe to send again.
    """


@dataclass
class _Job:
    """A job is a queued batch or function, with the future on which its caller waits."""

    work: Batch | Callable[[Processor], Any]
    only_reads: bool = False
    done: Future[Any] = field(default_factory=Future)
    queued_at: float = field(default_factory=time.monotonic)


class Writer:
    """The writer runs all queued work on one thread, and starts again from the store after an error."""

    def __init__(self, store: Store, options: ServiceOptions) -> None:
        self.store, self.options = store, options
        self.status = Status(options.project.model.root.id, "wall" if options.follows_wall else "event")
        self.watermark = Watermark(options.settings)
        self.stopping = threading.Event()
        self.wakeups: dict[str, threading.Event] = defaultdict(threading.Event)
        """This holds one event for each binding; set it to make the binding retry at once."""
        # A `SimpleQueue` waits for ever if its timeout passes while the thread is interrupted.
        self._jobs: Queue[_Job] = Queue()
        self._current_jobs: list[_Job] = []
        self._lock = threading.Lock()
        self.last_sent: datetime | None = None
        """This is the latest time at which an event that came by HTTP is due."""
        self._is_behind = self._is_publishing = self._is_open = False
        self._probed = 0.0

    def submit(self, batch: Batch) -> Receipt:
        """Queue a batch, and return its receipt once it is stored durably."""
        receipt: Receipt = self._wait_for(_Job(batch), len(batch.events))
        return receipt

    def call(self, function: Callable[[Processor], _Result]) -> _Result:
        """Run a function on the writer's thread, after all earlier batches are stored, and return its result."""
        result: _Result = self._wait_for(_Job(function), 0)
        return result

    def read(self, function: Callable[[Processor], _Result]) -> _Result:
        """Run a function as `call` does, which changes nothing, so that its failure need not restart the writer."""
        result: _Result = self._wait_for(_Job(function, only_reads=True), 0)
        return result

    def send(self, batch: Batch) -> Receipt:
        """Submit a batch that came by HTTP, whose sender may go on to read its effects."""
        receipt, now = self.submit(batch), self.watermark.clock.now()
        if self.options.follows_wall and batch.events:
            times = [event.time or now for event in batch.events]
            self.watermark.note_sent(min(times))
            with self._lock:
                due = min(max(times), now)
                self.last_sent = max(due, self.last_sent or due)
        return receipt

    def run(self) -> None:
        """Do queued work until `stopping` is set. Raises `InputError` if this model can never run on this store."""
        try:
            while not self.stopping.is_set():
                self._serve_while_possible()
                self.stopping.wait(_RETRY_SECONDS)
        finally:
            self._reject_pending(State.STOPPED, "")

    def require_open(self, is_for_events: bool = False) -> None:
        """Raise `UnavailableError` unless the service is ready. A full store can still be read and purged."""
        if self.status.state is not State.READY and (is_for_events or not self._is_open):
            raise UnavailableError(self._unavailable_message())

    def _wait_for(self, job: _Job, size: int) -> Any:
        status = self.status
        with self._lock:
            self.require_open(is_for_events=isinstance(job.work, Batch))
            if size and status.queued and status.queued + size > self.options.settings.queue_threshold:
                status.refused += size
                raise BusyError("The queue is full, and nothing was stored. Try again.")
            status.queued += size
            self._jobs.put(job)
        try:
            return job.done.result()
        finally:
            with self._lock:
                status.queued -= size

    def _serve_while_possible(self) -> None:
        try:
            with self.store.writing() as connection:
                while not self.stopping.is_set():
                    self._serve(self._opened(connection))
                    garbage_collection.free_dropped()  # An outdated processor may hold an erased case.
        except StoreLockedError:
            if self.status.state is State.STARTING:
                self._require_compatible_store()
            self._reject_pending(State.STANDBY, "another service is writing to the store")
        except TableInUseError as error:
            self._reject_pending(State.STARTING, str(error))
        except (SQLAlchemyError, OSError) as error:
            if space.is_lack_of_space(error):
                self._probed = time.monotonic()
                self._reject_pending(State.FULL, _FULL)
            elif self.status.state is State.STARTING and self.store.file:
                raise InputError(f"Cannot open this store: {cause_of(error)}.", self.store.name) from error
            else:
                self._reject_pending(State.NO_STORE, cause_of(error))
        except Exception:
            if not self._is_open:
                raise
            _log.exception("An internal error undid a transaction. The service starts again from its store.")
            self._reject_pending(State.NO_STORE, "an internal error, which is in the log")

    def _opened(self, connection: Connection) -> Processor:
        processor = Processor(connection, self.options, self.watermark)
        if self.status.state is not State.FULL and not space.is_tight(self.store.file):
            processor.publish()
        space.checkpoint(connection)
        self.options = replace(self.options, rebuilds=False, renames=(), removals=())
        self.last_sent = processor.scheduler.held.last_due
        if self.status.state is not State.FULL and space.has_room(connection, self.store.file):
            self._follow_watermark(processor)
        self.status.statistics = processor.statistics()
        self._is_open = True
        if self.status.state is not State.FULL:
            self._set_state(State.READY, "")
        return processor

    def _require_compatible_store(self) -> None:
        """Check that this standby could take over the store, so that it does not fail only when it is needed."""
        with suppress(SQLAlchemyError), self.store.database.connect() as connection:  # The store may not be made yet.
            require_known_version(connection)
            check_store(connection, self.options)

    def _serve(self, processor: Processor) -> None:
        interval, published = self.options.settings.publishing_interval.total_seconds(), time.monotonic()
        self._is_publishing = False
        while not self.stopping.is_set():
            self._gather()
            if self._has_room(processor):
                self._store_batches(processor)
            self._run_calls(processor)
            if processor.is_outdated:
                return
            is_due = self._is_publishing or time.monotonic() >= published + interval
            if is_due and self.status.state is State.READY:
                self._publish_some(processor)
                published = time.monotonic()
            self.status.statistics = processor.statistics()
            processor.throttled_log.note_failures(self.status.statistics["failures"])
        if self.status.state is State.READY:
            processor.commit()
            processor.publish()

    def _has_room(self, processor: Processor) -> bool:
        """Tell whether the store has room for events, and change between the states `READY` and `FULL`."""
        connection, is_full = processor.connection, self.status.state is State.FULL
        if not is_full and not space.has_room(connection, self.store.file):
            self._set_state(State.FULL, _FULL)
        elif is_full and time.monotonic() > self._probed + _PROBE_SECONDS:
            self._probed = time.monotonic()
            if space.has_room(connection, self.store.file) and space.can_write(connection):
                self.watermark.resume(processor.engine.clock)
                self._set_state(State.READY, "")
        if self.status.state is State.READY:
            return True
        # Held events cannot be purged until they are processed.
        self._is_publishing = False
        self._is_behind = space.has_some_room(self.store.file) and processor.follow_watermark(0, only_held=True)
        if self._is_behind:
            processor.commit()
        for job in self._current_jobs:
            if isinstance(job.work, Batch):
                job.done.set_exception(UnavailableError(self._unavailable_message()))
        return False

    def _publish_some(self, processor: Processor) -> None:
        if not self._is_publishing and not processor.publish(0):  # A request may have begun a round.
            processor.publisher.begin_round()
        self._is_publishing = processor.publish(PUBLISHING_SECONDS)
        if not self._is_publishing and self._jobs.empty():
            space.checkpoint(processor.connection)

    def _follow_watermark(self, processor: Processor, has_changes: bool = False) -> None:
        """Process what is due, and commit that together with any changes that came before."""
        self._is_behind = processor.follow_watermark(0 if self._jobs.empty() else self.status.lag_seconds)
        if self._is_behind or has_changes:
            processor.commit()
        self.status.waiting_for = self.watermark.reason
        if self.options.follows_wall:
            self.status.note_clocks(self.watermark.clock, processor.engine.clock)

    def _gather(self) -> None:
        """Take waiting jobs from the queue, so that their batches share one commit. Stop after a function call."""
        size = 0
        while size < _EVENTS_PER_COMMIT:
            try:
                job = self._jobs.get(
                    block=not (self._current_jobs or self._is_behind or self._is_publishing), timeout=_TICK_SECONDS
                )
            except Empty:
                break
            self._current_jobs.append(job)
            if not isinstance(job.work, Batch):
                break
            size += len(job.work.events)

    def _store_batches(self, processor: Processor) -> None:
        taken = [(job, processor.take(job.work)) for job in self._current_jobs if isinstance(job.work, Batch)]
        self._follow_watermark(processor, has_changes=bool(taken))
        if taken:
            self.status.statistics = processor.statistics()
        self.status.lag_seconds = time.monotonic() - taken[0][0].queued_at if taken else 0
        for job, receipt in taken:
            self.status.count(*receipt)
            job.done.set_result(receipt)

    def _run_calls(self, processor: Processor) -> None:
        for job in self._current_jobs:
            if not isinstance(job.work, Batch):
                try:
                    job.done.set_result(job.work(processor))
                except InputError as error:
                    job.done.set_exception(error)
                except Exception as error:
                    # SQLAlchemy would replace a lost connection with one that does not hold the lock.
                    if not job.only_reads or processor.is_ahead or processor.connection.invalidated:
                        raise
                    processor.connection.rollback()
                    job.done.set_exception(error)
                processor.connection.commit()
                if self.status.state is State.FULL and not job.only_reads:
                    self._probed = time.monotonic()  # A purge gets to its end before new events take the room.
                    space.checkpoint(processor.connection, "TRUNCATE")
        self._current_jobs.clear()

    def _reject_pending(self, state: State, problem: str) -> None:
        with self._lock:
            self._is_open = False
            self._set_state(state, problem)
            while not self._jobs.empty():
                self._current_jobs.append(self._jobs.get())
        for job in self._current_jobs:
            if not job.done.done():
                job.done.set_exception(UnavailableError(self._unavailable_message()))
        self._current_jobs.clear()

    def _set_state(self, state: State, problem: str) -> None:
        if state is not self.status.state or (state is State.STARTING and problem != self.status.problem):
            _log.info("%s%s", state.capitalize(), f": {problem}" if problem else ".")
        if state is not self.status.state:
            self.status.since = datetime.now().astimezone()
        self.status.state, self.status.problem = state, problem

    def _unavailable_message(self) -> str:
        return f"The service is not ready ({self.status.state}). Try again."
