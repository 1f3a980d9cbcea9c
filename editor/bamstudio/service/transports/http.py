"""This module sends outbound messages to HTTP endpoints."""

from collections.abc import Sequence
from urllib.error import URLError

from bamstudio.connectivity.bindings import Endpoint
from bamstudio.connectivity.outbound.messages import Message
from bamstudio.network import SUCCESSES, Poster, reason_of
from bamstudio.service.transports.addresses import Address
from bamstudio.service.transports.transport import RefusedError, UnexplainedError
from bamstudio.service.transports.worker import TIMEOUT_SECONDS, BackOffError

_ENDPOINT_ERROR_STATUSES = (401, 403, 404, 405, 407, 408, 410, 421, 423, 425, 426, 429)
"""These statuses usually blame the endpoint, although they are in the range of the client's errors."""
_BUSY_STATUSES = (429, 503)
_TOO_LARGE = 413


class HttpTransport:
    """This transport sends each message in a POST request of its own."""

    batch_size = 1

    def __init__(self, address: Address) -> None:
        headers = {}
        if address.token:
            headers["Authorization"] = f"Bearer {address.token}"
        elif address.user:
            headers["Authorization"] = f"Basic {address.basic_login}"
        # A body that stalls must not undo the confirmation that came before it.
        self._poster = Poster(address.parts.geturl(), headers, reads_successes=False)

    def send(self, messages: Sequence[Message]) -> str:
        [message] = messages
        headers = {"Content-Type": message.content_type, "Idempotency-Key": message.id}
        try:
            status, text, pause = self._poster.post(message.text.encode(), headers, TIMEOUT_SECONDS)
        except URLError:  # The request was not sent.
            raise
        except OSError as error:
            raise UnexplainedError(reason_of(error)) from error
        if status in SUCCESSES:
            return f"it answers with the status {status}"
        detail = "redirects are not followed" if status in range(300, 400) else text.strip()
        problem = f"it answers with the status {status}" + (f": {detail}" if detail else "")
        is_temporary = status in _ENDPOINT_ERROR_STATUSES or (status == _TOO_LARGE and pause)
        if status in range(400, 500) and not is_temporary:
            raise RefusedError(problem)
        if pause or status in _BUSY_STATUSES:
            raise BackOffError(problem, pause)
        raise UnexplainedError(problem)

    def close(self) -> None:
        """Do nothing, since each message has a connection of its own."""


def transport(address: Address, _endpoint: Endpoint) -> HttpTransport:
    """Return the transport that posts to an HTTP endpoint."""
    return HttpTransport(address)
