"""This module says what a filter can be about, and counts the cases of each value that it could choose."""

from abc import abstractmethod
from dataclasses import dataclass
from enum import Enum, auto
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple

from bamstudio.explore import columns
from bamstudio.explore.case_list import listed_columns, matching_codes, title_of
from bamstudio.explore.columns import Column
from bamstudio.explore.filters import (
    ARROW,
    Condition,
    FollowsVariant,
    HasValue,
    InRange,
    PassesThrough,
    StartedBetween,
    StartedWithin,
)
from bamstudio.explore.queries import Query
from bamstudio.expressions.display import readable
from bamstudio.expressions.types import Type, type_of
from bamstudio.model.elements import Element

if TYPE_CHECKING:
    import polars as pl

    from bamstudio.explore.case_log import CaseLog

MOST_CHOICES = 200
EMPTY = "(empty)"
_MOST_FOUND = 30
_GONE = "no longer in the model"


class Path(Enum):
    """These are the subjects that are about the activities of a case."""

    ACTIVITY = auto()
    EDGE = auto()
    VARIANT = auto()


Subject = Column | Path
"""A subject is what a condition is about."""
_PATH_TITLES = {Path.ACTIVITY: "Passes through", Path.EDGE: "Goes directly from … to …", Path.VARIANT: "Variant"}


def subjects_of(context: Element) -> list[Subject]:
    """Return all subjects, with those first that are most often wanted."""
    every = columns.columns_of(context)
    verdicts = [column for column in every.values() if column.is_verdict]
    first: list[Subject] = [every[columns.START], *verdicts, *Path, every[columns.STATE], every[columns.DURATION]]
    return list(dict.fromkeys((*first, *listed_columns(context), *every.values())))


def subject_title(subject: Subject) -> str:
    if isinstance(subject, Path):
        return _PATH_TITLES[subject]
    return "Start date" if subject.name == columns.START else title_of(subject)


def subject_of(condition: Condition, context: Element) -> Subject | None:
    """Return what a condition is about, or None if that is not among the context's subjects."""
    match condition:
        case StartedBetween() | StartedWithin():
            return columns.columns_of(context)[columns.START]
        case HasValue() | InRange():
            return columns.columns_of(context).get(condition.column)
        case PassesThrough():
            return Path.ACTIVITY if condition.then is None else Path.EDGE
        case FollowsVariant():
            return Path.VARIANT
    return None


def flaw_of(condition: Condition, context: Element) -> str:
    """Say why an edit of the model has made a condition meaningless, or return "" if it has not."""
    if not isinstance(condition, HasValue | InRange):
        return "" if condition.is_in_model(context) else _GONE
    if (column := columns.columns_of(context).get(condition.column)) is None:
        return _GONE
    values = condition.values if isinstance(condition, HasValue) else (condition.low, condition.high)
    types = (type_of(value) for value in values if value is not None)
    fits = all(column.type.accepts(type_) or type_.accepts(column.type) for type_ in types)
    return "" if fits else f"now {column.type.with_article}"


def chosen_in(condition: Condition | None) -> tuple[list[Any], bool]:
    """Return the choices that make up a condition, and whether it negates them."""
    match condition:
        case HasValue():
            return list(condition.values), condition.is_negated
        case PassesThrough():
            return [(condition.activity, *filter(None, [condition.then]))], condition.is_negated
        case FollowsVariant():
            return [condition.activities], condition.is_negated
    return [], False


def conditions_for(subject: Subject, chosen: list[Any], is_negated: bool) -> list[Condition]:
    """Return the conditions for some choices. A column may have any of them, and a path must have all."""
    if isinstance(subject, Column):
        return [HasValue(subject.name, tuple(chosen), is_negated)] if chosen else []
    if subject is Path.VARIANT:
        return [FollowsVariant(path, is_negated) for path in chosen]
    return [PassesThrough(path[0], path[1] if path[1:] else None, is_negated) for path in chosen]


def choice_text(value: Any) -> str:
    """Return a value, or a tuple of activities, in words. An activity that repeats is named once, with its count."""
    if not isinstance(value, tuple):
        return EMPTY if value is None else readable(value)
    runs = ((name, len(list(run))) for name, run in groupby(value))
    names = value if len(value) <= 2 else [f"{name} \N{MULTIPLICATION SIGN}{n}" if n > 1 else name for name, n in runs]
    return ARROW.join(names) or "(no activity)"


class Choices(NamedTuple):
    """Choices are the commonest values, each with its number of cases, and the number of values that are left out."""

    counts: list[tuple[Any, int]]
    more: int = 0


