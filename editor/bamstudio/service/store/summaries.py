"""Counts and sums of events per second, minute, hour, day and month. They are never recounted, so a purge is safe."""

import decimal
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal
from hashlib import sha256
from typing import Any

from sqlalchemy import Connection, Text, delete, select

from bamstudio.errors import InputError
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.times import TimeReader
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.lexical import to_output
from bamstudio.expressions.temporal import in_utc
from bamstudio.expressions.types import Type
from bamstudio.project.formats.service_settings import Summary
from bamstudio.service.store.plain_tables import PlainTable

GRAINS = {"second": "microsecond", "minute": "second", "hour": "minute", "day": "hour", "month": "day"}
"""Each with the part of a time that rolling up to it drops."""
_EXACT = decimal.Context(prec=decimal.MAX_PREC)
_LOOKED_UP_AT_ONCE = 500
_BYTEWISE = Text().with_variant(Text(collation="C"), "postgresql")
"""Pages need the cells' names in this order, and the key's index serves only the column's own order."""
_Cells = dict[tuple[datetime, tuple[Any, ...]], list[Any]]
"""The count and the sums, by the start of a period on the zone's wall clock and by the values grouped by."""


class SummaryTable:
    def __init__(self, connection: Connection, name: str, summary: Summary, types: Mapping[str, Type]) -> None:
        self.summary = summary
        self.meaning = [summary.event, summary.time, str(summary.zone)]
        self._connection = connection
        self._times = TimeReader(ReadOptions(zone=summary.zone))
        columns = [("cell", Type.STRING), ("grain", Type.STRING), ("start", Type.DATE_TIME), ("events", Type.INTEGER)]
        columns += [(f"sum_{each}", Type.DECIMAL) for each in summary.sums]
        self.plain = PlainTable(connection, f"summary_{name}", columns + [(each, types[each]) for each in summary.by])
        self.plain.table.c.cell.type = _BYTEWISE
        self._decimals = [each for each in summary.by if types[each] is Type.DECIMAL]
        self._moments = [each for each in summary.by if types[each] is Type.DATE_TIME]

    def add(self, events: Iterable[tuple[datetime, Mapping[str, Any]]]) -> None:
        summary = self.summary
        self._roll_up(
            [
                (
                    (self._start(time, values), self._group(values)),
                    [1, *(values.get(each) or 0 for each in summary.sums)],
                )
                for time, values in events
            ]
        )

    def take_back(self, time: datetime, values: Mapping[str, Any]) -> None:
        amounts = [-1, *(_EXACT.minus(values.get(each) or 0) for each in self.summary.sums)]
        self._roll_up([((self._start(time, values), self._group(values)), amounts)])

    def _roll_up(self, rows: list[Any]) -> None:
        for grain, dropped in GRAINS.items():
            cells: _Cells = {}
            for (start, group), amounts in rows:
                key = start.replace(**{dropped: int(dropped == "day")}), group
                cells[key] = _sum(cells[key], amounts) if key in cells else amounts
            self._merge(grain, cells)
            rows = list(cells.items())

    def rows(self, grain: str, start: datetime | None, end: datetime | None, after: str, limit: int) -> list[Any]:
        """Each with its cell's name, by which they are in order of time."""
        cell, summary = self.plain.table.c.cell, self.summary
        first, last = (f"{grain} {self._local(each).isoformat()}" if each else "" for each in (start, end))
        chosen = select(self.plain.table).where(cell > max(after, first or f"{grain} "), cell < (last or f"{grain}~"))
        found = []
        for name, _, began, count, *rest in self._connection.execute(chosen.order_by(cell).limit(limit)):
            sums = dict(zip(summary.sums, map(Decimal, rest), strict=False))
            by = dict(zip(summary.by, rest[len(sums) :], strict=True))
            by |= {each: Decimal(by[each]) for each in self._decimals if by[each] is not None}  # SQLite has text.
            found.append((name, {"start": began.isoformat(), "by": by, "count": count, "sums": sums}))
        return found

    def _group(self, values: Mapping[str, Any]) -> tuple[Any, ...]:
        """One moment is one group, in whichever zone it is written."""
        with suppress(OverflowError):
            values = {**values, **{each: in_utc(values[each]) for each in self._moments if values.get(each)}}
        return tuple(map(values.get, self.summary.by))

    def _start(self, time: datetime, values: Mapping[str, Any]) -> datetime:
        """An event whose field holds no time goes by its own."""
        with suppress(EvaluationError, InputError):
            time = self._times.event_time(values.get(self.summary.time)) or time
        return self._local(time)

    def _local(self, time: datetime) -> datetime:
        with suppress(OverflowError):
            time = time.astimezone(self.summary.zone)
        return time.replace(tzinfo=None, fold=0)

    def _merge(self, grain: str, cells: _Cells) -> None:
        table = self.plain.table
        named: dict[str, list[Any]] = {}
        for (start, group), amounts in cells.items():
            digest = sha256(ascii([None if each is None else to_output(each) for each in group]).encode()).hexdigest()
            named[f"{grain} {start.isoformat()} {digest[:24]}"] = [start.replace(tzinfo=UTC), amounts, group]
        names, amount_columns = list(named), list(table.columns)[3 : 4 + len(self.summary.sums)]
        for first in range(0, len(names), _LOOKED_UP_AT_ONCE):
            wanted = table.c.cell.in_(names[first : first + _LOOKED_UP_AT_ONCE])
            for name, count, *sums in self._connection.execute(select(table.c.cell, *amount_columns).where(wanted)):
                named[name][1] = _sum(named[name][1], [count, *map(Decimal, sums)])
        self.plain.put((name, grain, start, *amounts, *group) for name, (start, amounts, group) in named.items())
        if emptied := [name for name, (_, amounts, _) in named.items() if not amounts[0]]:
            self._connection.execute(delete(table).where(table.c.cell.in_(emptied)))


def _sum(left: list[Any], right: list[Any]) -> list[Any]:
    sums = (_EXACT.add(one, other) for one, other in zip(left[1:], right[1:], strict=True))
    return [left[0] + right[0], *sums]
