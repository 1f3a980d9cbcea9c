"""Empties the outbox of one binding, in order."""

import time

from bamstudio.errors import InputError
from bamstudio.project.connectivity import OutboundBinding
from bamstudio.service.connectivity.addresses import Address
from bamstudio.service.connectivity.messages import Carrier, RefusedError, message_of
from bamstudio.service.connectivity.worker import GLANCE_SECONDS, Worker, log
from bamstudio.service.desk import Desk
from bamstudio.service.processor import Processor
from bamstudio.service.store.outbox import Unsent
from bamstudio.service.store.stored_events import event_of

_MESSAGES_IN_A_ROUND = 100
_ROUND_SECONDS = 1
_IDLE_SECONDS = 2


class Sender(Worker):
    def __init__(self, desk: Desk, binding: OutboundBinding, address: Address, carrier: Carrier) -> None:
        super().__init__(desk, binding.id, address)
        self._format, self._carrier = binding.format, carrier
        self._outcomes: dict[int, str] = {}
        """Refusals, blank for those that were sent. They stay here until the store has them."""

    def work(self) -> None:
        self._settle()
        last_busy = time.monotonic()
        while self.may_work:
            if self._has_backlog() and (messages := self.desk.ask(self._first)):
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
        return bool(self.desk.status.figures["bindings"][self.name]["backlog"])

    def _first(self, processor: Processor) -> list[Unsent]:
        return processor.outbox.first(self.name, _MESSAGES_IN_A_ROUND)

    def _send_round(self, messages: list[Unsent]) -> None:
        """A crash repeats at most one round."""
        end = time.monotonic() + _ROUND_SECONDS
        try:
            for each in messages:
                self._outcomes[each.number] = self._send(each)
                self.succeed()
                if time.monotonic() > end or not self.may_work:
                    break
        finally:
            self._settle()

    def _send(self, unsent: Unsent) -> str:
        event = event_of(unsent.body, 0)
        try:
            self._carrier.send(message_of(event, unsent.identity, self._format, self.desk.setup.project))
        except (RefusedError, InputError) as error:
            refusal = self.address.fit_to_show(str(error))
            if not self.status.problem.endswith(refusal):
                log.warning("The binding %s sets message %d aside: %s", self.name, unsent.number, refusal)
            self.status.note(f"message {unsent.number} is set aside: {refusal}")
            return refusal
        return ""

    def _settle(self) -> None:
        def settle(processor: Processor) -> None:
            processor.outbox.settle(self.name, self._outcomes)
            processor.connection.commit()

        if self._outcomes:
            self.desk.ask(settle)
            self._outcomes = {}
