"""This module reads a log as a replay would, and groups its events into cases."""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice

import polars as pl

from bamstudio import limits
from bamstudio.cancellation import checkpoint
from bamstudio.errors import ErrorCode, InputError, counted
from bamstudio.events.catalog import Catalog
from bamstudio.events.event import Event
from bamstudio.events.readers.event_file import EventFile
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.spelling import Spelling
from bamstudio.events.readers.tables.case_rows import activity_key, as_typed, plain_ids
from bamstudio.events.readers.tables.columns import COMPLETED, STARTED
from bamstudio.importing.logs.column_choice import chosen_columns
from bamstudio.importing.logs.other_columns import classified
from bamstudio.importing.logs.sample import Roles, Sample
from bamstudio.importing.logs.survey import Case, Survey
from bamstudio.replay.logs.expectations import Expectations
from bamstudio.replay.logs.log_set import LogSet

_MAX_ACTIVITIES_SAVED = 1_000
_NOT_ABOUT_ROWS = ErrorCode.NEW_ACTIVITIES, ErrorCode.TWO_DIGIT_YEAR
_SINGLE_ROWS = "No case has more than one activity, so check the case column."


def survey(
    files: Sequence[EventFile], sample: Sample, roles: Roles, options: ReadOptions, columns: Sequence[str] | None = None
) -> Survey:
    """Read the files of a log and return its survey, or raise `InputError` if the roles give no usable case.

    The survey keeps the cells of `columns` for promises to read. By default, those are the columns that hold labels.
    """
    given = list(filter(None, roles))
    if not all(roles[:3]) or len(set(given)) < len(given):
        raise InputError("The case, the activity and the time each need a column of their own.")
    if roles.start and roles.lifecycle:
        raise InputError("The starts of activities are either in a column of their own, or in the lifecycle column.")
    options = replace(options, activities=options.step_columns or _spellings(sample, roles.activity))
    options = replace(options, case_digits=_case_digits(sample, roles.case))
    others = classified(sample, sample.others(roles, options), roles.case)
    wanted = others.labels if columns is None else columns
    read = {column: sample.fields[column] for column in wanted if not sample.is_repeated(column)}
    mapping = sample.column_mapping(roles, list(read), options).options
    logs = LogSet(files, replace(mapping, row_limit=limits.SIMULATION_MOMENTS), Expectations(Catalog()))
    case, activity, lifecycle = (
        sample.fields.get(column or "", "") for column in (*roles[:2], mapping.lifecycle_column)
    )
    rows = _Rows(case, activity, lifecycle, list(read.values()))
    with tempfile.TemporaryFile() as scratch:
        events = islice(logs.planned(scratch), limits.SIMULATION_MOMENTS)
        while batch := list(islice(events, 1_000)):
            checkpoint()
            rows.take(batch)
    if not rows.cases:
        raise InputError(f"No row has both a case and a time. Check the columns.{rows.first_problem}")
    cases, remarks = list(rows.cases.values()), list(others.remarks)
    if logs.surveyed_events >= limits.SIMULATION_MOMENTS:
        remarks.append(f"These figures are from the first {limits.SIMULATION_MOMENTS:,} rows.")
    if all(sum(bool(activity) for _, activity in case) <= 1 for case in cases):
        remarks.append(f"{_SINGLE_ROWS} {options.advice.get(ErrorCode.ONE_EVENT_PER_CASE, '')}".rstrip())
    notices = [f"{counted(rows.problems, 'row')} cannot be read.{rows.first_problem}"] if rows.problems else []
    # Once the spelling is saved, a replay no longer says that it was guessed.
    remarks += (str(notice) for notice in logs.notices if notice.code is ErrorCode.TWO_DIGIT_YEAR)
    notices += (str(notice) for notice in logs.notices if notice.code not in _NOT_ABOUT_ROWS)
    activities = sorted({activity for part in logs.plan.surveys for activity in part.activities})
    tables = [log.table for log in logs.logs if log.table]
    numbers = ((text, False) for values in others.numbers.values() for text in values)
    example = None if options.time_format else tables[0].spelling.time_example
    learned = replace(
        options,
        activities=tuple(activities) if len(activities) <= _MAX_ACTIVITIES_SAVED else (),
        time_example=example,
        separator=example and sample.table.header.table.list_separator,
        decimal_mark=options.decimal_mark or Spelling(options, numbers=lambda: numbers).proven_mark,
    )
    end = max(case[-1][0] for case in cases)
    return Survey(
        cases,
        end,
        list(others.numbers),
        others.labels,
        chosen_columns(sample, others, roles.case),
        remarks,
        notices,
        learned,
        rows.starts,
        rows.unfinished,
        {column: list(rows.cells[field].values()) for column, field in read.items() if field not in rows.with_lists},
        logs.plan.far_events,
    )


def _case_digits(sample: Sample, column: str) -> int | None:
    """Return the length to which ids that are numbers can be brought, so that lost or added zeros split no case."""
    ids = plain_ids(sample.all_cells(column)).drop_nulls().unique()
    numbers = ids.filter(ids.str.contains("^[0-9]{1,99}$"))
    if not numbers.str.contains("^0.").any():
        return 1 if numbers.len() else None
    lengths = numbers.str.len_bytes().unique()
    return int(lengths[0]) if lengths.len() == 1 else None


def _spellings(sample: Sample, column: str) -> tuple[str, ...]:
    """Return each activity in the letter case in which it occurs most often."""
    counts = Counter(dict(as_typed(sample.all_cells(column)).drop_nulls().value_counts().sort(pl.first()).rows()))
    return tuple({activity_key(name): name for name, _ in reversed(counts.most_common())}.values())


class _Rows:
    """This class groups events into cases, and counts those that cannot be read."""

    def __init__(self, case_field: str, activity_field: str, lifecycle_field: str, other_fields: list[str]) -> None:
        self._fields = case_field, activity_field, lifecycle_field
        self.cases: dict[str, Case] = defaultdict(list)
        self.cells: dict[str, dict[str, list[str]]] = {field: defaultdict(list) for field in other_fields}
        self.with_lists: set[str] = set()
        """These fields have several values in some row."""
        self.starts: Counter[str] = Counter()
        self.unfinished: set[str] = set()
        self.problems, self.first_problem = 0, ""
        self._names: dict[str, str] = {}
        """This interns activities and cells, so that equal ones share one string."""

    def take(self, events: Iterable[Event]) -> None:
        case_field, activity_field, lifecycle_field = self._fields
        for event in events:
            if event.problem or event.time is None:
                self.problems += 1
                self.first_problem = self.first_problem or f" The first is at {event.source}: {event.problem}."
                continue
            activity, transition = str(event.data[activity_field] or ""), event.data.get(lifecycle_field, COMPLETED)
            if transition != COMPLETED:
                self.starts[activity] += transition == STARTED
                self.unfinished.add(activity)
                activity = ""
            case = event.data[case_field]
            self.cases[case].append((event.time, self._names.setdefault(activity, activity)))
            for field, by_case in self.cells.items():
                cell = event.data.get(field) or ""
                if not isinstance(cell, str):
                    self.with_lists.add(field)
                    cell = ""
                by_case[case].append(self._names.setdefault(cell, cell))
