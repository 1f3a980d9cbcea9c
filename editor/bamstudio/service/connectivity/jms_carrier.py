"""Sends messages to a broker's queue or topic."""

from bamstudio.service.connectivity.addresses import Address, one_line
from bamstudio.service.connectivity.broker import Broker
from bamstudio.service.connectivity.messages import Message


class JmsCarrier:
    def __init__(self, address: Address, destination: str) -> None:
        self._address, self._destination = address, destination
        self._broker: Broker | None = None

    def send(self, message: Message) -> None:
        if self._broker is None:
            self._broker = Broker(self._address)
            self._broker.connect({})
        headers = {
            "destination": self._destination,
            "persistent": "true",
            "content-type": message.content_type,
            "type": one_line(message.event.type or ""),
            "correlation-id": message.id,
        }
        self._broker.request("SEND", headers, message.text)

    def close(self) -> None:
        broker, self._broker = self._broker, None
        if broker:
            broker.close()
