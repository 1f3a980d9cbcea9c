"""This module guesses which columns hold the steps of a table that has one row for each case."""

from functools import cmp_to_key
from typing import NamedTuple

import polars as pl

from bamstudio.errors import ErrorCode, InputError
from bamstudio.events.readers.tables.vague_times import is_a_day_alone
from bamstudio.importing.logs.column_evidence import Evidence
from bamstudio.importing.logs.column_names import (
    activity_score,
    case_score,
    may_be_a_step,
    names_a_start,
    names_a_step,
)
from bamstudio.importing.logs.sample import Sample

_NEARLY_ALL = 0.9
_ENOUGH_ROWS = 10
_MAX_OFFSETS = 5
"""A due date lies a fixed time after the opening, or one of a few such times, as when each priority has its own."""


class StepGuess(NamedTuple):
    """A step guess gives the step columns in their usual order, and those that may hold either a step or a plan."""

    steps: tuple[str, ...] = ()
    doubtful: tuple[str, ...] = ()

    def error(self, file: str | None = None) -> InputError:
        message = (
            f"Each row seems to be a whole case, with the steps {', '.join(self.steps)}. The data do not show whether "
            f"{' or '.join(self.doubtful)} is a step too, or only a plan."
        )
        return InputError(message, file, code=ErrorCode.DOUBTFUL_STEPS)


def possible_steps(sample: Sample) -> list[str]:
    """Return the columns that hold a whole time each."""
    return [column for column in sample.moments if not sample.date_column(column)]


def guess_steps(sample: Sample, case: str = "") -> StepGuess:
    """Guess the steps of a table that seems to have one row for each case. Any other table has none."""
    candidates = list(filter(may_be_a_step, possible_steps(sample)))
    others = [column for column in sample.columns if column not in sample.moments]
    if len(candidates) < 2 or not others or sample.own_roles or len(possible_steps(sample)) < len(sample.moments):
        return StepGuess()
    evidence = Evidence(sample)
    case = case or max(others, key=lambda column: (case_score(column), evidence.distinct(column)))
    # With a start and an end, each row may be one activity of a short case.
    least = 2 if len(candidates) == 2 and any(map(names_a_start, candidates)) else 3
    varied = (column for column in others if column != case and evidence.distinct(column) > 1)
    if not evidence.is_unique(case) or any(activity_score(column) >= least for column in varied):
        return StepGuess()
    return _StepEvidence(sample, candidates).guess()


def in_usual_order(sample: Sample, steps: list[str]) -> tuple[str, ...]:
    """Order step columns as they usually happen, which settles the order of steps that have the same time."""

    def compare(one: str, other: str) -> int:
        return int((sample.times(one) - sample.times(other)).sign().sum())

    return tuple(sorted(steps, key=cmp_to_key(compare)))


class _StepEvidence:
    """This class compares each column of times with those whose names say that they are steps."""

    def __init__(self, sample: Sample, candidates: list[str]) -> None:
        self._sample = sample
        depth = min(map(_depth, candidates))
        # In nested records, `milestone.created_at` belongs to another thing than `created_at` does.
        shallow = [column for column in candidates if _depth(column) == depth]
        self._candidates = shallow if len(shallow) > 1 else candidates
        self._named = list(filter(names_a_step, self._candidates))

    def guess(self) -> StepGuess:
        unnamed = [column for column in self._candidates if column not in self._named]
        kept = [column for column in unnamed if not (self._named and self._is_no_step(column))]
        kept = kept if len(self._named + kept) > 1 else unnamed
        doubtful = tuple(column for column in kept if self._may_be_a_plan(column))
        steps = [column for column in self._candidates if column in self._named + kept and column not in doubtful]
        return StepGuess(in_usual_order(self._sample, steps), doubtful)

    def _is_no_step(self, column: str) -> bool:
        """Tell whether a column is a date that someone typed, one that was worked out, or a copy of the steps."""
        own, steps = self._sample.times(column), list(map(self._sample.times, self._named))
        if self._has_days_alone(column) and not any(map(self._has_days_alone, self._named)):
            return True
        gaps = [(own - step).drop_nulls() for step in steps]
        if any(gap.len() >= _ENOUGH_ROWS and gap.n_unique() <= _MAX_OFFSETS for gap in gaps) and not own.has_nulls():
            return True
        is_copy = pl.DataFrame({str(at): own == step for at, step in enumerate(steps)}).select(
            pl.any_horizontal(pl.all())
        )
        return is_copy.to_series().sum() >= _NEARLY_ALL * own.count() > 0

    def _may_be_a_plan(self, column: str) -> bool:
        """Tell whether a column is filled even in unfinished cases, with times that reach beyond all steps."""
        own, steps = self._sample.times(column), list(map(self._sample.times, self._named))
        reached = pl.concat([pl.Series(dtype=pl.Int64), *steps]).max()
        skips_a_step = any(step.has_nulls() and (own - step).sign().sum() > 0 for step in steps)
        return skips_a_step and reached is not None and not own.has_nulls() and (own > reached).any()

    def _has_days_alone(self, column: str) -> bool:
        texts = self._sample.cells(column).filter(self._sample.times(column).is_not_null()).to_frame("text")
        return bool(texts.height and texts.select(is_a_day_alone(pl.col("text")).all()).item())


def _depth(column: str) -> int:
    return column.count(".")
