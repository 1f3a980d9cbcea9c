"""This module holds the instances of a context as tables of cases and of their steps."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from copy import copy
from datetime import UTC, datetime
from functools import reduce
from operator import and_
from typing import Any, TypeVar, cast

import polars as pl

from bamstudio.analysis.cubes import named
from bamstudio.events.readers.tables.columns import COMPLETED, STARTED
from bamstudio.explore import columns
from bamstudio.explore.coded_column import CodedColumn
from bamstudio.explore.filters import Condition
from bamstudio.expressions import lexical
from bamstudio.expressions.numeric import exact_arithmetic
from bamstudio.expressions.temporal import MICROSECOND
from bamstudio.runtime.aggregation.contributions import reading_of
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.instances import CLOSED, OPEN, Context, Instance
from bamstudio.runtime.steps import steps_of

Result = TypeVar("Result")
StepReader = Callable[[Sequence[Instance]], pl.DataFrame]
"""A step reader returns the table `CaseLog.steps` for all the instances of a context."""
TIME = pl.Datetime("us", "UTC")
_CASES_AT_A_TIME = 1000
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class CaseLog:
    """A case log has the instances of one context as they are now, or those that some conditions leave of them.

    In both of its tables, `case` is the position of the instance in `instances`.
    """

    def __init__(self, engine: Engine, context: Context, read_steps: StepReader | None = None) -> None:
        """Read all instances of a context. The engine must not move while the log is used.

        Without `read_steps`, the engine must record steps.
        """
        self._read_steps = read_steps or _steps
        self.engine, self.context, self.now = engine, context, engine.now
        self.instances = list(context.instances)
        """These are all instances in order of creation, whatever the conditions."""
        self.columns = columns.columns_of(context.element)
        self.conditions: tuple[Condition, ...] = ()
        self.whole = self
        self.steps = self._read_steps(self.instances)
        """This has `case`, `activity`, `time` and, if known, `started`, for each activity that happened, in order."""
        self.variants: list[tuple[str, ...]] = []
        """These are the distinct sequences of activities, of all cases."""
        self.cases = self._cases()
        """This has `case`, `start`, `end`, `duration`, `is_open`, `activity` and `variant`, in order of creation.

        An open case has no end, and lasts until its latest activity. `variant` is a position in `variants`.
        """
        self._remembered: dict[Hashable, Any] = {}

    def where(self, conditions: Iterable[Condition]) -> "CaseLog":
        """Return the log of those of these cases that meet all the conditions. Raises `InputError`."""
        if not (conditions := tuple(conditions)):
            return self
        part = copy(self)
        part.conditions, part._remembered = (*self.conditions, *conditions), {}
        mask = reduce(and_, (condition.mask(self.whole) for condition in part.conditions))
        part.cases = self.whole.cases.filter(mask)
        part.steps = self.whole.steps.filter(mask.gather(self.whole.steps["case"]))
        return part

    def of_context(self, context: Context) -> "CaseLog":
        """Return the whole log of another context."""
        return self.remembered(context, lambda: CaseLog(self.engine, context, self._read_steps))

    @property
    def chosen(self) -> list[Instance]:
        """Return the instances that meet the conditions, in order of creation."""
        return list(map(self.instances.__getitem__, self.cases["case"].to_list()))

    def coded(self, name: str) -> CodedColumn:
        """Return a column of the whole log. Raises `InputError` if there is none with this name."""
        column, whole = named(self.columns, name, "The cases have no value"), self.whole
        return whole.remembered(column, lambda: CodedColumn(column, whole._values(column)))

    def codes(self, name: str) -> pl.Series:
        """Return a column's codes for the rows of `cases`."""
        return self.coded(name).codes.gather(self.cases["case"])

    def remembered(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """Return what `compute` gives, which is called only once for each key of this log."""
        if key not in self._remembered:
            self._remembered[key] = compute()
        return cast(Result, self._remembered[key])

    def _cases(self) -> pl.DataFrame:
        instances, numbers = self.instances, dict[tuple[str, ...], int]()
        paths = self.steps.group_by("case", maintain_order=True).agg(
            pl.col("activity").last(), latest=pl.col("time").last(), path=pl.col("activity")
        )
        times = {
            "start": times_of(instance.created for instance in instances),
            "end": times_of(instance.closed_at(self.now) for instance in instances),
        }
        cases = pl.DataFrame(times).with_row_index("case").join(paths, on="case", how="left", maintain_order="left")
        variants = [
            numbers.setdefault(tuple(path or ()), len(numbers))
            for block in cases.select("path").iter_slices(_CASES_AT_A_TIME)
            for path in block["path"].to_list()
        ]
        self.variants = list(numbers)
        return cases.select(
            "case",
            "start",
            "end",
            "activity",
            duration=pl.max_horizontal(pl.coalesce("end", "latest"), "start") - pl.col("start"),
            is_open=pl.col("end").is_null(),
            variant=pl.Series(variants, dtype=pl.UInt32),
        )

    def _values(self, column: columns.Column) -> Sequence[Any]:
        if column.name == columns.STATE:
            return [OPEN if is_open else CLOSED for is_open in self.cases["is_open"]]
        if column.name == columns.START:
            return [instance.created for instance in self.instances]
        if (value := column.element) is None:
            return self.cases[column.name.removeprefix("@")].to_list()
        with exact_arithmetic():
            if value.context is self.context.element and value not in self.context.working_times:
                read = reading_of(self.context, value)
                return [read(instance, self.now) for instance in self.instances]
            return [instance.shown(value, self.now) for instance in self.instances]


def times_of(times: Iterable[datetime | None]) -> pl.Series:
    """Return times as a column. Polars converts whole numbers much faster than times with a zone."""
    return pl.Series([time and (time - _EPOCH) // MICROSECOND for time in times], dtype=pl.Int64).cast(TIME)


def _steps(instances: Sequence[Instance]) -> pl.DataFrame:
    firsts = range(0, len(instances) or 1, _CASES_AT_A_TIME)
    blocks = [_steps_from(first, instances[first : first + _CASES_AT_A_TIME]) for first in firsts]
    return pl.concat(blocks, rechunk=True)


def _steps_from(first: int, instances: Sequence[Instance]) -> pl.DataFrame:
    by_case = list(map(steps_of, instances))
    steps = [step for own in by_case for step in own]
    rows = pl.DataFrame(
        {
            "case": pl.Series([case for case, own in enumerate(by_case, first) for _ in own], dtype=pl.UInt32),
            "activity": _texts([step.activity for step in steps]),
            "transition": _texts([step.transition for step in steps]),
            "time": times_of(step.time for step in steps),
        }
    )
    return happened(rows)


def happened(rows: pl.DataFrame) -> pl.DataFrame:
    """Return the activities among some steps. Each has the time of its latest start, unless another one took that."""
    transition, time = pl.col("transition"), pl.col("time")
    rows = rows.with_columns(transition.str.to_lowercase().fill_null(COMPLETED))
    rows = rows.filter(pl.col("activity").is_not_null(), transition.is_in([STARTED, COMPLETED]))
    has_starts = (rows["transition"] == STARTED).any()  # Looking for them takes most of the time.
    starts = pl.when(transition == STARTED).then(time).shift().over("case", "activity")
    started = starts if has_starts else pl.lit(None, TIME)
    rows = rows.sort("case", "time", maintain_order=True).with_columns(started=started)
    return rows.filter(transition == COMPLETED).drop("transition")


def _texts(values: Sequence[Any]) -> pl.Series:
    texts = {value: lexical.to_output(value) or None for value in set(values) - {None}}
    return pl.Series(list(map(texts.get, values)), dtype=pl.String)
