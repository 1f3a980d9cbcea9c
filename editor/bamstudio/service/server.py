"""This module starts the threads of a service, and runs its writer until it is told to stop."""

import logging
import os
import signal
import socket
import threading
import time
from collections.abc import Callable, Sequence

from bamstudio import garbage_collection
from bamstudio.errors import ErrorCode, InputError, quoted
from bamstudio.network import is_loopback
from bamstudio.service import long_reads
from bamstudio.service.collectors.poller import collector_threads
from bamstudio.service.kpi_readings import keep_history
from bamstudio.service.parent_watchdog import watch_parent
from bamstudio.service.purges import run_scheduled_purges
from bamstudio.service.retention.jobs import run_retention
from bamstudio.service.roles import Role
from bamstudio.service.tokens import SINGLE_VARIABLE, Token, variable_of
from bamstudio.service.transports.worker import BindingWorker
from bamstudio.service.transports.workers import binding_workers
from bamstudio.service.web.app import application
from bamstudio.service.web.http_server import HttpServer
from bamstudio.service.writer import Writer

_SHUTDOWN_SECONDS = 2
_log = logging.getLogger(__package__)


def serve(writer: Writer, host: str, port: int, tokens: Sequence[Token], on_listening: Callable[[str], None]) -> None:
    """Run the service until it is told to stop. `on_listening` is called with its address once the port is open."""
    if not tokens and not is_loopback(host):
        raise InputError(
            f"To listen on {quoted(host)}, put a secret token in the environment variable {SINGLE_VARIABLE}, "
            f"or one for each role in variables such as {variable_of(Role.VIEW)}."
        )
    collectors = collector_threads(writer)
    workers = binding_workers(writer)
    app = application(writer, tokens)
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise InputError(f"Cannot listen on {host}, port {port}: {reason}.", code=ErrorCode.CANNOT_LISTEN) from error
    server = HttpServer(app, listener)
    stop_requested = threading.Event()
    watch_parent(stop_requested)
    stopper = threading.Thread(target=_shut_down, args=(stop_requested, workers, writer), daemon=True)
    handlers = {
        number: signal.signal(number, lambda *_: stop_requested.set()) for number in (signal.SIGINT, signal.SIGTERM)
    }
    shown = f"[{host}]" if ":" in host else host
    address = f"http://{shown}:{listener.getsockname()[1]}"
    _log.info("Listening on %s/ with the store %s", address, writer.store.name)
    if tokens:
        _log.info("It takes the tokens in %s.", ", ".join(token.variable for token in tokens))
    on_listening(address)
    purger = threading.Thread(target=run_scheduled_purges, args=(writer,), daemon=True)
    threading.Thread(target=run_retention, args=(writer,), daemon=True).start()
    sampler = threading.Thread(target=keep_history, args=(writer,), daemon=True)
    for thread in (threading.Thread(target=server.run, daemon=True), stopper, purger, sampler, *collectors, *workers):
        thread.start()
    garbage_collection.tune(garbage_collection.SERVICE)
    try:
        writer.run()
    finally:
        stop_requested.set()
        writer.stopping.set()
        server.finish_answers()
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _shut_down(stop_requested: threading.Event, workers: list[BindingWorker], writer: Writer) -> None:
    """Wait for a request to stop, then stop the bindings before the writer, which must record what they have sent."""
    stop_requested.wait()
    long_reads.settle(writer)
    for worker in workers:
        worker.stop()
    end = time.monotonic() + _SHUTDOWN_SECONDS
    for worker in workers:
        if worker.is_alive():
            worker.join(max(end - time.monotonic(), 0))
    writer.stopping.set()
