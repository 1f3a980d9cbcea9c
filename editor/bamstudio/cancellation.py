"""Lets long work on another thread end early, once its result is no longer wanted."""

from collections.abc import Callable
from contextvars import ContextVar
from threading import Event
from typing import TypeVar

Result = TypeVar("Result")
_unwanted: ContextVar[Event | None] = ContextVar("unwanted", default=None)


class _CancelledError(Exception):
    pass


def checkpoint() -> None:
    """Long work calls this now and then."""
    if (unwanted := _unwanted.get()) and unwanted.is_set():
        raise _CancelledError


def unless_cancelled(work: Callable[[], Result], unwanted: Event) -> Result | None:
    token = _unwanted.set(unwanted)
    try:
        checkpoint()
        return work()
    except _CancelledError:
        return None
    finally:
        _unwanted.reset(token)
