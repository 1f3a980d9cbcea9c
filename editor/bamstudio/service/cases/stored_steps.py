"""This module reads the steps of cases from their stored histories, and keeps them as one table."""

from collections.abc import Sequence
from typing import Any

import msgspec
import polars as pl
from sqlalchemy import Connection, bindparam, select

from bamstudio.explore.case_log import TIME, happened
from bamstudio.runtime.instances import Instance
from bamstudio.service.store.evicted_instances import CHUNK
from bamstudio.service.store.schema import HISTORY

_COLUMNS: dict[str, Any] = {"number": pl.Int64, "activity": pl.String, "transition": pl.String, "time": pl.Int64}
_ROWS_AT_A_TIME = 20_000


class _Changes(msgspec.Struct, gc=False):
    """This is the part of a row of history that is about steps."""

    created: bool = False
    steps: list[tuple[str | None, str | None, int]] | None = None
    """Each has its activity, its transition, and the microseconds by which it lies after the row's time."""


class StoredSteps:
    """This class has the steps of all instances, each instance's in order of delivery."""

    def __init__(self) -> None:
        self._rows = pl.DataFrame(schema=_COLUMNS)
        self._last = 0
        self.incomplete: set[int] = set()
        """These are the numbers of the instances that began under a release which stored no steps."""

    def update(self, connection: Connection, changed: list[int], removed: set[int], last: int) -> None:
        """Add the new steps of changed instances, and drop those of removed ones. `last` is the store's latest step."""
        query = select(HISTORY.c.instance, HISTORY.c.time, HISTORY.c.changes)
        query = query.order_by(HISTORY.c.instance, HISTORY.c.step)
        blocks = [self._rows.filter(~pl.col("number").is_in(removed)) if removed else self._rows]
        self.incomplete -= removed
        if self._last:
            query = query.where(HISTORY.c.step > self._last, HISTORY.c.instance.in_(bindparam("own", expanding=True)))
            for first in range(0, len(changed), CHUNK):
                blocks.append(self._block(connection.execute(query, {"own": changed[first : first + CHUNK]}).all()))
        else:
            blocks += map(
                self._block, connection.execute(query.execution_options(yield_per=_ROWS_AT_A_TIME)).partitions()
            )
        self._rows, self._last = pl.concat(blocks, rechunk=True), last

    def of(self, instances: Sequence[Instance]) -> pl.DataFrame:
        """Return the activities of some instances, as a `CaseLog` has them."""
        numbers = pl.Series("number", [instance.number for instance in instances], dtype=pl.Int64)
        rows = self._rows.join(numbers.to_frame().with_row_index("case"), on="number", maintain_order="left")
        return happened(rows.select("case", "activity", "transition", pl.col("time").cast(TIME)))

    def _block(self, rows: Sequence[Any]) -> pl.DataFrame:
        steps = []
        changes = msgspec.json.decode(f"[{','.join([row[2] for row in rows])}]", type=list[_Changes])
        for (number, time, _), own in zip(rows, changes, strict=True):
            if own.steps is not None:
                for activity, transition, offset in own.steps:
                    steps.append((number, activity, transition, time + offset))
            elif own.created:
                self.incomplete.add(number)
        return pl.DataFrame(dict(zip(_COLUMNS, zip(*steps, strict=True), strict=False)) or None, schema=_COLUMNS)
