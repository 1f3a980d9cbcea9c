"""This module sends messages to a broker's queue or topic, and creates the consumers that read from one."""

import json
import re
from collections.abc import Sequence

from bamstudio.connectivity.bindings import Endpoint, InboundBinding
from bamstudio.connectivity.outbound.inert_text import one_line
from bamstudio.connectivity.outbound.messages import Message
from bamstudio.events.readers.cloud_events import MediaType
from bamstudio.service.transports.addresses import Address
from bamstudio.service.transports.jms_broker import Broker, load_library
from bamstudio.service.transports.jms_consumer import JmsConsumer
from bamstudio.service.writer import Writer

_BEYOND_16_BITS = re.compile("[\U00010000-\U0010ffff]")


class JmsTransport:
    """This transport sends each group of messages to a broker in one transaction."""

    batch_size = 100

    def __init__(self, address: Address, destination: str) -> None:
        self._address, self._destination = address, destination
        self._broker: Broker | None = None

    def send(self, messages: Sequence[Message]) -> str:
        if self._broker is None:
            self._broker = Broker(self._address)
            self._broker.connect({})
        self._broker.send_together((self._headers(message), _text_for_java(message)) for message in messages)
        return "the broker confirms it"

    def close(self) -> None:
        broker, self._broker = self._broker, None
        if broker:
            broker.close()

    def _headers(self, message: Message) -> dict[str, str]:
        return {
            "destination": self._destination,
            "persistent": "true",
            "content-type": message.content_type,
            "type": one_line(message.type),
            "correlation-id": message.id,
        }


def _text_for_java(message: Message) -> str:
    """Escape characters such as emoji in JSON and XML. ActiveMQ's JMS client cannot read them from a STOMP text."""
    media_type = MediaType.of(message.content_type)
    if media_type.is_json:
        return _BEYOND_16_BITS.sub(lambda found: json.dumps(found[0])[1:-1], message.text)
    return _BEYOND_16_BITS.sub(lambda found: f"&#{ord(found[0])};", message.text) if media_type.is_xml else message.text


def transport(address: Address, endpoint: Endpoint) -> JmsTransport:
    """Return the transport that sends to the endpoint's queue or topic."""
    load_library()
    return JmsTransport(address, endpoint.destination)


def consumer(writer: Writer, binding: InboundBinding, address: Address) -> JmsConsumer:
    """Return the thread that takes messages from the binding's queue or topic."""
    load_library()
    return JmsConsumer(writer, binding, address)
