"""This module submits events to a running service. Like all of the public API, it may not change once released."""

import json
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, datetime
from time import monotonic, sleep
from typing import Any
from uuid import uuid4

import msgspec

from bamstudio import limits
from bamstudio.errors import InputError, counted, quoted
from bamstudio.network import HttpResponse, Poster, is_token, reason_of, split_address

_KEYS = ("type", "data", "time", "id")
_EVENTS_PER_REQUEST = 1_000
_TRANSIENT_STATUSES = (429, 502, 503, 504)
_FIRST_PAUSE, _MAX_PAUSE = 0.05, 1.0


class Gateway:
    """A gateway is a client that submits events to the service at `url`. Several threads may share one."""

    def __init__(self, url: str, token: str | None = None, *, timeout: float = 60) -> None:
        """Create a gateway.

        It retries a request for `timeout` seconds while the service is busy, not ready or out of reach.
        """
        address = split_address(url, "http", "https")
        if address is None or "@" in address.netloc or address.query or address.fragment:
            raise InputError("Write the address like http://127.0.0.1:9763, with no name, password or query.")
        if not is_token(token := (token or "").strip()):
            raise InputError("A token has only ASCII characters, and no spaces.")
        headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})
        self._url, self._timeout = url.rstrip("/"), timeout
        self._poster = Poster(f"{self._url}/events", headers)

    def submit(
        self,
        type: str,
        data: Mapping[str, Any] | None = None,
        time: datetime | str | None = None,
        id: str | None = None,
    ) -> None:
        """Submit one event and wait until it is stored.

        Raise `InputError` if it is refused, and `ConnectionError` if the timeout passes.
        """
        self.submit_all([{"type": type, "data": data, "time": time, "id": id}])

    def submit_all(self, events: Iterable[Mapping[str, Any]]) -> None:
        """Submit events in order, as `submit` does. Each has the key `type`, and any of `data`, `time` and `id`."""
        stored = 0
        try:
            for lines in _requests(events):
                self._send(b"\n".join(lines))
                stored += len(lines)
        except (InputError, ConnectionError) as error:
            if stored:
                error.add_note(f"Earlier requests stored the first {counted(stored, 'event')}.")
            raise

    def _send(self, body: bytes) -> None:
        deadline, pause = monotonic() + self._timeout, _FIRST_PAUSE
        while True:
            try:
                response = self._poster.post(body, {}, max(deadline - monotonic(), _MAX_PAUSE))
            except OSError as error:
                reason = reason_of(error)
            else:
                if response.status not in _TRANSIENT_STATUSES:
                    return self._require_accepted(response)
                reason = f"it answers with the status {response.status}"
            if monotonic() + pause > deadline:
                raise ConnectionError(f"The service at {self._url} has not confirmed the events: {reason}.")
            sleep(pause)
            pause = min(2 * pause, _MAX_PAUSE)

    def _require_accepted(self, response: HttpResponse) -> None:
        try:
            document = dict(json.loads(response.text))
        except (ValueError, TypeError):
            document = {}
        if response.status != 200 or "accepted" not in document:
            fallback = f"{self._url} answers with the status {response.status}, and not as a BAM Studio service."
            raise InputError(str(document.get("error", fallback)))


def _requests(events: Iterable[Mapping[str, Any]]) -> Iterator[list[bytes]]:
    lines: list[bytes] = []
    size = 0
    for number, event in enumerate(events, 1):
        lines.append(_line(event, number))
        size += len(lines[-1])
        if len(lines) == _EVENTS_PER_REQUEST or size > limits.EVENT_BYTES:
            yield lines
            lines, size = [], 0
    if lines:
        yield lines


def _line(event: Mapping[str, Any], number: int) -> bytes:
    """Encode an event as a line of JSON. It always has an id, so that the service recognises a repeated request."""
    if not isinstance(event, Mapping) or not event.get("type"):
        raise InputError(f"Event {number} needs to be a mapping with a 'type'.")
    if unknown := [key for key in event if key not in _KEYS]:
        raise InputError(f"Event {number} has the unknown key {quoted(unknown[0])}. Fields belong under 'data'.")
    given = {key: value for key, value in event.items() if value not in (None, "")}
    try:
        line = _encode({"id": uuid4().hex, "data": {}} | given)
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"Event {number} cannot be sent: {error}.") from error
    if len(line) > limits.EVENT_BYTES:
        raise InputError(f"Event {number} is over the limit of {limits.EVENT_BYTES // limits.MEGABYTE} MB.")
    return line


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, date):
        return value.isoformat()
    raise TypeError(f"it has a value of the type {type(value).__name__}")


_encode = msgspec.json.Encoder(enc_hook=_plain, decimal_format="number").encode
