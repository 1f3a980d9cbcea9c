"""This module runs the web application on waitress, so that no kind of request has to wait for another kind."""

import logging
import re
import socket
import sys
import time
from contextlib import suppress
from operator import attrgetter
from typing import Any

from flask import Flask
from waitress.server import TcpWSGIServer
from waitress.task import ThreadedTaskDispatcher

from bamstudio import limits

_POOLS = {
    r"\w+ /health": 2,
    r"GET /status": 2,
    r"GET /metrics": 2,
    r"POST /(events|endpoints/.*|inbound/.*)": 32,
    r"\w+ /(gadgets/.*|cases?|cases/.*|filter|internal/figures)?": 12,
    r"(?s).*": 32,
}
"""A request is answered by the first pool of threads whose pattern it matches. This gives each pool's size."""
_SPARE_FILES = 200
_WINDOWS_CONNECTIONS = 480
"""On Windows, Python can wait for only 512 sockets at once."""
_CLOSING_CONNECTIONS = 20
_FINISHING_SECONDS = 5


class HttpServer(TcpWSGIServer):
    """This server has a pool of threads for each kind of request, and closes an idle connection to admit a new one."""

    active_channels: Any

    def __init__(self, app: Flask, listener: socket.socket) -> None:
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self._pools = {re.compile(pattern): ThreadedTaskDispatcher() for pattern in _POOLS}
        for pool, size in zip(self._pools.values(), _POOLS.values(), strict=True):
            pool.set_thread_count(size)
        self._max_connections = _allow_connections()
        super().__init__(
            app,
            _sock=listener,
            bind_socket=False,
            sockinfo=(listener.family, listener.type, listener.proto, listener.getsockname()),
            dispatcher=next(iter(self._pools.values())),  # Otherwise it would start threads of its own.
            ident="BAM Studio",
            connection_limit=self._max_connections + _CLOSING_CONNECTIONS,
            asyncore_use_poll=True,  # select() takes no file descriptor above 1,023.
            max_request_body_size=2 * limits.REQUEST_BYTES,  # Below this, the refusal is ours and names the limit.
            recv_bytes=limits.MEGABYTE,
        )

    def add_task(self, task: Any) -> None:
        request = task.requests[0]
        line = "" if request.error else f"{request.command} {request.path}"
        next(pool for pattern, pool in self._pools.items() if pattern.fullmatch(line)).add_task(task)

    def handle_accept(self) -> None:
        channels = self.active_channels.values()
        if len(channels) >= self._max_connections:
            idle = (channel for channel in channels if not (channel.requests or channel.writable()))
            if oldest := min(idle, key=attrgetter("last_activity"), default=None):
                oldest.will_close = True
        super().handle_accept()

    def finish_answers(self) -> None:
        """Give the answers that are under way some time to go out, and end the threads."""
        end = time.monotonic() + _FINISHING_SECONDS
        for pool in self._pools.values():
            pool.shutdown(timeout=max(end - time.monotonic(), 0.1))  # type: ignore[arg-type]


def _allow_connections() -> int:
    """Raise the limit on open files, which is often 1,024, and return how many connections the system allows."""
    if sys.platform == "win32":
        return _WINDOWS_CONNECTIONS
    import resource

    # A connection with a large request or answer also has a temporary file.
    wanted, (soft, hard) = 2 * limits.CONNECTIONS + _SPARE_FILES, resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < wanted:
        with suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted if hard < 0 else min(wanted, hard), hard))
    files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return limits.CONNECTIONS if files < 0 else min(limits.CONNECTIONS, max(files - _SPARE_FILES, files // 2))
