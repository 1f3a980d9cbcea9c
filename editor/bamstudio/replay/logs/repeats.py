"""This module finds the events that repeat one in the same file or in another, from a key for each event."""

from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from itertools import combinations

import polars as pl

from bamstudio.errors import ErrorCode, InputError, counted
from bamstudio.events.readers.options import ONCE, ReadOptions
from bamstudio.replay.logs.survey import Period

KEYS = {"kind": pl.UInt8, "key": pl.Int64, "check": pl.Int64, "number": pl.Int64, "line": pl.Int64}
"""These are the columns of a frame of keys. `check` is the event's time or, for an id, more bits of its digest."""
_SEPARATE_UP_TO = 1 / 3
_EVENT = ["file", "part", "number"]


class KeyKind(IntEnum):
    """A key kind says what a key was made from."""

    ID = 0
    CASE = 1
    """This stands for the case, the activity and the transition."""
    CONTENT = 2


def repeated_ids(keys: pl.DataFrame, ranks: Sequence[int]) -> pl.DataFrame:
    """Return the events whose source and id were seen before, in the file of the lowest rank or in their own."""
    rank = pl.col("file").replace_strict(dict(enumerate(ranks)))
    ids = keys.filter(kind=KeyKind.ID).sort(rank, "part", "number")
    return ids.filter(~pl.struct("key", "check").is_first_distinct())


def repeated_rows(keys: pl.DataFrame, groups: Mapping[int, int], lateness: Sequence[int]) -> pl.DataFrame:
    """Return the events that a later file of the same group has too.

    Equal events count as often as in the file that has most of them. `groups` maps files to their groups.
    """
    file = pl.col("file")
    rows = keys.filter(pl.col("kind") != KeyKind.ID, file.is_in(list(groups))).with_columns(
        group=file.replace_strict(groups, default=None, return_dtype=pl.Int64),
        lateness=file.replace_strict(dict(enumerate(lateness))),
    )
    same = ["group", "kind", "key", "check"]
    counts = rows.group_by(*same, "file", "lateness").len().sort("lateness", descending=True)
    later = counts.with_columns(later=pl.col("len").cum_max().shift().over(same)).drop_nulls("later")
    rows = rows.join(later, [*same, "file"]).sort(_EVENT)
    return rows.filter(pl.int_range(pl.len()).over(*same, "file") < pl.col("later"))


def in_units(keys: pl.DataFrame, unit: int) -> Iterator[pl.DataFrame]:
    """Yield the keys with the times of cases cut off at a unit, and rounded to it, since programs do either."""
    time, is_of_case = pl.col("check"), pl.col("kind") == KeyKind.CASE
    for shift in sorted({0, unit // 2}):
        yield keys.with_columns(check=pl.when(is_of_case).then((time + shift) // unit).otherwise(time))


def without(keys: pl.DataFrame, events: pl.DataFrame) -> pl.DataFrame:
    return keys.join(events, _EVENT, "anti")


def overlapping_groups(
    keys: pl.DataFrame, periods: Mapping[int, Period], names: Sequence[str], options: ReadOptions
) -> dict[int, int]:
    """Group the files that are not logs of cases, so that those which overlap are in one group.

    Raise `InputError` for two files that neither agree throughout their shared period nor share only a few rows.
    """
    groups = {file: file for file in periods}
    counts = keys.filter(kind=KeyKind.CONTENT).group_by("file", "key", "check").len().sort("check")
    has_twins = set(counts.filter(pl.struct("key", "check").is_duplicated())["file"].unique())
    by_file = {file: rows for (file,), rows in counts.partition_by("file", as_dict=True).items() if file in has_twins}
    for one, other in combinations(sorted(by_file), 2):
        first, last = max(periods[one].first, periods[other].first), min(periods[one].last, periods[other].last)
        if first <= last and groups[one] != groups[other]:
            pair = [by_file[file].filter(pl.col("check").is_between(first, last)) for file in (one, other)]
            if options.repeats == ONCE or _overlap(pair, (periods[one], periods[other]), (names[one], names[other])):
                groups |= {file: groups[one] for file, group in groups.items() if group == groups[other]}
    return groups


def _overlap(pair: list[pl.DataFrame], periods: tuple[Period, Period], names: tuple[str, str]) -> bool:
    """Tell whether two files overlap, from their counts of equal rows in their shared period."""
    one, other = pl.col("len").fill_null(0), pl.col("len_right").fill_null(0)
    both = pair[0].join(pair[1], ["key", "check"], "full", coalesce=True)
    shared, *totals = both.select(pl.min_horizontal(one, other).sum().alias("shared"), one.sum(), other.sum()).row(0)
    if shared <= _SEPARATE_UP_TO * min(totals):
        return False
    lacked_by_one, lacked_by_other = (set(both.filter(lacks)["check"].unique()) for lacks in (one < other, other < one))
    # A file may have been cut in the middle of its first or its last instant.
    is_cut = lacked_by_one <= set(periods[0][:2]) and lacked_by_other <= set(periods[1][:2])
    if is_cut and lacked_by_one.isdisjoint(lacked_by_other):
        return True
    message = (
        f"In the period that this file shares with {names[0]}, it has {counted(totals[1], 'row')} and the other has "
        f"{totals[0]:,}, of which {shared:,} are equal. So it is not clear whether those are the same events."
    )
    raise InputError(message, names[1], code=ErrorCode.PARTIAL_OVERLAP)
