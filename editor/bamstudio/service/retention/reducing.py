"""This module replaces stored instances by their remains."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from sqlalchemy import Row, delete, select

from bamstudio.service.changes.kept_values import KEPT
from bamstudio.service.processor import Processor
from bamstudio.service.retention.remains import Remains
from bamstudio.service.store.plain_tables import stored_tables
from bamstudio.service.store.rows import put_rows
from bamstudio.service.store.schema import HISTORY, INSTANCES, NO_KEY, RECENT
from bamstudio.service.store.value_json import decode, encode

_CHUNK = 500
_Item = TypeVar("_Item")


def in_chunks(items: Sequence[_Item]) -> Iterator[Sequence[_Item]]:
    """Yield parts of a list that are short enough for one SQL statement."""
    return (items[first : first + _CHUNK] for first in range(0, len(items), _CHUNK))


def reduce_instances(processor: Processor, rows: Sequence[Row[Any]], remains: Remains) -> None:
    """Reduce ended instances in the store and in memory. The processor has just committed, and the caller commits."""
    connection, removed = processor.connection, set[int]()
    tables = [plain.table for plain in stored_tables(connection) if plain.table.name.startswith("context_")]
    for chunk in in_chunks(sorted(rows, key=lambda row: row.number)):
        numbers = [row.number for row in chunk]
        reduced = [_reduced(processor, row, remains) for row in chunk]
        put_rows(connection, INSTANCES, reduced, replacing=True, only=("changed", "key", "state"))
        removed.update(connection.scalars(select(KEPT.c.member).where(KEPT.c.instance.in_(numbers)).distinct()))
        for table in (HISTORY, RECENT, KEPT):
            connection.execute(delete(table).where(table.c.instance.in_(numbers)))
        for table in tables:  # The columns and tables of earlier models have values too.
            connection.execute(delete(table).where(table.c.instance_id.in_(numbers)))
        processor.publisher.publish_instances(numbers)
    processor.losses.add(remains.served, removed)


def _reduced(processor: Processor, row: Row[Any], remains: Remains) -> tuple[Any, ...]:
    layout = processor.recorder.layouts.by_id[row.context]
    key, state = remains.of(layout.context, row.number, decode(row.state)[1])
    if instance := processor.engine.population.numbered(row.number):
        instance.values[:] = layout.context.initial
        layout.fill(instance, dict(state))
    new = {"changed": processor.recorder.counts["commits"], "key": NO_KEY, "state": encode([key, state]).decode()}
    return tuple((row._asdict() | new).values())