@dataclass(frozen=True)
class CaseCount(Query[int]):
    """This asks for the number of cases that the filter leaves."""

    def answer(self, log: "CaseLog") -> int:
        return log.cases.height


@dataclass(frozen=True)
class ChoicesQuery(Query[Choices]):
    """This asks for the choices that have a text in them, among the cases that the rest of the filter leaves."""

    search: str
    edited: Condition | None

    def answer(self, log: "CaseLog") -> Choices:
        return self._choices(_without(log, self.edited))

    @abstractmethod
    def _choices(self, log: "CaseLog") -> Choices: ...


@dataclass(frozen=True)
class ValueChoices(ChoicesQuery):
    """This asks for the values of a column. The empty one, None, is always among those that are listed."""

    column: str

    def _choices(self, log: "CaseLog") -> Choices:
        codes, values = log.codes(self.column), log.coded(self.column).values
        empty = codes.null_count() if self.search.casefold() in EMPTY else 0
        if self.search:
            codes = codes.filter(codes.is_in(matching_codes(log, self.column, self.search).implode()))
        found = _commonest(codes.drop_nulls(), values)
        counts = sorted([*found.counts, *[(None, empty)] * bool(empty)], key=lambda pair: -pair[1])
        return Choices(_exact_first(counts, self.search), found.more)


@dataclass(frozen=True)
class PathChoices(ChoicesQuery):
    """This asks for the activities, the pairs of activities or the variants, each as a tuple of names."""

    path: Path

    def _choices(self, log: "CaseLog") -> Choices:
        counts = log.remembered((PathChoices, self.path), lambda: self._count(log))
        search = self.search.casefold()
        found = [pair for pair in counts if search in ARROW.join(pair[0]).casefold()]
        return Choices(_exact_first(found[:MOST_CHOICES], search), max(len(found) - MOST_CHOICES, 0))

    def _count(self, log: "CaseLog") -> list[tuple[tuple[str, ...], int]]:
        import polars as pl

        if self.path is Path.VARIANT:
            counts = [(log.variants[number], count) for number, count in log.cases["variant"].value_counts().rows()]
        else:
            steps, case = log.steps.select("case", "activity"), pl.col("case")
            if self.path is Path.EDGE:
                steps = steps.with_columns(then=pl.col("activity").shift(-1)).filter(case == case.shift(-1))
            counted = steps.group_by(pl.exclude("case")).agg(case.n_unique())
            counts = [(row[:-1], row[-1]) for row in counted.rows()]
        return sorted(counts, key=lambda pair: (-pair[1], pair[0]))


@dataclass(frozen=True)
class FoundConditions(ChoicesQuery):
    """This asks for a condition for each activity, and each value of any text column, that has the text in it."""

    def _choices(self, log: "CaseLog") -> Choices:
        paths = PathChoices(self.search, None, Path.ACTIVITY).answer(log)
        found: list[tuple[str, Condition, int]] = [
            (name, PassesThrough(name), count) for (name,), count in paths.counts
        ]
        for column in log.columns.values():
            if column.type is Type.STRING:
                counts = ValueChoices(self.search, None, column.name).answer(log).counts
                found += ((value, HasValue(column.name, (value,)), count) for value, count in counts if value)
        found.sort(key=lambda entry: (entry[0].casefold() != self.search.casefold(), -entry[2]))
        return Choices([entry[1:] for entry in found[:_MOST_FOUND]])


@dataclass(frozen=True)
class Extremes(Query[tuple[Any, Any]]):
    """This asks for a column's lowest and highest value, among the cases that the rest of the filter leaves."""

    column: str
    edited: Condition | None

    def answer(self, log: "CaseLog") -> tuple[Any, Any]:
        codes, coded = _without(log, self.edited).codes(self.column).drop_nulls().sort(), log.coded(self.column)
        return (coded.values[codes[0]], coded.values[codes[-1]]) if len(codes) else (None, None)


def _without(log: "CaseLog", edited: Condition | None) -> "CaseLog":
    if edited not in log.conditions:
        return log
    others = [condition for condition in log.conditions if condition != edited]
    return log.remembered((_without, edited), lambda: log.whole.where(others))


def _commonest(codes: "pl.Series", values: list[Any]) -> Choices:
    counts = codes.rename("code").value_counts().sort("count", "code", descending=[True, False])
    listed = [(values[code], count) for code, count in counts.head(MOST_CHOICES).rows()]
    return Choices(listed, counts.height - len(listed))


def _exact_first(counts: list[tuple[Any, int]], search: str) -> list[tuple[Any, int]]:
    """Put a value that is typed in full before commoner ones that only contain it, since Enter takes the first."""
    return sorted(counts, key=lambda pair: choice_text(pair[0]).casefold() != search.casefold())
