"""This module sends the messages in an outbound binding's outbox, in order."""

import time

from bamstudio.connectivity.bindings import OutboundBinding
from bamstudio.errors import InputError
from bamstudio.service.processor import Processor
from bamstudio.service.store.outbox import Unsent
from bamstudio.service.store.stored_events import event_of
from bamstudio.service.transports.addresses import Address
from bamstudio.service.transports.messages import Message, RefusedError, Transport, message_of
from bamstudio.service.transports.worker import POLL_SECONDS, BindingWorker, log
from bamstudio.service.writer import Writer

_MESSAGES_PER_CHUNK = 100
_CHUNK_SECONDS = 1
_IDLE_SECONDS = 2


class Sender(BindingWorker):
    """A sender is the thread that passes one binding's queued messages to its transport, and records the results."""

    def __init__(self, writer: Writer, binding: OutboundBinding, address: Address, transport: Transport) -> None:
        super().__init__(writer, binding.id, address)
        self._format, self._transport = binding.format, transport
        self._results: dict[int, str] = {}
        """This maps message numbers to refusals, or to "" for those sent, until the store has recorded them."""

    def work(self) -> None:
        self._record_results()
        last_busy = time.monotonic()
        while self.may_work:
            if self._has_backlog() and (messages := self.writer.call(self._next_messages)):
                self._send_chunk(messages)
                last_busy = time.monotonic()
                continue
            self.record_success()
            if time.monotonic() > last_busy + _IDLE_SECONDS:
                self.close()
            self.stopping.wait(POLL_SECONDS)

    def close(self) -> None:
        self._transport.close()

    def _has_backlog(self) -> bool:
        return bool(self.writer.status.statistics["bindings"][self.name]["backlog"])

    def _next_messages(self, processor: Processor) -> list[Unsent]:
        return processor.outbox.first(self.name, _MESSAGES_PER_CHUNK)

    def _send_chunk(self, messages: list[Unsent]) -> None:
        """Send one chunk of the outbox and record the results, so that a crash repeats at most one chunk."""
        end = time.monotonic() + _CHUNK_SECONDS
        try:
            for first in range(0, len(messages), self._transport.batch_size):
                self._send(messages[first : first + self._transport.batch_size])
                self.record_success()
                if time.monotonic() > end or not self.may_work:
                    break
        finally:
            self._record_results()

    def _send(self, group: list[Unsent]) -> None:
        written: dict[int, Message] = {}
        for number, identity, body in group:
            try:
                written[number] = message_of(event_of(body, 0), identity, self._format, self.writer.options.project)
            except InputError as error:
                self._set_aside(number, error)
        try:
            if written:
                self._transport.send(list(written.values()))
        except RefusedError as error:
            for number in written:
                self._set_aside(number, error)
        else:
            self._results |= dict.fromkeys(written, "")

    def _set_aside(self, number: int, error: Exception) -> None:
        refusal = self._results[number] = self.address.redact(str(error))
        if not self.status.problem.endswith(refusal):
            log.warning("The binding %s sets message %d aside: %s", self.name, number, refusal)
        self.status.note(f"message {number} is set aside: {refusal}")

    def _record_results(self) -> None:
        def record_results(processor: Processor) -> None:
            processor.outbox.record_results(self.name, self._results)
            processor.connection.commit()

        if self._results:
            self.writer.call(record_results)
            self._results = {}
