"""This module chooses the other columns that a new project keeps, and those by which its first charts may split."""

from typing import NamedTuple

import polars as pl

from bamstudio.cancellation import checkpoint
from bamstudio.dashboard.value_names import grouping_score
from bamstudio.importing.logs.other_columns import OtherColumns
from bamstudio.importing.logs.sample import Sample

_FEWEST_KEPT, _MOST_KEPT = 6, 40
_CELL_BUDGET = 6_000_000
"""Each kept cell costs time in every replay, so a long log keeps fewer columns."""
_NEARLY_ALL = 0.9


class ColumnChoice(NamedTuple):
    """A column choice is what the import suggests for the columns that have no role."""

    kept: list[str]
    """These columns get a metric. The most useful for grouping cases come first."""
    charted: list[str]
    """These labels tell cases apart, and do not seem to follow from how a case turned out."""
    left_out: list[str]
    """These columns would be useful too, but are over the limit."""


class _Spread(NamedTuple):
    """A spread says how the values of a column are distributed over the cases."""

    values: int
    cases: int
    """This counts the cases that have a value."""
    commonest: int
    """This counts the cases that end with the commonest last value."""
    steady: int
    """This counts the cases in which the value never changes."""


def chosen_columns(sample: Sample, others: OtherColumns, case: str) -> ColumnChoice:
    """Choose the columns that tell cases apart, other than times and texts that hardly any cases share."""
    cases = sample.all_cells(case)
    columns = (*others.labels, *others.numbers, *others.texts)
    spreads = {column: _spread(cases, sample.all_cells(column)) for column in columns}
    labels = [column for column in others.labels if spreads[column].values > 1]
    charted = [column for column in labels if _suits_a_chart(column, spreads[column])]
    labels.sort(key=lambda column: (column not in charted, -grouping_score(column)))
    names = [column for column in others.texts if spreads[column].values < _NEARLY_ALL * spreads[column].cases]
    useful = [*labels, *others.numbers, *names]
    room = min(max(_CELL_BUDGET // max(cases.len(), 1), _FEWEST_KEPT), _MOST_KEPT)
    # A later log may have more values in a column that has only one so far.
    constant = [column for column in others.labels if column not in labels][: max(_FEWEST_KEPT - len(useful), 0)]
    return ColumnChoice(useful[:room] + constant, charted, useful[room:])


def _spread(cases: pl.Series, cells: pl.Series) -> _Spread:
    checkpoint()
    filled, value = pl.DataFrame({"case": cases, "value": cells}).drop_nulls(), pl.col("value")
    by_case = filled.group_by("case").agg(last=value.last(), is_steady=value.n_unique() == 1)
    commonest = max(by_case["last"].unique_counts(), default=0)
    return _Spread(filled["value"].n_unique(), by_case.height, commonest, int(by_case["is_steady"].sum()))


def _suits_a_chart(column: str, spread: _Spread) -> bool:
    """Tell whether a chart may split by a column. The last value of one that changes often tells how a case ended."""
    score = grouping_score(column)
    is_known_early = score > 0 or spread.steady >= _NEARLY_ALL * spread.cases
    return score >= 0 and is_known_early and spread.commonest < _NEARLY_ALL * spread.cases
