"""Sends messages to a broker's queue or topic."""

from collections.abc import Sequence

from bamstudio.service.transports.addresses import Address, one_line
from bamstudio.service.transports.broker import Broker
from bamstudio.service.transports.messages import Message


class JmsTransport:
    at_once = 100

    def __init__(self, address: Address, destination: str) -> None:
        self._address, self._destination = address, destination
        self._broker: Broker | None = None

    def send(self, messages: Sequence[Message]) -> None:
        if self._broker is None:
            self._broker = Broker(self._address)
            self._broker.connect({})
        self._broker.send_together((self._headers(each), each.text) for each in messages)

    def close(self) -> None:
        broker, self._broker = self._broker, None
        if broker:
            broker.close()

    def _headers(self, message: Message) -> dict[str, str]:
        return {
            "destination": self._destination,
            "persistent": "true",
            "content-type": message.content_type,
            "type": one_line(message.event.type or ""),
            "correlation-id": message.id,
        }
