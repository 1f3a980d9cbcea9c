"""This module talks to a message broker over STOMP."""

import logging
import os
import socket
import threading
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from itertools import count
from typing import Any, NamedTuple
from urllib.parse import unquote

from bamstudio.connectivity.outbound.inert_text import one_line
from bamstudio.errors import InputError
from bamstudio.extras import how_to_get
from bamstudio.service.transports.addresses import Address
from bamstudio.service.transports.worker import TIMEOUT_SECONDS

_HEARTBEAT_MILLISECONDS = 5_000
_DISCONNECT_SECONDS = 1
_LOST = "the connection to the broker was lost"
_SILENT = "the broker has fallen silent"
_logged = threading.local()


class StompFrame(NamedTuple):
    """A STOMP frame holds the headers and the body of one message from the broker."""

    headers: Mapping[str, str]
    body: bytes


def load_library() -> Any:
    """Import and return the optional library stomp.py. Raises `InputError` if it is not installed."""
    os.environ.setdefault("STOMP_SKIP_HOSTNAME_SCAN", "1")  # It would wait for DNS while it is imported.
    try:
        import stomp
    except ImportError as error:
        raise InputError(f"A JMS endpoint needs stomp.py. {how_to_get('jms')}") from error
    logging.getLogger("stomp.py").addFilter(_keep_cause)
    return stomp


def _keep_cause(record: logging.LogRecord) -> bool:
    """Keep the `OSError` in a log record of stomp.py, and suppress the record.

    Only its log says why the library could not connect, and it would repeat that at every attempt.
    """
    for argument in record.args or ():
        if isinstance(argument, OSError):
            _logged.cause = argument
    return False


class Broker:
    """This is one connection to a message broker. Every failure is an `OSError`, after which it can only be closed."""

    def __init__(self, address: Address) -> None:
        self._stomp, self._address = load_library(), address
        self._changed = threading.Condition()
        self._frames: deque[StompFrame] = deque()
        self._serials = count(1)
        self._confirmed = self._problem = ""
        self._is_connected = False
        hosts = [(address.host, address.port)]
        self._connection = self._stomp.Connection12(
            hosts,
            vhost=one_line(unquote(address.parts.path[1:])),  # If that is blank, the library sends the host's name.
            try_loopback_connect=False,
            reconnect_attempts_max=1,
            reconnect_sleep_initial=0,
            timeout=TIMEOUT_SECONDS,
            heartbeats=(_HEARTBEAT_MILLISECONDS, _HEARTBEAT_MILLISECONDS),
            auto_decode=False,
            auto_content_length=False,  # With a length, JMS consumers get bytes and not text.
            heart_beat_receive_scale=4,
        )
        if address.is_encrypted:
            self._connection.set_ssl(hosts, verify=True)
            transport = self._connection.transport
            transport.receive = partial(self._watch_for_end, transport.receive)
        self._connection.set_listener("service", self)

    def connect(self, headers: Mapping[str, str]) -> None:
        address = self._address
        self._call(self._connection.connect, address.user or None, address.password or None, headers=headers)
        self._require(lambda: self._is_connected, TIMEOUT_SECONDS)

    def request(self, command: str, headers: Mapping[str, str], timeout: int = TIMEOUT_SECONDS) -> None:
        """Send a frame, and return once the broker has confirmed it."""
        receipt = str(next(self._serials))
        self._call(self._connection.send_frame, command, {**headers, "receipt": receipt})
        self._require(lambda: self._confirmed == receipt, timeout)

    def send_together(self, messages: Iterable[tuple[Mapping[str, str], str]]) -> None:
        """Send messages in one transaction, for which the broker writes to its disk only once."""
        if not self._address.is_encrypted:  # Otherwise a broker that stops reading would block this for ever.
            self._call(lambda: self._connection.transport.socket.settimeout(TIMEOUT_SECONDS))
        transaction = {"transaction": str(next(self._serials))}
        self._call(self._connection.send_frame, "BEGIN", dict(transaction))
        for headers, text in messages:
            self._call(self._connection.send_frame, "SEND", {**headers, **transaction}, text)
        self.request("COMMIT", transaction)

    def receive(self, timeout: float) -> StompFrame | None:
        return self._frames.popleft() if self._wait(lambda: bool(self._frames), timeout) else None

    def acknowledge(self, frame: StompFrame) -> None:
        self._call(self._connection.ack, frame.headers.get("ack") or frame.headers["message-id"])

    def close(self) -> None:
        if self._is_connected and not self._problem:
            with suppress(OSError):
                self.request("DISCONNECT", {}, timeout=_DISCONNECT_SECONDS)
        transport = self._connection.transport
        # Only the library's thread may close the socket, since two threads in one TLS session corrupt it.
        transport.running = False
        with suppress(OSError, AttributeError, TypeError):  # This wakes that thread, unless it has closed the socket.
            socket.socket.shutdown(transport.socket, socket.SHUT_RDWR)
        if transport.io_thread:
            transport.io_thread.join(_DISCONNECT_SECONDS)

    def on_connected(self, _frame: Any) -> None:
        with self._changed:
            self._is_connected = True
            self._changed.notify()

    def on_message(self, frame: Any) -> None:
        with self._changed:
            self._frames.append(StompFrame(frame.headers, frame.body))
            self._changed.notify()

    def on_receipt(self, frame: Any) -> None:
        with self._changed:
            self._confirmed = "" if self._problem else frame.headers.get("receipt-id", "")
            self._changed.notify()

    def on_error(self, frame: Any) -> None:
        self._fail(f"the broker says: {frame.headers.get('message') or frame.body.decode(errors='replace')}")

    def on_disconnected(self) -> None:
        self._fail(_LOST)

    def on_heartbeat_timeout(self) -> None:
        self._fail(_SILENT)

    def _watch_for_end(self, receive: Callable[[], bytes | None]) -> bytes | None:
        """Receive data, and fail at the end of the stream. In TLS, the library takes that for a pause and spins."""
        if (data := receive()) == b"":
            self._fail(_LOST)
        return data

    def _fail(self, problem: str) -> None:
        with self._changed:
            self._problem = self._problem or problem
            self._changed.notify()

    def _call(self, function: Callable[..., None], *arguments: Any, **named: Any) -> None:
        _logged.cause = None
        try:
            function(*arguments, **named)
        except (self._stomp.exception.StompException, AttributeError, TypeError) as error:
            # The last two arise when the library's thread closes the connection while it is in use.
            raise _logged.cause or OSError(self._problem or _LOST) from error

    def _wait(self, condition: Callable[[], bool], timeout: float) -> bool:
        with self._changed:
            is_met = self._changed.wait_for(lambda: bool(self._problem) or condition(), timeout)
        if self._is_connected and not (is_met or self._connection.transport.connected):
            self._fail(_SILENT)  # In TLS, the library hangs before it can report missed heartbeats.
        if self._problem:
            raise OSError(self._problem)
        return is_met

    def _require(self, condition: Callable[[], bool], timeout: float) -> None:
        if not self._wait(condition, timeout):
            self._fail(_SILENT)
            raise TimeoutError
