"""This module sends the messages in an outbound binding's outbox, in order as far as they go through."""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from bamstudio.connectivity.bindings import OutboundBinding
from bamstudio.connectivity.outbound.messages import Message, MessageWriter
from bamstudio.connectivity.outbound.notices import Burst
from bamstudio.errors import InputError
from bamstudio.network import reason_of
from bamstudio.service.processor import Processor
from bamstudio.service.store.outbox import Failure, Unsent
from bamstudio.service.store.stored_events import event_of
from bamstudio.service.transports.addresses import Address
from bamstudio.service.transports.transport import IncompleteError, RefusedError, Transport, UnexplainedError
from bamstudio.service.transports.worker import POLL_SECONDS, BindingWorker, log
from bamstudio.service.writer import Writer

_MESSAGES_PER_CHUNK = 100
_CHUNK_SECONDS = 1
_IDLE_SECONDS = 2
_DEFERRED_POLL_SECONDS = 0.25
_ATTEMPTS_BEFORE_PROBING = 6
_MAX_PROBES = 8
_FIRST_DEFERRAL_SECONDS, _MAX_DEFERRAL_SECONDS = 1, 300


class Sender(BindingWorker):
    """A sender is the thread that passes one binding's queued messages to its transport, and records the results.

    A message that fails while others go through is deferred: it leaves the queue, and is tried again now and then.
    A binding that groups sends all that waits as one message, and then lets alerts gather for its window.
    """

    def __init__(self, writer: Writer, binding: OutboundBinding, address: Address, transport: Transport) -> None:
        super().__init__(writer, binding.id, address)
        self._transport, self._window = transport, binding.window.total_seconds()
        self._messages = MessageWriter(binding, writer.options.project, writer.options.settings.public_url)
        self._gathers_until = 0.0
        self._results: dict[int, Failure | None] = {}
        """This maps message numbers to failures, or to None for those sent, until the store has recorded them."""
        self._stuck = _StuckMessage(0)
        self._overtaken_by = 0
        """This is the number of the last message that went through although an earlier one was stuck."""
        self._deferrals = _Deferrals()

    def work(self) -> None:
        self._record_results()
        last_busy = time.monotonic()
        while self.may_work:
            if self._deferrals.is_due:
                self._retry_deferred()
            if self._has_backlog() and (messages := self._due()):
                self._send_queued(messages)
                last_busy = time.monotonic()
                continue
            self.record_success()
            if time.monotonic() > last_busy + _IDLE_SECONDS:
                self.close()
            # Deferred messages count as backlog, and must not make this ask the store all the time.
            self.stopping.wait(_DEFERRED_POLL_SECONDS if self._has_backlog() else POLL_SECONDS)

    def close(self) -> None:
        self._transport.close()

    def _has_backlog(self) -> bool:
        return bool(self.writer.status.statistics["bindings"][self.name]["backlog"])

    def _due(self) -> list[Unsent]:
        def gather(processor: Processor) -> list[Unsent]:
            grouped = processor.outbox.gather(self.name)
            processor.connection.commit()
            return grouped

        if not self._window:
            return self._queued(_MESSAGES_PER_CHUNK)
        return self.writer.call(gather) if time.monotonic() >= self._gathers_until else []

    def _queued(self, count: int, after: int = 0) -> list[Unsent]:
        return self.writer.read(lambda processor: processor.outbox.queued(self.name, count, after))

    def _within_chunk(self, messages: list[Unsent]) -> Iterator[list[Unsent]]:
        """Yield groups of messages until it is time to record the results, so that a crash repeats few."""
        end = time.monotonic() + _CHUNK_SECONDS
        for first in range(0, len(messages), self._transport.batch_size):
            yield messages[first : first + self._transport.batch_size]
            if time.monotonic() > end or not self.may_work:
                return

    def _send_queued(self, messages: list[Unsent]) -> None:
        try:
            for group in self._within_chunk(messages):
                try:
                    self._send(group)
                except UnexplainedError as error:
                    if group[0].number < self._overtaken_by:
                        self._fail_message(group[0], f"{reason_of(error)}, while later messages go through", True)
                    elif self._probe_behind(group[0].number):
                        return  # The stuck message gets one more try, since the endpoint may just have recovered.
                    else:
                        raise
                self.record_success()
        finally:
            self._record_results()

    def _probe_behind(self, number: int) -> bool:
        """Count a message's failure. If it has failed often, try later ones, and tell whether one went through."""
        stuck = self._stuck = self._stuck if self._stuck.number == number else _StuckMessage(number)
        stuck.attempts += 1
        if stuck.attempts < _ATTEMPTS_BEFORE_PROBING:
            return False
        count = min(stuck.attempts - _ATTEMPTS_BEFORE_PROBING + 1, _MAX_PROBES)
        for group in self._within_chunk(self._queued(count, stuck.last_probe or number) or self._queued(count, number)):
            stuck.last_probe = group[0].number
            with suppress(UnexplainedError):
                self._send(group)
                if self._results[stuck.last_probe] is None:
                    self._overtaken_by = stuck.last_probe
                    return True
        return False

    def _retry_deferred(self) -> None:
        """Try the next chunk of deferred messages. What fails again stays as it is."""
        deferrals, after = self._deferrals, self._deferrals.last_tried
        messages = self.writer.read(lambda processor: processor.outbox.deferred(self.name, _MESSAGES_PER_CHUNK, after))
        try:
            for group in self._within_chunk(messages):
                deferrals.last_tried = group[-1].number
                with suppress(UnexplainedError):
                    self._send(group)
        except OSError:
            deferrals.postpone()
            raise
        finally:
            is_worthwhile = None in self._results.values()
            self._record_results()
        if not messages:
            deferrals.start_again()
        elif not is_worthwhile:
            deferrals.postpone()

    def _send(self, group: Sequence[Unsent]) -> None:
        written: dict[int, Message] = {}
        for unsent in group:
            try:
                alerts = [event_of(body, 0) for body in unsent.bodies]
                message = self._messages.message(Burst(unsent.identity, alerts, unsent.size, unsent.cases))
                written[unsent.number] = message._replace(settled=unsent.settled)
            except InputError as error:
                self._fail_message(unsent, str(error))
        try:
            if written:
                self._transport.send(list(written.values()))
        except RefusedError as error:
            for unsent in group:
                self._fail_message(unsent, str(error))
        except IncompleteError as error:
            self._record_incomplete(group[0]._replace(settled=dict(error.settled)), error)
        else:
            self._results |= dict.fromkeys(written)
            self._gathers_until = time.monotonic() + self._window

    def _record_incomplete(self, unsent: Unsent, error: IncompleteError) -> None:
        settled = {recipient: self.address.redact(refusal) for recipient, refusal in unsent.settled.items()}
        if error.is_final:
            self._fail_message(unsent._replace(settled=settled), str(error))
        else:
            self._results[unsent.number] = Failure(None, True, settled)
            self._deferrals.expect(_FIRST_DEFERRAL_SECONDS)
            self._report(unsent.number, "is tried again later", self.address.redact(str(error)))

    def _fail_message(self, unsent: Unsent, problem: str, is_deferred: bool = False) -> None:
        refusal = self.address.redact(problem)
        self._results[unsent.number] = Failure(refusal, is_deferred, unsent.settled)
        if is_deferred:
            self._deferrals.expect(_MAX_DEFERRAL_SECONDS)
        self._report(unsent.number, "is set aside", refusal)

    def _report(self, number: int, fate: str, problem: str) -> None:
        if not self.status.problem.endswith(problem):
            log.warning("Message %d of the binding %s %s: %s", number, self.name, fate, problem)
        self.status.note(f"message {number} {fate}: {problem}")

    def _record_results(self) -> None:
        def record_results(processor: Processor) -> None:
            processor.outbox.record_results(self.name, self._results)
            processor.connection.commit()

        if self._results:
            self.writer.call(record_results)
            self._results = {}


@dataclass
class _StuckMessage:
    """This is the message at the head of the queue that fails without a known cause."""

    number: int
    attempts: int = 0
    last_probe: int = 0
    """This is the number of the later message that was last tried in its place."""


class _Deferrals:
    """This class times the attempts at a binding's deferred messages. The first is made when the service starts."""

    def __init__(self) -> None:
        self.last_tried = 0
        self._pause, self._due = _FIRST_DEFERRAL_SECONDS, 0.0

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._due

    def expect(self, seconds: int) -> None:
        """Note that a message was deferred. If no other is, the next attempt comes after this many seconds."""
        if self._due == math.inf:
            self._pause, self._due = seconds, time.monotonic() + seconds

    def postpone(self) -> None:
        self._pause = min(2 * self._pause, _MAX_DEFERRAL_SECONDS)
        self._due = time.monotonic() + self._pause

    def start_again(self) -> None:
        """Go back to the first message after the last. If that was the place already, none is deferred."""
        if not self.last_tried:
            self._due = math.inf
        self.last_tried = 0
