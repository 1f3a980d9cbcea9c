"""This module runs XPath and XSLT in a worker process, because libxslt cannot be interrupted or limited in memory."""

import multiprocessing
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from bamstudio import limits
from bamstudio.errors import InputError

Result = TypeVar("Result")

TOO_MUCH_MEMORY = f"it needs more than the limit of {limits.TRANSFORMATION_MEMORY // limits.MEGABYTE} MB of memory"
_TOO_SLOW = f"it was stopped at the limit of {limits.TRANSFORMATION_SECONDS} seconds"


class _Worker:
    """This is the parent's handle on the worker process, which runs one function at a time."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, worker_end = context.Pipe()
        self.process = context.Process(target=_serve, args=(worker_end,), name="classifiers", daemon=True)
        self.process.start()
        worker_end.close()
        self._pipe.recv()  # Wait for the start, so that it does not count against a message's time limit.

    def call(self, function: Callable[..., Any], arguments: tuple[object, ...]) -> Any:
        """Return the function's result from the worker, an `InputError` if it fails, or None if the process dies."""
        try:
            self._pipe.send((function, arguments))
            if self._pipe.poll(limits.TRANSFORMATION_SECONDS):
                return self._pipe.recv()
            result: InputError | None = InputError(_TOO_SLOW)
        except (EOFError, OSError):
            result = None
        self.stop()
        return result

    def stop(self) -> None:
        self.process.kill()
        self.process.join()


_lock = threading.Lock()
_worker: _Worker | None = None


def run_in_worker(function: Callable[..., Result], *arguments: object) -> Result:
    """Call a function in the worker process, under limits of time and memory, and return its result.

    Raises the function's own `InputError`, or one for the limit that it passed.
    """
    with _lock:
        result: Result | InputError | None = _running_worker().call(function, arguments)
        if result is None:  # A signal meant for the whole service must not fail a valid message.
            result = _running_worker().call(function, arguments)
    if result is None:
        raise InputError("the process that ran it ended")
    if isinstance(result, InputError):
        raise result
    return result


def _running_worker() -> _Worker:
    global _worker
    if _worker is None or not _worker.process.is_alive():
        _worker = _Worker()
    return _worker


def release() -> None:
    """End the worker process now, and not only at exit. The next message starts another."""
    with _lock:
        if _worker:
            _worker.stop()


def _serve(pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent, which finishes its message first.
    _limit_memory()
    with suppress(EOFError, OSError):
        pipe.send(None)
        while True:
            function, arguments = pipe.recv()
            _end_after(2 * limits.TRANSFORMATION_SECONDS)
            result = _result_or_error(function, arguments)
            _end_after(0)
            pipe.send(result)


def _result_or_error(function: Callable[..., Any], arguments: tuple[object, ...]) -> Any:
    try:
        return function(*arguments)
    except InputError as error:
        return error
    except MemoryError:
        return InputError(TOO_MUCH_MEMORY)


def _limit_memory() -> None:
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # A lower limit is in force already.
            resource.setrlimit(resource.RLIMIT_DATA, (limits.TRANSFORMATION_MEMORY,) * 2)


def _end_after(seconds: int) -> None:
    """Set an alarm that ends this process, in case the parent is killed while a stylesheet runs on. 0 cancels it."""
    if sys.platform != "win32":
        signal.alarm(seconds)
