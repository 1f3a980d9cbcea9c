"""This module lists the cases that a filter leaves: searched, sorted, and a page at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any, NamedTuple

from bamstudio.analysis.instance_columns import InstanceColumns
from bamstudio.explore import columns
from bamstudio.explore.columns import Column
from bamstudio.explore.queries import Query
from bamstudio.expressions import lexical
from bamstudio.expressions.display import readable
from bamstudio.expressions.local_times import localized
from bamstudio.expressions.numeric import exact_arithmetic
from bamstudio.expressions.types import Type
from bamstudio.model.elements import Element
from bamstudio.runtime.instances import CLOSED, OPEN
from bamstudio.runtime.steps import steps_of

if TYPE_CHECKING:
    import polars as pl

    from bamstudio.explore.case_log import CaseLog

PAGE_ROWS = 100
MOST_STEPS = 1000
_DIGITS = 40


def key_columns(context: Element) -> list[Column]:
    every = columns.columns_of(context)
    return [every[columns.name_of(key, context)] for key in InstanceColumns(context).keys]


def listed_columns(context: Element, is_for_export: bool = False) -> list[Column]:
    """Return the key, the state, the start, the duration and the verdicts, and then the other columns.

    A spreadsheet also has the values that lie behind each verdict.
    """
    every, own = columns.columns_of(context), InstanceColumns(context)
    values = [every[columns.name_of(value, context)] for value in (own.exported if is_for_export else own.shown)]
    verdicts = (value for value in values if value.is_verdict)
    first = (every[name] for name in (columns.STATE, columns.START, columns.DURATION))
    last = (every[name] for name in (columns.END, columns.LATEST_ACTIVITY))
    return list(dict.fromkeys((*key_columns(context), *first, *verdicts, *values, *last)))


def title_of(column: Column) -> str:
    """Return a column's heading. A verdict stands for its rule."""
    if column.element is None:
        return column.title.capitalize()
    return column.element.owner.name if column.is_verdict else column.title


class CaseRow(NamedTuple):
    """A case row has the number, the key and the values of an instance, by the names of their columns."""

    number: int
    key: tuple[Any, ...]
    label: str
    values: dict[str, Any]


@dataclass(frozen=True)
class Listing:
    """A listing says which of the filter's cases are listed, and in which order."""

    search: str = ""
    """A case is listed if its key or one of its texts contains this, in any letter case."""
    sorted_by: str = columns.START
    is_descending: bool = False

    def cases(self, log: "CaseLog") -> "pl.Series":
        """Return the positions of the listed cases. Empty values come last, and equal ones in order of creation."""
        latest: dict[Listing, pl.Series] = log.remembered(Listing, dict)
        if self not in latest:
            latest.clear()
            ranks = log.whole.remembered((_ranks, self.sorted_by), lambda: _ranks(log, self.sorted_by))
            cases = log.cases.select("case", rank=ranks.gather(log.cases["case"]))
            cases = cases.filter(self._matches(log)) if self.search else cases
            latest[self] = cases.sort("rank", "case", descending=[self.is_descending, False], nulls_last=True)["case"]
        return latest[self]

    def _matches(self, log: "CaseLog") -> "pl.Series":
        import polars as pl

        texts = (column for column in log.columns.values() if column.type is Type.STRING)
        names = dict.fromkeys(column.name for column in (*key_columns(log.context.element), *texts))
        matches = (log.codes(name).is_in(matching_codes(log, name, self.search).implode()) for name in names)
        return pl.DataFrame(list(matches)).select(pl.any_horizontal(pl.all().fill_null(False))).to_series()


class Page(NamedTuple):
    """A page has some rows of a listing, and the number of all its rows."""

    rows: list[CaseRow]
    total: int


@dataclass(frozen=True)
class CasePage(Query[Page]):
    """This asks for one page of a listing, counted from 0."""

    listing: Listing
    number: int

    def answer(self, log: "CaseLog") -> Page:
        cases, listed = self.listing.cases(log), listed_columns(log.context.element)
        page, names = cases.slice(self.number * PAGE_ROWS, PAGE_ROWS), [column.name for column in listed]
        instances = (log.instances[case] for case in page)
        rows = [
            CaseRow(instance.number, tuple(instance.key), instance.label, dict(zip(names, values, strict=True)))
            for instance, values in zip(instances, values_of(log, page, listed), strict=True)
        ]
        return Page(rows, len(cases))


def values_of(log: "CaseLog", cases: "pl.Series", wanted: Sequence[Column]) -> Iterator[list[Any]]:
    """Yield some values of each of these cases. They are read from the instances, so no column has to be coded."""
    for case in log.whole.cases[cases].iter_rows(named=True):
        instance = log.instances[case["case"]]
        case["state"] = OPEN if case["is_open"] else CLOSED
        with exact_arithmetic():
            values = [
                instance.shown(column.element, log.now) if column.element else case[column.name.removeprefix("@")]
                for column in wanted
            ]
        yield values


class StepRow(NamedTuple):
    """A step row is one event of a case."""

    activity: str
    transition: str
    time: datetime
    since_previous: timedelta | None

    @property
    def name(self) -> str:
        return ", ".join(filter(None, (self.activity, self.transition)))


@dataclass(frozen=True)
class CaseSteps(Query[tuple[list[StepRow], int]]):
    """This asks for the latest events of the instance with this number, of any context, and for the number of all."""

    number: int

    def answer(self, log: "CaseLog") -> tuple[list[StepRow], int]:
        instance = log.engine.population.numbered(self.number)
        steps = steps_of(instance) if instance and instance.context.step_slot is not None else []
        steps.sort(key=lambda step: step.time)
        rows = [
            StepRow(
                lexical.to_output(step.activity),
                lexical.to_output(step.transition).lower(),
                step.time,
                step.time - steps[position - 1].time if position else None,
            )
            for position, step in enumerate(steps[-MOST_STEPS:], max(len(steps) - MOST_STEPS, 0))
        ]
        return rows, len(steps)


def matching_codes(log: "CaseLog", name: str, search: str) -> "pl.Series":
    """Return the codes of a column's values that contain a text, as they are shown or as they are written in full."""
    return _texts(log, name).str.contains(search.casefold(), literal=True).arg_true()


def _texts(log: "CaseLog", name: str) -> "pl.Series":
    import polars as pl

    def text(value: Any) -> str:
        if isinstance(value, str):
            return value.casefold()
        local = localized(value, log.context.element.model_zone)
        return f"{readable(local)}\n{lexical.to_output(local)}".casefold()

    values = log.coded(name).values
    return log.whole.remembered((_texts, name), lambda: pl.Series(list(map(text, values)), dtype=pl.String))


def _ranks(log: "CaseLog", name: str) -> "pl.Series":
    """Return a column of the whole log that sorts as the named one should.

    Texts are in the order that people expect: letter case does not count, and 9 comes before 10.
    """
    import polars as pl

    if name in (columns.START, columns.END, columns.DURATION):
        return log.whole.cases[name.removeprefix("@")]
    coded = log.coded(name)
    if coded.column.type is not Type.STRING:
        return coded.codes
    texts = _texts(log, name)
    padded = texts.str.replace_all("[0-9]+", "0" * _DIGITS + "${0}").str.replace_all(f"0*([0-9]{{{_DIGITS}}})", "${1}")
    order = pl.DataFrame({"number": texts.cast(pl.Float64, strict=False), "text": padded}).with_row_index("code")
    return order.sort("number", "text", "code", nulls_last=True)["code"].arg_sort().gather(coded.codes)
