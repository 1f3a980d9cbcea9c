"""This module drops the ended instances and the resolved alerts that are older than the settings allow."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from typing import Any

from sqlalchemy import ColumnElement, Select, exists, select

from bamstudio.model.periods import EARLIEST
from bamstudio.service import long_reads
from bamstudio.service.alerts.api import AlertState
from bamstudio.service.cases import answers
from bamstudio.service.processor import Processor
from bamstudio.service.retention.dropped import DROPPED, fingerprint
from bamstudio.service.retention.reducing import reduce_instances
from bamstudio.service.retention.remains import Remains
from bamstudio.service.store.rows import put_rows
from bamstudio.service.store.schema import ALERTS, HAS_KEY, HISTORY, INBOX, INSTANCES, to_microseconds
from bamstudio.service.store.value_json import encode
from bamstudio.service.writer import Writer

_STEP, _LOOK_AHEAD = 250, 10_000
_IS_RESOLVED = INBOX.c.state == AlertState.RESOLVED.value
_HAS_NO_OPEN_ALERT = ~exists().where(INBOX.c.instance == INSTANCES.c.number, ~_IS_RESOLVED)
_IS_SETTLED = _IS_RESOLVED & (INBOX.c.is_watched.is_(None) | INBOX.c.mute.is_(None))
"""A muted alert that is still true opens when its mute ends."""


def expire(writer: Writer) -> None:
    """Drop all that is due. It is looked for on this thread, and the writer drops a little between two batches."""
    retention, now = writer.options.settings.retention, writer.read(lambda processor: processor.purging_clock)

    def cutoff(age: timedelta) -> int | None:
        return to_microseconds(now - min(age, now - EARLIEST))

    if retention.ended_instances is not None:
        is_old = INSTANCES.c.ended < cutoff(retention.ended_instances)
        due = select(INSTANCES.c.number).where(is_old, HAS_KEY, _HAS_NO_OPEN_ALERT)
        for numbers in _steps(writer, due, INSTANCES.c.number):
            writer.call(partial(drop_instances, numbers=numbers))
            answers.outdate(writer)
    if retention.alerts is not None:
        is_old = ALERTS.c.time < cutoff(retention.alerts)
        due = select(INBOX.c.id).join(ALERTS, ALERTS.c.id == INBOX.c.id).where(is_old, _IS_SETTLED)
        for numbers in _steps(writer, due, INBOX.c.id):
            writer.call(partial(drop_alerts, numbers=numbers))
            answers.outdate(writer)


def drop_instances(processor: Processor, numbers: list[int]) -> None:
    """Reduce these ended instances to their remains, except those with an open alert or a child that stays."""
    processor.commit()
    connection = processor.connection
    chosen = select(INSTANCES).where(INSTANCES.c.number.in_(numbers), HAS_KEY, _HAS_NO_OPEN_ALERT)
    rows = {row.number: row for row in connection.execute(chosen)}
    children = select(INSTANCES.c.number, INSTANCES.c.parent).where(INSTANCES.c.parent.in_(numbers), HAS_KEY)
    for child, parent in connection.execute(children.order_by(INSTANCES.c.number.desc())).all():
        if child not in rows:
            rows.pop(parent, None)
    inputs = defaultdict(set)
    steps = select(HISTORY.c.instance, HISTORY.c.input).where(HISTORY.c.instance.in_(rows))
    for number, cause in connection.execute(steps.where(HISTORY.c.input.is_not(None))):
        inputs[number].add(cause)
    links = [(number, fingerprint(row.key), encode(sorted(inputs[number])).decode()) for number, row in rows.items()]
    put_rows(connection, DROPPED, links)
    reduce_instances(processor, list(rows.values()), Remains(processor.losses.uses))


def drop_alerts(processor: Processor, numbers: list[int]) -> None:
    """Delete those of these alerts that are still resolved."""
    recorder = processor.recorder
    recorder.inbox.delete(INBOX.c.id.in_(numbers) & _IS_SETTLED)
    recorder.load_latest_alerts()


def _steps(writer: Writer, due: Select[Any], number: ColumnElement[int]) -> Iterator[list[int]]:
    """Yield the numbers that a query finds, a few at a time. The highest come first, and so children before parents."""
    below = 2**62
    while True:
        with long_reads.viewing(writer) as view:
            page = due.where(number < below).order_by(number.desc()).limit(_LOOK_AHEAD)
            found = list(view.connection.scalars(page))
        if not found:
            return
        yield from long_reads.giving_way(writer, (found[at : at + _STEP] for at in range(0, len(found), _STEP)))
        below = found[-1]
