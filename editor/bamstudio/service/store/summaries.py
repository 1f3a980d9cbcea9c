"""This module keeps counts and sums of events per second, minute, hour, day and month.

They are never recounted, so purging the events does not change them.
"""

import decimal
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from decimal import Decimal
from hashlib import sha256
from typing import Any

from sqlalchemy import Connection, delete, select

from bamstudio.errors import InputError
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.times import TimeReader
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.lexical import parse_zone, to_output
from bamstudio.expressions.temporal import in_utc
from bamstudio.expressions.types import Type
from bamstudio.project.formats.service_settings import Summary
from bamstudio.service.store.plain_tables import PlainTable

GRAINS = {"second": "microsecond", "minute": "second", "hour": "minute", "day": "hour", "month": "day"}
"""This maps each period, from the shortest up, to the part of a time that rolling up to it drops."""
_EXACT = decimal.Context(prec=decimal.MAX_PREC)
_LOOKUP_SIZE = 500
_Cells = dict[tuple[datetime, tuple[Any, ...]], list[Any]]
"""Cells hold a count and sums, keyed by the start of a period in local time and by the values grouped by."""


class SummaryTable:
    """A summary table holds the counts and sums of one summary, with a row for each period and group."""

    def __init__(
        self, connection: Connection, name: str, summary: Summary, types: Mapping[str, Type], zone: tzinfo
    ) -> None:
        self.summary = summary
        self.zone = zone
        self.meaning = [summary.event, summary.time, str(zone)]
        self._connection = connection
        self._times = TimeReader(ReadOptions(zone=zone))
        columns = [("cell", Type.STRING), ("grain", Type.STRING), ("start", Type.DATE_TIME), ("events", Type.INTEGER)]
        columns += [(f"sum_{field}", Type.DECIMAL) for field in summary.sums]
        self.plain = PlainTable(
            connection, f"summary_{name}", columns + [(field, types[field]) for field in summary.by]
        )
        self._decimals = [field for field in summary.by if types[field] is Type.DECIMAL]
        self._date_times = [field for field in summary.by if types[field] is Type.DATE_TIME]

    @property
    def stored_zone(self) -> tzinfo:
        """Return the time zone in which the stored table was counted."""
        return parse_zone(self.plain.stored_meaning[-1])

    def add(self, events: Iterable[tuple[datetime, Mapping[str, Any]]]) -> None:
        summary = self.summary
        self._roll_up(
            [
                (
                    (self._start(time, values), self._group(values)),
                    [1, *(values.get(field) or 0 for field in summary.sums)],
                )
                for time, values in events
            ]
        )

    def subtract(self, time: datetime, values: Mapping[str, Any]) -> None:
        """Take an event that was added earlier out of the counts and sums."""
        amounts = [-1, *(_EXACT.minus(values.get(field) or 0) for field in self.summary.sums)]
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
        """Return up to `limit` rows in order of time, each with its cell's name, which serves as `after` for paging."""
        cell, summary = self.plain.table.c.cell, self.summary
        first, last = (f"{grain} {self._local(bound).isoformat()}" if bound else "" for bound in (start, end))
        query = select(self.plain.table).where(cell > max(after, first or f"{grain} "), cell < (last or f"{grain}~"))
        found = []
        for name, _, began, count, *rest in self._connection.execute(query.order_by(cell).limit(limit)):
            sums = dict(zip(summary.sums, map(Decimal, rest), strict=False))
            by = dict(zip(summary.by, rest[len(sums) :], strict=True))
            by |= {field: Decimal(by[field]) for field in self._decimals if by[field] is not None}  # SQLite has text.
            found.append((name, {"start": began.isoformat(), "by": by, "count": count, "sums": sums}))
        return found

    def _group(self, values: Mapping[str, Any]) -> tuple[Any, ...]:
        """Return the values that an event is grouped by. Times are put in UTC, so that equal times form one group."""
        with suppress(OverflowError):
            values = {**values, **{field: in_utc(values[field]) for field in self._date_times if values.get(field)}}
        return tuple(map(values.get, self.summary.by))

    def _start(self, time: datetime, values: Mapping[str, Any]) -> datetime:
        """Return an event's local time: that of the summary's time field or, if it holds none, the event's own."""
        with suppress(EvaluationError, InputError):
            time = self._times.event_time(values.get(self.summary.time)) or time
        return self._local(time)

    def _local(self, time: datetime) -> datetime:
        with suppress(OverflowError):
            time = time.astimezone(self.zone)
        return time.replace(tzinfo=None, fold=0)

    def _merge(self, grain: str, cells: _Cells) -> None:
        table = self.plain.table
        named: dict[str, list[Any]] = {}
        for (start, group), amounts in cells.items():
            digest = sha256(
                ascii([None if value is None else to_output(value) for value in group]).encode()
            ).hexdigest()
            named[f"{grain} {start.isoformat()} {digest[:24]}"] = [start.replace(tzinfo=UTC), amounts, group]
        names, amount_columns = list(named), list(table.columns)[3 : 4 + len(self.summary.sums)]
        for first in range(0, len(names), _LOOKUP_SIZE):
            wanted = table.c.cell.in_(names[first : first + _LOOKUP_SIZE])
            for name, count, *sums in self._connection.execute(select(table.c.cell, *amount_columns).where(wanted)):
                named[name][1] = _sum(named[name][1], [count, *map(Decimal, sums)])
        self.plain.put((name, grain, start, *amounts, *group) for name, (start, amounts, group) in named.items())
        if emptied := [name for name, (_, amounts, _) in named.items() if not amounts[0]]:
            self._connection.execute(delete(table).where(table.c.cell.in_(emptied)))


def _sum(left: list[Any], right: list[Any]) -> list[Any]:
    sums = (_EXACT.add(one, other) for one, other in zip(left[1:], right[1:], strict=True))
    return [left[0] + right[0], *sums]
