"""This module keeps what evicted instances contribute to each KPI. Its memory does not grow with their number."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection

from bamstudio.dashboard.figures import MOST_ROWS, newest_rows
from bamstudio.runtime.aggregation.accumulators import Accumulator, Ranks
from bamstudio.runtime.aggregation.aggregates import Aggregate
from bamstudio.runtime.aggregation.final_entries import FinalEntries, Limit
from bamstudio.runtime.instances import Instance
from bamstudio.service.store.kpi_entries import (
    EVERYWHERE,
    NOWHERE,
    Entry,
    KpiEntries,
    RankedEntries,
    ReadAhead,
    Span,
)
from bamstudio.service.store.sort_keys import AFTER_ALL, BEFORE_ALL, has_short_key, just_after, sort_key
from bamstudio.service.store.value_json import decode, encode, typed

_EXTRA_DELETIONS = 5_000
State = dict[str, Any]


class DigestShare:
    """This is the share of a KPI for which a few totals stand for all evicted instances."""

    def __init__(self, aggregate: Aggregate, final: FinalEntries, state: State) -> None:
        self.aggregate, self.final = aggregate, final
        self.count: int = state.get("count", 0)
        self._newest: list[int] = state.get("newest", [])
        self._totals = aggregate.measuring.new_for_ended()
        if self.count:
            self._totals.absorb(state["digest"])

    def state(self) -> State:
        """Return what a restart needs in order to go on."""
        return {"count": self.count, "newest": self._newest, "digest": self._totals.digest()}

    def needed(self, ended: list[Instance], now: datetime) -> list[Instance]:
        """Return those of some ended instances that must stay in memory for the KPI to stay exact."""
        return self.final.not_final(ended, now)

    def take(self, instances: list[Instance], now: datetime) -> None:
        """Add instances that are being evicted."""
        entries = self.final.entries(instances, now)
        self.count += len(entries)
        self._newest = newest_rows(self._newest, entries)
        self._totals.change([value for value, _ in entries.values()], 1)
        self._totals.compact()

    def totals_at(self, now: datetime) -> Accumulator:
        return self._totals

    def newest(self) -> list[int]:
        return self._newest


class EntryShare:
    """This is the share of a KPI that has a stored entry for each evicted instance.

    In memory are only the totals of the entries within the KPI's limits, and a few pages of entries.
    """

    def __init__(self, aggregate: Aggregate, final: FinalEntries, state: State, stored: KpiEntries) -> None:
        self.aggregate, self.final = aggregate, final
        self._stored = stored
        self._type = aggregate.measured.value_type if aggregate.measured else None
        self._leaving, self._entering = ReadAhead(stored), ReadAhead(stored)
        self._newest: list[int] = state.get("newest", [])
        self._restore(state)
        self._keyed = [metric_filter.read for metric_filter in final.range_filters[:1]]
        """These read the values that get sort keys, apart from a period's times."""
        self._keyed += [aggregate.measuring.read] if isinstance(self._totals, Ranks) else []

    def state(self) -> State:
        """Return what a restart needs in order to go on."""
        return {
            "count": self.count,
            "span": self._span,
            "newest": self._newest,
            "digest": self._totals.digest(),
            "bookmark": self._ranked.bookmark,
        }

    def needed(self, ended: list[Instance], now: datetime) -> list[Instance]:
        """Return those of some ended instances that must stay in memory for the KPI to stay exact."""
        too_long = [instance for read in self._keyed for instance in ended if not has_short_key(read(instance, now))]
        return too_long + self.final.not_final(ended, now)

    def take(self, instances: list[Instance], now: datetime) -> None:
        """Add instances that are being evicted, and delete entries that the period has left behind."""
        self._move(now)
        entries, (start, end) = self._entries(instances, now), self._span
        self._stored.put(entries)
        self._change([entry for entry in entries if start <= entry[3] < end], 1)
        self._leaving, self._entering = ReadAhead(self._stored), ReadAhead(self._stored)
        if earliest := self.final.earliest(now):
            self._stored.delete_before(sort_key(earliest), len(entries) + _EXTRA_DELETIONS)
        if not self.final.has_limits:
            self._newest = newest_rows(self._newest, (entry[1] for entry in entries))

    def totals_at(self, now: datetime) -> Accumulator:
        self._move(now)
        if isinstance(self._totals, Ranks):
            return self._totals.over(_StoredValues(self.count, self._value_at), self._ranked.last_read)
        return self._totals

    def newest(self) -> list[int]:
        return self._stored.newest(self._span, MOST_ROWS) if self.final.has_limits else self._newest

    def _value_at(self, position: int) -> Any:
        return typed(self._type, decode(self._ranked.at(position, self._span, self.count)[2]))

    def _restore(self, state: State) -> None:
        self.count: int = state.get("count", 0)
        self._span: Span = tuple(state.get("span", NOWHERE if self.final.has_limits else EVERYWHERE))
        self._ranked = RankedEntries(self._stored, *state.get("bookmark", ()))
        self._totals: Accumulator = self.aggregate.measuring.new_for_ended()
        if self.count:
            self._totals.absorb(state["digest"])

    def _entries(self, instances: list[Instance], now: datetime) -> list[Entry]:
        is_ranked, has_limits = isinstance(self._totals, Ranks), self.final.has_limits
        return [
            (
                sort_key(value) if is_ranked else BEFORE_ALL,
                number,
                encode(value if self._type else value is True).decode(),
                sort_key(place) if has_limits else BEFORE_ALL,
            )
            for number, (value, place) in self.final.entries(instances, now).items()
        ]

    def _change(self, entries: list[Entry], sign: int) -> None:
        self.count += sign * len(entries)
        if isinstance(self._totals, Ranks):
            self._ranked.change(entries, sign)
        else:
            values = decode(f"[{','.join([entry[2] for entry in entries])}]")
            self._totals.change([typed(self._type, value) for value in values], sign)

    def _move(self, now: datetime) -> None:
        """Bring the totals to the limits that hold at this time."""
        if not self.final.has_limits or (new := _span_of(self.final.limits(now))) == self._span:
            return
        before = self.state()
        try:
            if max(new[0], self._span[0]) >= min(new[1], self._span[1]):
                self._restore({})
            for (start, end), other, reader, sign in (
                (self._span, new, self._leaving, -1),
                (new, self._span, self._entering, 1),
            ):
                for part in ((start, min(end, other[0])), (max(start, other[1]), end)):
                    for entries in reader.within(part) if part[0] < part[1] else ():
                        self._change(entries, sign)
            self._span = new
        except BaseException:  # A read that fails must leave the totals as they were.
            self._restore(before)
            raise


@dataclass
class _StoredValues:
    """These sorted values are read from the store as they are asked for."""

    count: int
    at: Callable[[int], Any]

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, position: int) -> Any:
        return self.at(position)


Share = DigestShare | EntryShare


def share_of(aggregate: Aggregate, number: int, state: State, connection: Connection) -> Share:
    """Return the share of the aggregate with this number, going on from a state, which is empty for a new share."""
    final = FinalEntries(aggregate)
    if final.has_limits or not aggregate.measuring.new_for_ended().can_be_digested:
        return EntryShare(aggregate, final, state, KpiEntries(connection, number))
    return DigestShare(aggregate, final, state)


def _span_of(limits: tuple[list[Limit], list[Limit]] | None) -> Span:
    if limits is None:
        return NOWHERE
    starts, ends = (
        [just_after(sort_key(value)) if is_after else sort_key(value) for value, is_after in side] for side in limits
    )
    start, end = max(starts, default=BEFORE_ALL), min(ends, default=AFTER_ALL)
    return (start, end) if start < end else NOWHERE
