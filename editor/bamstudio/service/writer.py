"""The one thread that owns the engine and the store's connection. Every other thread queues at it."""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field, replace
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from sqlalchemy.exc import SQLAlchemyError

from bamstudio.errors import InputError
from bamstudio.service.batches import Batch, Receipt
from bamstudio.service.processor import Processor, ServiceOptions
from bamstudio.service.status import State, Status
from bamstudio.service.store.compatibility import require_fit
from bamstudio.service.store.connecting import Store, TakenError, cause_of
from bamstudio.service.store.schema import require_known_version

_TICK_SECONDS = 0.1
_RETRY_SECONDS = 0.5
_EVENTS_IN_A_COMMIT = 5_000
_Answer = TypeVar("_Answer")
_log = logging.getLogger(__package__)


class BusyError(Exception):
    """The queue is full."""


class UnavailableError(Exception):
    """The service is not ready. A batch that was under way may or may not be stored, and is safe to send again."""


@dataclass
class _Job:
    work: Batch | Callable[[Processor], Any]
    done: Future[Any] = field(default_factory=Future)
    queued_at: float = field(default_factory=time.monotonic)


class Writer:
    def __init__(self, store: Store, setup: ServiceOptions) -> None:
        self.store, self.setup = store, setup
        self.status = Status(setup.project.model.root.id, "wall" if setup.follows_wall else "event")
        self.stopping = threading.Event()
        self.wakeups: dict[str, threading.Event] = defaultdict(threading.Event)
        """Setting that of a binding ends its pause between two attempts."""
        self._jobs: SimpleQueue[_Job] = SimpleQueue()
        self._in_hand: list[_Job] = []
        self._lock = threading.Lock()

    def submit(self, batch: Batch) -> Receipt:
        """Returns once the batch is stored durably."""
        receipt: Receipt = self._wait_for(_Job(batch), len(batch.events))
        return receipt

    def ask(self, question: Callable[[Processor], _Answer]) -> _Answer:
        """It is answered after all batches before it are stored."""
        answer: _Answer = self._wait_for(_Job(question), 0)
        return answer

    def run(self) -> None:
        """Until `stopping` is set. Raises `InputError` if this model can never run on this store."""
        try:
            while not self.stopping.is_set():
                self._serve_while_possible()
                self.stopping.wait(_RETRY_SECONDS)
        finally:
            self._reject_pending(State.STOPPED, "")

    def _wait_for(self, job: _Job, size: int) -> Any:
        status = self.status
        with self._lock:
            if status.state is not State.READY:
                raise UnavailableError(self._why_not())
            if size and status.queued and status.queued + size > self.setup.settings.queue_threshold:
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
                processor = Processor(connection, self.setup)
                self.setup = replace(self.setup, rebuilds=False)
                self.status.figures = processor.figures()
                self._enter(State.READY, "")
                self._serve(processor)
        except TakenError:
            if self.status.state is State.STARTING:
                self._require_fit_to_take_over()
            self._reject_pending(State.STANDBY, "another service is writing to the store")
        except (SQLAlchemyError, OSError) as error:
            if self.status.state is State.STARTING and self.store.file:
                raise InputError(f"Cannot open this store: {cause_of(error)}.", self.store.name) from error
            self._reject_pending(State.NO_STORE, cause_of(error))
        except Exception:
            if self.status.state is not State.READY:
                raise
            _log.exception("An internal error undid a transaction. The service starts again from its store.")
            self._reject_pending(State.NO_STORE, "an internal error, which is in the log")

    def _require_fit_to_take_over(self) -> None:
        """Otherwise a standby would be found useless only when it is needed."""
        with suppress(SQLAlchemyError), self.store.database.connect() as connection:  # The store may not be made yet.
            require_known_version(connection)
            if not self.setup.rebuilds:
                require_fit(connection, self.setup.project, self.setup.follows_wall)

    def _serve(self, processor: Processor) -> None:
        settings = self.setup.settings
        published = time.monotonic()
        purge_times = dict.fromkeys(settings.purges, published)
        while not self.stopping.is_set():
            self._gather()
            self._store_batches(processor)
            if processor.follow_wall():
                processor.commit()
            self._answer(processor)
            if (now := time.monotonic()) >= published + settings.publishing_interval.total_seconds():
                processor.publish()
                published = time.monotonic()
            for purge in (each for each, due in purge_times.items() if due <= now):
                purge_times[purge] = now + max(purge.every.total_seconds(), 1)
                try:
                    processor.purge(purge)
                except InputError as error:
                    _log.warning("Nothing was purged: %s", error)
            self.status.figures = processor.figures()
            processor.remarks.note_failures(self.status.figures["failures"])
        processor.commit()
        processor.publish()

    def _gather(self) -> None:
        """Batches that wait together share one commit. A question ends the round."""
        size = 0
        while size < _EVENTS_IN_A_COMMIT:
            try:
                job = self._jobs.get(block=not self._in_hand, timeout=_TICK_SECONDS)
            except Empty:
                break
            self._in_hand.append(job)
            if not isinstance(job.work, Batch):
                break
            size += len(job.work.events)

    def _store_batches(self, processor: Processor) -> None:
        taken = [(job, processor.take(job.work)) for job in self._in_hand if isinstance(job.work, Batch)]
        if taken:
            processor.commit()
            self.status.figures = processor.figures()
        self.status.lag_seconds = time.monotonic() - taken[0][0].queued_at if taken else 0
        for job, receipt in taken:
            self.status.count(*receipt)
            job.done.set_result(receipt)

    def _answer(self, processor: Processor) -> None:
        for job in self._in_hand:
            if not isinstance(job.work, Batch):
                try:
                    job.done.set_result(job.work(processor))
                except InputError as error:
                    job.done.set_exception(error)
                processor.connection.commit()
        self._in_hand.clear()

    def _reject_pending(self, state: State, problem: str) -> None:
        with self._lock:
            self._enter(state, problem)
            while not self._jobs.empty():
                self._in_hand.append(self._jobs.get())
        for job in self._in_hand:
            if not job.done.done():
                job.done.set_exception(UnavailableError(self._why_not()))
        self._in_hand.clear()

    def _enter(self, state: State, problem: str) -> None:
        if state is not self.status.state:
            _log.info("%s%s", state.capitalize(), f": {problem}" if problem else ".")
        self.status.state, self.status.problem = state, problem

    def _why_not(self) -> str:
        return f"The service is not ready ({self.status.state}). Try again."
