"""These functions let a request wait for the writer and read the store on its own thread, so that intake goes on."""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from sqlalchemy.exc import OperationalError

from bamstudio.service.queries import View, view_of
from bamstudio.service.status import State
from bamstudio.service.store.connecting import cause_of
from bamstudio.service.writer import PUBLISHING_SECONDS, UnavailableError, Writer

_TURN_SECONDS, _MAX_PAUSE_SECONDS = 0.005, 0.1
_POLL_SECONDS, _SLACK_SECONDS, _MAX_SETTLING_SECONDS = 0.02, 0.5, 10
_viewers = threading.BoundedSemaphore(8)
"""This bounds the connections that requests have to the database."""
_Item = TypeVar("_Item")


@contextmanager
def viewing(writer: Writer, with_kpis: bool = False) -> Iterator[View]:
    """Yield a view of the store as of now, which the caller can read for as long as it likes."""
    writer.require_open()
    try:
        with _viewers, writer.store.snapshot() as connection:
            yield writer.read(lambda processor: view_of(processor, connection, with_kpis))
    except OperationalError as error:
        raise UnavailableError(f"The store cannot be read: {cause_of(error)}. Try again.") from error


def giving_way(writer: Writer, items: Iterable[_Item]) -> Iterator[_Item]:
    """Yield the items of a long job, and pause while batches wait, since Python runs one thread at a time."""
    pause_at = time.monotonic() + _TURN_SECONDS
    for item in items:
        yield item
        if time.monotonic() >= pause_at:
            end = time.monotonic() + _MAX_PAUSE_SECONDS
            while writer.status.queued and time.monotonic() < end:
                writer.stopping.wait(_TURN_SECONDS)
            pause_at = time.monotonic() + _TURN_SECONDS


def publish(writer: Writer) -> None:
    """Return once all that is stored by now is published, unless the store is full."""

    def finish_round() -> None:
        while writer.call(lambda processor: processor.publish(PUBLISHING_SECONDS)):
            pass

    if writer.status.state is not State.FULL:
        finish_round()
        writer.call(lambda processor: processor.publisher.begin_round())
        finish_round()


def settle(writer: Writer) -> None:
    """Wait until the events that were sent so far are processed, unless more than the usual delay holds them."""
    settings, status, wanted = writer.options.settings, writer.status, writer.last_sent
    wanted = wanted and min(wanted, writer.watermark.clock.now())
    usual_delay = settings.grace + settings.resend_wait + settings.idle_sleep
    end = time.monotonic() + min(usual_delay.total_seconds() + _SLACK_SECONDS, _MAX_SETTLING_SECONDS)
    while wanted and status.state is State.READY and not writer.watermark.waits_for_a_failure:
        if ((clock := status.statistics["clock"]) and clock >= wanted) or time.monotonic() > end:
            return
        writer.stopping.wait(_POLL_SECONDS)
