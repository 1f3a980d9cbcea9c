"""This module lists when each factor first became true of each case, whatever the outcome."""

import re
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Any

import polars as pl

from bamstudio.explore.case_log import CaseLog, times_of
from bamstudio.explore.causes.factors import PARTS_OF_A_DAY, WEEKDAYS, Factor, FactorKind
from bamstudio.explore.causes.model_values import UsableValue, usable_values
from bamstudio.expressions.local_times import localized
from bamstudio.expressions.types import NUMBERS
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.steps import steps_of

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_WORDS_FOR_THE_END = {"close", "closed", "closing", "closure", "resolution", "outcome"}
_NEARLY_ALWAYS = 0.95
_FEWEST_DAYS = 5
_CASE, _CODE, _TIME = pl.col("case"), pl.col("code"), pl.col("time")


class FactorHistory:
    """A history has the factors of a whole log, except ranges, with the cases that have each and since when."""

    def __init__(self, log: CaseLog) -> None:
        self._log = log
        self.factors: list[Factor] = []
        self.numbers: set[str] = set()
        """These are the columns whose first values can be split into ranges."""
        self.table = pl.concat([*self._of_values(), *self._of_steps(), *self._of_start()])
        """This has `case`, `factor` and `time`, which is null for what was known from the start."""

    def _of_values(self) -> Iterator[pl.DataFrame]:
        log = self._log
        by_case = list(map(steps_of, log.instances))
        before = [step.before for steps in by_case for step in steps]
        after = [
            state
            for instance, steps in zip(log.instances, by_case, strict=True)
            if steps
            for state in (*(step.before for step in steps[1:]), instance.values)
        ]
        rows = pl.DataFrame(
            {
                "case": pl.Series([case for case, steps in enumerate(by_case) for _ in steps], dtype=pl.UInt32),
                "time": times_of(step.time for steps in by_case for step in steps),
            }
        ).with_columns(time=pl.when(~_CASE.is_first_distinct()).then(_TIME))
        for value in usable_values(log):
            if value.metric.context is log.context.element:
                # What a timer wrote has no time, so it counts from the next step on.
                states = after if value.is_written_in_steps else before
                yield from self._of_value(value, rows, list(map(itemgetter(log.context.slots[value.metric]), states)))
            elif value.is_written_in_steps or value.metric in log.context.key_columns:
                inherited = [_inherited(value, instance) for instance in log.instances]
                yield from self._of_value(value, self._from_the_start(), inherited)

    def _of_value(self, value: UsableValue, rows: pl.DataFrame, cells: list[Any]) -> Iterator[pl.DataFrame]:
        distinct = sorted(set(cells) - {None, ""})
        if set(distinct) <= set(self._log.steps["activity"].unique()):
            return  # It is the state or the latest activity, for which the steps stand.
        codes = {cell: code for code, cell in enumerate(distinct)}
        rows = rows.with_columns(code=pl.Series(list(map(codes.get, cells)), dtype=pl.UInt32)).drop_nulls("code")
        rows = rows.filter((_CODE.shift() != _CODE) | _CASE.is_first_distinct())
        rows = self._not_before_its_step(value, rows)
        first = rows.filter(_CASE.is_first_distinct())
        is_number = value.metric.value_type in NUMBERS
        if is_number and not _is_serial(first["code"]):
            self.numbers.add(value.column)

        def factors(kind: FactorKind) -> list[Factor]:
            return [Factor(kind, value.field, cell, value.column) for cell in distinct]

        changes = rows.height > first.height
        if changes and not is_number and not _only_grows(rows, distinct):
            yield self._listed(rows.unique(["case", "code"], keep="first"), factors(FactorKind.VALUE))
        yield self._listed(first, factors(FactorKind.FIRST_VALUE if changes else FactorKind.VALUE))

    def _not_before_its_step(self, value: UsableValue, rows: pl.DataFrame) -> pl.DataFrame:
        """Date a value such as "resolved by" from the step Resolved, and drop one such as "close code".

        Exports often copy such values to a case's earlier rows, where only the name shows that they came later.
        """
        if not _WORDS_FOR_THE_END.isdisjoint(_words(value.field)):
            return rows.clear()
        steps, words = self._log.steps, {word for word in _words(value.field) if word.endswith("ed")}
        named = [activity for activity in steps["activity"].unique() if not words.isdisjoint(_words(activity)[-1:])]
        if not named:
            return rows
        reached = _dated(self._log).filter(pl.col("activity").is_in(named)).unique("case", keep="first")
        joined = rows.join(reached.select("case", reached=_TIME), on="case", maintain_order="left")
        return joined.with_columns(time=pl.max_horizontal("time", "reached"))

    def _of_steps(self) -> Iterator[pl.DataFrame]:
        steps, activity = _dated(self._log), pl.col("activity")
        names = steps["activity"].unique().sort().to_list()
        steps = steps.with_columns(
            code=activity.cast(pl.Enum(names)).to_physical(), earlier=pl.int_range(pl.len()).over("case", activity)
        )
        for earlier, kind in enumerate((FactorKind.STEP, FactorKind.REPEATED_STEP)):
            yield self._listed(steps.filter(earlier=earlier), [Factor(kind, "activity", name) for name in names])

    def _of_start(self) -> Iterator[pl.DataFrame]:
        starts = localized([instance.created for instance in self._log.instances], self._log.engine.project.model.zone)
        days = pl.Series([start.toordinal() for start in starts], dtype=pl.Int32)
        for kind, names, codes in (
            (FactorKind.WEEKDAY, WEEKDAYS, [start.weekday() for start in starts]),
            (FactorKind.TIME_OF_DAY, PARTS_OF_A_DAY, [start.hour // 6 for start in starts]),
        ):
            rows = self._from_the_start().with_columns(code=pl.Series(codes, dtype=pl.UInt32), day=days)
            # Cases of one day share their fate, so one bad Friday must not pass for something about Fridays.
            rows = rows.filter(pl.len().over("code", "day").max().over("code") * _FEWEST_DAYS <= pl.len().over("code"))
            yield self._listed(rows, [Factor(kind, "start", name) for name in names])

    def _from_the_start(self) -> pl.DataFrame:
        return self._log.cases.select("case", time=pl.when(False).then("start"))

    def _listed(self, rows: pl.DataFrame, factors: list[Factor]) -> pl.DataFrame:
        """Add factors to the list, and return the rows with their positions in it instead of codes."""
        self.factors += factors
        return rows.select("case", "time", factor=_CODE.cast(pl.UInt32) + (len(self.factors) - len(factors)))


def _dated(log: CaseLog) -> pl.DataFrame:
    """Return the steps, with no time for one that created its case."""
    start = log.cases["start"].gather(log.steps["case"])
    return log.steps.with_columns(time=pl.when(~_CASE.is_first_distinct() | (start < _TIME)).then(_TIME))


def _inherited(value: UsableValue, instance: Instance) -> Any:
    """Return an ancestor's value as it was when the instance was created."""
    holder = instance.holder_of(value.metric)
    assert holder
    slots, step_slot = holder.values, holder.context.step_slot
    assert step_slot is not None
    while (step := slots[step_slot]) and step.time > instance.created:
        slots = step.before
    return slots[holder.context.slots[value.metric]]


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def _is_serial(codes: pl.Series) -> bool:
    """Return whether a number rises from each case to the next, as an id does."""
    return (codes > codes.shift()).sum() >= _NEARLY_ALWAYS * (len(codes) - 1)


def _only_grows(changes: pl.DataFrame, distinct: Sequence[Any]) -> bool:
    """Return whether a text is a whole number that changes only upwards, as a count of reassignments does."""
    if not all(isinstance(cell, str) and cell.isdecimal() for cell in distinct):
        return False
    sizes = pl.Series([float(cell) for cell in distinct]).gather(changes["code"])
    rises = (sizes > sizes.shift()).filter(~changes["case"].is_first_distinct())
    return rises.sum() >= _NEARLY_ALWAYS * len(rises)
