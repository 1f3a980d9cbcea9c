"""Runs XPath and XSLT in a process of their own, because libxslt can be neither interrupted nor held to a size."""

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


class _Helper:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, its_end = context.Pipe()
        self.process = context.Process(target=_serve, args=(its_end,), name="classifiers", daemon=True)
        self.process.start()
        its_end.close()
        self._pipe.recv()  # The time that it takes to start counts against no message.

    def call(self, function: Callable[..., Any], arguments: tuple[object, ...]) -> Any:
        """None when the process ends on the way."""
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


_turn = threading.Lock()
_helper: _Helper | None = None


def confined(function: Callable[..., Result], *arguments: object) -> Result:
    """Raises the function's own `InputError`, or one for the limit that it passed."""
    with _turn:
        result: Result | InputError | None = _living_helper().call(function, arguments)
        if result is None:  # A signal meant for the whole service must not fail a sound message.
            result = _living_helper().call(function, arguments)
    if result is None:
        raise InputError("the process that ran it ended")
    if isinstance(result, InputError):
        raise result
    return result


def _living_helper() -> _Helper:
    global _helper
    if _helper is None or not _helper.process.is_alive():
        _helper = _Helper()
    return _helper


def release() -> None:
    """End the process now, and not only at exit. The next message starts another."""
    with _turn:
        if _helper:
            _helper.stop()


def _serve(pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent, which finishes its message first.
    _limit_memory()
    with suppress(EOFError, OSError):
        pipe.send(None)
        while True:
            function, arguments = pipe.recv()
            _end_after(2 * limits.TRANSFORMATION_SECONDS)
            result = _outcome(function, arguments)
            _end_after(0)
            pipe.send(result)


def _outcome(function: Callable[..., Any], arguments: tuple[object, ...]) -> Any:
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
    """In case the parent is killed while a stylesheet runs away."""
    if sys.platform != "win32":
        signal.alarm(seconds)
