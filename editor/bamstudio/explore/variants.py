"""This module groups cases into variants, the distinct sequences of their activities."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from bamstudio.explore.filters import ARROW
from bamstudio.explore.queries import Query

if TYPE_CHECKING:
    from bamstudio.explore.case_log import CaseLog

_LONGEST_LOOP = 4


class Variant(NamedTuple):
    """A variant is one sequence of activities, with figures about the cases that have exactly this sequence."""

    activities: tuple[str, ...]
    cases: int
    share: Decimal
    open_cases: int
    median: timedelta | None
    """This is the median duration of the closed cases. It is None if all are open."""

    def in_words(self) -> str:
        """Return the sequence on one line, with its repeats folded."""
        parts = (
            f"{times:,} times ({ARROW.join(loop)})" if times > 1 else loop[0] for loop, times in folded(self.activities)
        )
        return ARROW.join(parts)


class Variants(NamedTuple):
    """This record has the first variants in the order that was asked for, and figures about all of them."""

    rows: list[Variant]
    total: int
    cases: int
    most_cases: int
    """This is the number of cases of the most frequent variant."""
    activities: list[str]
    """These are the activities of the whole log, most frequent first, so that a filter does not change their order."""


class VariantOrder(StrEnum):
    """These are the figures by which variants can be sorted."""

    CASES = "cases"
    OPEN_CASES = "open_cases"
    MEDIAN = "median"
    LENGTH = "length"


@dataclass(frozen=True)
class VariantsQuery(Query[Variants]):
    """This query asks for the variants, by default for all of them and the most frequent first."""

    order: VariantOrder = VariantOrder.CASES
    is_descending: bool = True
    limit: int | None = None

    def answer(self, log: "CaseLog") -> Variants:
        import polars as pl

        is_open, variant = pl.col("is_open"), pl.col("variant")
        lengths = pl.Series(map(len, log.variants), dtype=pl.UInt32)
        groups = (
            log.cases.group_by(variant)
            .agg(cases=pl.len(), open_cases=is_open.sum(), median=pl.col("duration").filter(~is_open).median())
            .sort("cases", variant, descending=[True, False])
        )
        ordered = groups.with_columns(length=lengths.gather(groups["variant"])).sort(
            self.order.value, descending=self.is_descending, nulls_last=True, maintain_order=True
        )
        rows = [
            Variant(log.variants[number], cases, Decimal(cases) / log.cases.height, open_cases, median)
            for number, cases, open_cases, median, _ in ordered.slice(0, self.limit).iter_rows()
        ]
        activities = log.whole.remembered(_activities, lambda: _activities(log.whole))
        return Variants(rows, groups.height, log.cases.height, max(groups["cases"][:1], default=0), activities)


class Repeat(NamedTuple):
    """A repeat is a few activities that happen in this order, once or several times in a row."""

    activities: tuple[str, ...]
    times: int


def folded(activities: Sequence[str]) -> list[Repeat]:
    """Return a sequence with each run of an activity, or of a short loop, as one repeat."""
    repeats, start = [], 0
    while start < len(activities):
        loops = (_repeat_at(activities, start, length) for length in range(1, _LONGEST_LOOP + 1))
        best = max(loops, key=lambda loop: (loop.times - 1) * len(loop.activities))
        repeats.append(best)
        start += best.times * len(best.activities)
    return repeats


def _repeat_at(activities: Sequence[str], start: int, length: int) -> Repeat:
    loop, times = activities[start : start + length], 1
    while activities[start + times * length : start + (times + 1) * length] == loop:
        times += 1
    return Repeat(tuple(loop), times)


def _activities(log: "CaseLog") -> list[str]:
    counts = log.steps["activity"].value_counts().sort("count", "activity", descending=[True, False])
    return counts["activity"].to_list()
