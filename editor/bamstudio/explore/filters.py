"""This module defines the filter that chooses cases for Explore and the dashboard."""

from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

from bamstudio.explore.columns import START, columns_of
from bamstudio.expressions.display import readable
from bamstudio.expressions.local_times import localized
from bamstudio.model.elements import Element
from bamstudio.model.periods import EARLIEST

if TYPE_CHECKING:
    import polars as pl

    from bamstudio.explore.case_log import CaseLog

ARROW = " \N{RIGHTWARDS ARROW} "
_MOST_NAMED = 3


class Condition(ABC):
    """A condition is one part of a filter. Each kind is a frozen dataclass, which the window can use without Polars."""

    @abstractmethod
    def mask(self, log: "CaseLog") -> "pl.Series":
        """Return, for each case of a whole log, whether it meets the condition. This may raise `InputError`."""

    @abstractmethod
    def in_words(self, context: Element) -> str:
        """Describe the condition, as it applies to the cases of this context."""

    def is_in_model(self, context: Element) -> bool:
        """Tell whether the model still has the KPI, the rule or whatever else the condition names besides a column."""
        return True


@dataclass(frozen=True)
class CaseFilter:
    """A filter chooses the cases of one context that meet all of its conditions."""

    context: str = ""
    """This is the context's id, or "" for the one that `context_named` chooses."""
    conditions: tuple[Condition, ...] = ()

    def with_conditions(self, *conditions: Condition) -> "CaseFilter":
        return replace(self, conditions=tuple(dict.fromkeys((*self.conditions, *conditions))))

    def without(self, condition: Condition) -> "CaseFilter":
        return replace(self, conditions=tuple(other for other in self.conditions if other != condition))


@dataclass(frozen=True)
class StartedBetween(Condition):
    """A case meets this if it was created from `start` on, and before `end`. Either may be left out."""

    start: datetime | None
    end: datetime | None

    def mask(self, log: "CaseLog") -> "pl.Series":
        return InRange(START, self.start, self.end).mask(log)

    def in_words(self, context: Element) -> str:
        return f"started {_period(self.start, self.end, context)}"


@dataclass(frozen=True)
class StartedWithin(Condition):
    """A case meets this if it was created less than this long before the clock."""

    span: timedelta

    def mask(self, log: "CaseLog") -> "pl.Series":
        is_longer = self.span > log.now - EARLIEST
        return InRange(START, None if is_longer else log.now - self.span + timedelta.resolution, None).mask(log)

    def in_words(self, context: Element) -> str:
        return f"started in the last {readable(self.span)}"


@dataclass(frozen=True)
class HasValue(Condition):
    """A case meets this if a column has one of the values, among which None stands for an empty one."""

    column: str
    values: tuple[Any, ...]
    is_negated: bool = False

    def mask(self, log: "CaseLog") -> "pl.Series":
        column = log.coded(self.column)
        column.require_comparable(next((value for value in self.values if value is not None), None))
        codes = [code for code in map(column.code_of, self.values) if code is not None]
        return column.codes.is_in(codes).fill_null(None in self.values) ^ self.is_negated

    def in_words(self, context: Element) -> str:
        texts = [_shown(value, context) or "empty" for value in self.values[:_MOST_NAMED]]
        texts += [f"{len(self.values) - _MOST_NAMED:,} more"] * (len(self.values) > _MOST_NAMED)
        return f"{_title(self.column, context)} is {'not ' * self.is_negated}{' or '.join(texts)}"


@dataclass(frozen=True)
class InRange(Condition):
    """A case meets this if a column is at least `low`, and below `high`. An empty value is in no range."""

    column: str
    low: Any
    high: Any
    includes_high: bool = False

    def mask(self, log: "CaseLog") -> "pl.Series":
        column, find_end = log.coded(self.column), bisect_right if self.includes_high else bisect_left
        for bound in (self.low, self.high):
            column.require_comparable(bound)
        first = 0 if self.low is None else bisect_left(column.values, self.low)
        end = len(column.values) if self.high is None else find_end(column.values, self.high)
        return ((column.codes >= first) & (column.codes < end)).fill_null(False)

    def in_words(self, context: Element) -> str:
        if datetime in (type(self.low), type(self.high)) and not self.includes_high:
            return f"{_title(self.column, context)} is {_period(self.low, self.high, context)}"
        bounds = (("at least", self.low), ("at most" if self.includes_high else "below", self.high))
        parts = [f"{words} {_shown(bound, context)}" for words, bound in bounds if bound is not None]
        return f"{_title(self.column, context)} is {' and '.join(parts) or 'not empty'}"


@dataclass(frozen=True)
class FollowsVariant(Condition):
    """A case meets this if it has exactly these activities, in this order."""

    activities: tuple[str, ...]
    is_negated: bool = False

    def mask(self, log: "CaseLog") -> "pl.Series":
        numbers = [number for number, variant in enumerate(log.variants) if variant == self.activities]
        return log.cases["variant"].is_in(numbers) ^ self.is_negated

    def in_words(self, context: Element) -> str:
        names = self.activities
        if len(names) > _MOST_NAMED + 1:
            names = (*names[: _MOST_NAMED - 1], f"{len(names) - _MOST_NAMED:,} more", names[-1])
        return f"{'does not follow' if self.is_negated else 'follows'} {ARROW.join(names) or 'no activity'}"


@dataclass(frozen=True)
class PassesThrough(Condition):
    """A case meets this if it has an activity or, with `then`, if that other one directly follows it."""

    activity: str
    then: str | None = None
    is_negated: bool = False

    def mask(self, log: "CaseLog") -> "pl.Series":
        case, activity = log.steps["case"], log.steps["activity"]
        matches = activity == self.activity
        if self.then is not None:
            matches &= (activity.shift(-1) == self.then) & (case.shift(-1) == case)
        return log.cases["case"].is_in(case.filter(matches).implode()) ^ self.is_negated

    def in_words(self, context: Element) -> str:
        path = self.activity if self.then is None else f"{self.activity}{ARROW}{self.then}"
        return f"{'does not pass' if self.is_negated else 'passes'} through {path}"


def _period(first: datetime | None, before: datetime | None, context: Element) -> str:
    start, end = (time and _shown(time, context).removesuffix(" 00:00:00") for time in (first, before))
    if end and before and before > EARLIEST and " " not in end:
        end = _shown(before - timedelta.resolution, context).partition(" ")[0]
    if start and end:
        return f"on {start}" if start == end else f"from {start} to {end}"
    return f"from {start}" if start else f"up to {end}" if end else "at any time"


def _title(name: str, context: Element) -> str:
    column = columns_of(context).get(name)
    return column.title if column else name


def _shown(value: Any, context: Element) -> str:
    return readable(localized(value, context.model_zone))
