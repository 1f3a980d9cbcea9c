"""This module sends one message through a binding's transport, with no service and no outbox."""

from dataclasses import replace
from typing import NamedTuple

from bamstudio.connectivity.bindings import OutboundBinding
from bamstudio.connectivity.outbound.messages import Message
from bamstudio.errors import InputError
from bamstudio.network import reason_of
from bamstudio.service.transports.addresses import address_of
from bamstudio.service.transports.transport import IncompleteError, RefusedError
from bamstudio.service.transports.workers import module_for


class Trial(NamedTuple):
    """A trial says whether the endpoint took a message, and gives its answer or the reason in a sentence."""

    is_sent: bool
    sentence: str


def try_sending(binding: OutboundBinding, message: Message, url: str = "") -> Trial:
    """Send a message once. `url` stands in for the variable that holds the endpoint's address."""
    endpoint = replace(binding.endpoint, url=url, url_variable="", is_secret=True) if url else binding.endpoint
    try:
        address = address_of(endpoint)
        transport = module_for(endpoint).transport(address, endpoint)
    except InputError as error:
        return Trial(False, error.message)
    try:
        return Trial(True, f"Sent to {address.host}: {transport.send([message])}.")
    except (OSError, RefusedError, IncompleteError) as error:
        return Trial(False, f"Sending to {address.host} failed: {address.redact(reason_of(error)).rstrip('.')}.")
    finally:
        transport.close()
