"""Empties the outbox of one binding, in order."""

import time

from bamstudio.connectivity.bindings import OutboundBinding
from bamstudio.errors import InputError
from bamstudio.service.processor import Processor
from bamstudio.service.store.outbox import Unsent
from bamstudio.service.store.stored_events import event_of
from bamstudio.service.transports.addresses import Address
from bamstudio.service.transports.messages import Message, RefusedError, Transport, message_of
from bamstudio.service.transports.worker import GLANCE_SECONDS, BindingWorker, log
from bamstudio.service.writer import Writer

_MESSAGES_IN_A_ROUND = 100
_ROUND_SECONDS = 1
_IDLE_SECONDS = 2


class Sender(BindingWorker):
    def __init__(self, writer: Writer, binding: OutboundBinding, address: Address, carrier: Transport) -> None:
        super().__init__(writer, binding.id, address)
        self._format, self._carrier = binding.format, carrier
        self._outcomes: dict[int, str] = {}
        """Refusals, blank for those that were sent. They stay here until the store has them."""

    def work(self) -> None:
        self._settle()
        last_busy = time.monotonic()
        while self.may_work:
            if self._has_backlog() and (messages := self.writer.ask(self._first)):
                self._send_round(messages)
                last_busy = time.monotonic()
                continue
            self.succeed()
            if time.monotonic() > last_busy + _IDLE_SECONDS:
                self.close()
            self.stopping.wait(GLANCE_SECONDS)

    def close(self) -> None:
        self._carrier.close()

    def _has_backlog(self) -> bool:
        return bool(self.writer.status.figures["bindings"][self.name]["backlog"])

    def _first(self, processor: Processor) -> list[Unsent]:
        return processor.outbox.first(self.name, _MESSAGES_IN_A_ROUND)

    def _send_round(self, messages: list[Unsent]) -> None:
        """A crash repeats at most one round."""
        end = time.monotonic() + _ROUND_SECONDS
        try:
            for first in range(0, len(messages), self._carrier.at_once):
                self._send(messages[first : first + self._carrier.at_once])
                self.succeed()
                if time.monotonic() > end or not self.may_work:
                    break
        finally:
            self._settle()

    def _send(self, group: list[Unsent]) -> None:
        written: dict[int, Message] = {}
        for number, identity, body in group:
            try:
                written[number] = message_of(event_of(body, 0), identity, self._format, self.writer.setup.project)
            except InputError as error:
                self._set_aside(number, error)
        try:
            if written:
                self._carrier.send(list(written.values()))
        except RefusedError as error:
            for number in written:
                self._set_aside(number, error)
        else:
            self._outcomes |= dict.fromkeys(written, "")

    def _set_aside(self, number: int, error: Exception) -> None:
        refusal = self._outcomes[number] = self.address.fit_to_show(str(error))
        if not self.status.problem.endswith(refusal):
            log.warning("The binding %s sets message %d aside: %s", self.name, number, refusal)
        self.status.note(f"message {number} is set aside: {refusal}")

    def _settle(self) -> None:
        def settle(processor: Processor) -> None:
            processor.outbox.settle(self.name, self._outcomes)
            processor.connection.commit()

        if self._outcomes:
            self.writer.ask(settle)
            self._outcomes = {}
