"""This module stores what the KPIs and rules showed at fixed times of day, and reads that back.

The dashboard's trends are another thing: they are worked out from the events, so they have no gaps, get coarser with
age, and change in a rebuild.
"""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, delete, select

from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.service.changes.change import ModelChange
from bamstudio.service.changes.record import Role
from bamstudio.service.store.rows import put_rows
from bamstudio.service.store.schema import from_microseconds, internal_table, read_note, to_microseconds, write_note
from bamstudio.service.typed_json import typed_text, typed_value

SAMPLES = internal_table("samples", "time", "time clock", "figures")
"""This table holds one row for each time. `figures` gives the values by the numbers of their series."""
_NOTE = "series"


class Sample(Struct):
    """A sample has the values of KPIs and the counts of rules at a time of day, when the model's clock was `clock`."""

    time: datetime
    clock: datetime | None
    kpis: dict[str, Any]
    rules: dict[str, dict[str, Any]]


class Series(Struct):
    """The series number the KPIs and rules that the samples have, so that a rename need not rewrite any sample."""

    kpis: dict[str, int] = {}
    rules: dict[str, int] = {}
    durations: list[int] = []
    last: int = 0

    def fit(self, numbers: dict[str, int], renamed: Mapping[str, str], is_duration: Mapping[str, bool]) -> None:
        """Follow renames, and begin a series for each id that is new, or has changed between number and duration."""
        numbers |= {new: numbers.pop(old) for old, new in renamed.items() if old in numbers}
        for id_, wanted in is_duration.items():
            if id_ not in numbers or (numbers[id_] in self.durations) != wanted:
                numbers[id_] = self.last = self.last + 1
                self.durations += [self.last] * wanted


def read_series(connection: Connection) -> Series:
    return msgspec.convert(read_note(connection, _NOTE, {}), Series)


def follow_model(change: ModelChange) -> None:
    """Fit the series to the model that takes over the store, with or without a rebuild."""
    series, matching, model = read_series(change.connection), change.matching, change.project.model
    kpis = [kpi for kpi in model.of_kind(kinds.KPI) if kpi.is_quantity and kpi.choice(fields.KEEPS_HISTORY) == "true"]
    is_duration = {kpi.id: kpi.value_type is Type.DURATION for kpi in kpis}
    series.fit(series.kpis, matching.renamed(matching.stored, Role.KPI), is_duration)
    for kpi in model.of_kind(kinds.KPI):
        if kpi.id not in is_duration:
            series.kpis.pop(kpi.id, None)
    renamed = {old: new for context in change.contexts for old, new in matching.renamed(context, Role.RULE).items()}
    series.fit(series.rules, renamed, {rule.id: False for rule in model.of_kind(*rule_kinds.RULES)})
    write_note(change.connection, _NOTE, msgspec.to_builtins(series))


def add_sample(connection: Connection, sample: Sample) -> None:
    """Store a sample, unless its time has one from before the machine's clock was set back."""
    time, series = to_microseconds(sample.time), read_series(connection)
    if connection.scalar(select(SAMPLES.c.time).where(SAMPLES.c.time == time)) is None:
        figures = {series.kpis[id_]: value for id_, value in sample.kpis.items() if id_ in series.kpis}
        figures |= {series.rules[id_]: counts for id_, counts in sample.rules.items()}
        put_rows(connection, SAMPLES, [(time, to_microseconds(sample.clock), typed_text(figures))])


def delete_samples_before(connection: Connection, time: datetime) -> None:
    connection.execute(delete(SAMPLES).where(SAMPLES.c.time < to_microseconds(time)))


def sample_of(series: Series, row: Any) -> Sample:
    """Return a stored sample, with the values of the given series under their present ids."""
    figures = {int(number): value for number, value in typed_value(row.figures).items()}
    kpis = {id_: figures[number] for id_, number in series.kpis.items() if number in figures}
    rules = {id_: figures[number] for id_, number in series.rules.items() if number in figures}
    return Sample(from_microseconds(row.time), from_microseconds(row.clock), kpis, rules)
