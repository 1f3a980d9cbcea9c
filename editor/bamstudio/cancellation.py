"""This module lets long work on another thread end early, once its result is no longer wanted."""

from collections.abc import Callable
from contextvars import ContextVar
from threading import Event
from typing import TypeVar

Result = TypeVar("Result")
_cancel_event: ContextVar[Event | None] = ContextVar("cancel_event", default=None)


class _CancelledError(Exception):
    """This error unwinds cancelled work from `checkpoint` to `unless_cancelled`."""


def checkpoint() -> None:
    """Abort the current work if it has been cancelled. Long work calls this now and then."""
    if (cancelled := _cancel_event.get()) and cancelled.is_set():
        raise _CancelledError


def unless_cancelled(work: Callable[[], Result], cancelled: Event) -> Result | None:
    """Run `work` and return its result, or return None if a `checkpoint` finds that `cancelled` is set."""
    token = _cancel_event.set(cancelled)
    try:
        checkpoint()
        return work()
    except _CancelledError:
        return None
    finally:
        _cancel_event.reset(token)
