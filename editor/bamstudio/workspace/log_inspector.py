"""This module reads a project's logs, to say what each holds and what further logs would add to them."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from bamstudio import limits
from bamstudio.cancellation import checkpoint
from bamstudio.editing.rules.log_values import LogValues, activity_fields, count_values
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import ErrorCode, InputError, counted, shortened
from bamstudio.events.event import Event
from bamstudio.events.notices import Outcome
from bamstudio.events.readers.options import ALL, ReadOptions
from bamstudio.events.readers.read import Log
from bamstudio.events.readers.tables.frame_store import FrameStore
from bamstudio.expressions.local_times import localized
from bamstudio.model import fields
from bamstudio.project.formats.column_mappings import for_model
from bamstudio.project.formats.log_list import log_files
from bamstudio.replay.logs.expectations import Expectations, expectations_of
from bamstudio.replay.logs.log_set import LogSet
from bamstudio.replay.logs.named_files import named_files
from bamstudio.replay.sendable_events import sendable_events
from bamstudio.runtime.engine import Engine, EngineOptions
from bamstudio.simulator.arrivals import planning_within_limit

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_ROWS_TRIED = 2_000
_MAX_NAMES_LENGTH = 160
_OF_UNKNOWN_COLUMNS = (ErrorCode.NO_HEADER, ErrorCode.NO_TYPE_COLUMN, ErrorCode.NO_MAPPED_COLUMN)


class LogSummary(NamedTuple):
    """A log summary gives the size of one listed log, and its period in the model's time zone."""

    events: int
    cases: int
    """This is 0 unless it is a log of cases."""
    period: tuple[datetime, datetime] | None

    @property
    def counts(self) -> str:
        return counted(self.events, "event") + (f", {counted(self.cases, 'case')}" if self.cases else "")

    @property
    def dates(self) -> str:
        return " to ".join(dict.fromkeys(str(time.date()) for time in self.period or ())) or "No times"


@dataclass
class _Content:
    """This class holds the names that occur in some files. Without cases, event types stand in for activities."""

    cases: set[str] = field(default_factory=set)
    activities: set[str] = field(default_factory=set)
    columns: set[str] = field(default_factory=set)


class Addition(NamedTuple):
    """An addition says what some logs bring to those that a project has, once all are read as one."""

    events: int
    repeated: int
    """This counts the rows that repeat others, beyond those that did so before."""
    new_cases: int
    continued_cases: int
    new_activities: list[str]
    new_columns: list[str]
    far_events: int
    first_problem: str
    """This sentence names the first event that cannot be read. It is empty if all can."""

    def sentences(self) -> Iterator[str]:
        new_events = counted(max(self.events - self.repeated, 0), "new event")
        if has_cases := bool(self.new_cases or self.continued_cases):
            known = f", and {counted(self.continued_cases, 'case')} already known" if self.continued_cases else ""
            yield f"{new_events}, {counted(self.new_cases, 'new case')}{known}."
        else:
            yield f"{new_events}."
        if self.repeated:
            verbs = "repeats another, and counts" if self.repeated == 1 else "repeat others, and count"
            yield f"{counted(self.repeated, 'row')} {verbs} once."
        named = ("activities", "columns") if has_cases else ("event types", "fields")
        for what, names in zip(named, (self.new_activities, self.new_columns), strict=True):
            if names:
                yield f"New {what}: {shortened(', '.join(names), _MAX_NAMES_LENGTH)}."
        if self.far_events:
            verbs = "lies over ten years from the others, and fails"
            verbs = verbs if self.far_events == 1 else "lie over ten years from the others, and fail"
            yield f"{counted(self.far_events, 'row')} {verbs}."
        if self.first_problem:
            yield self.first_problem


class LogInspector:
    """A log inspector reads logs as a project would. Its methods take as long as that, and raise `InputError`."""

    def __init__(self, snapshot: ProjectSnapshot, options: ReadOptions) -> None:
        project = snapshot.project
        assert project
        self._project, self._options = project, for_model(options, project.model)
        has_time_paths = any(event.get(fields.CREATION_TIME_PATH) for event in project.analysis.inbound_events)
        if has_time_paths and snapshot.can_run:  # Only a compiled model finds the times in an event's fields.
            self._expected = expectations_of(Engine(project, EngineOptions(loads_agents=False)))
        else:
            self._expected = Expectations(project.catalog)

    def summary(self, path: Path) -> LogSummary:
        logs = self._planned([path], replace(self._options, repeats=ALL))
        surveys = zip(logs.plan.surveys, logs.plan.parts, strict=True)
        periods = [period for survey, (part,) in surveys if (period := survey.period(part.far_years))]
        cases = len({case for log in logs.logs for case in _cases(log)})
        if not periods:
            return LogSummary(logs.surveyed_events, cases, None)
        bounds = min(period.first for period in periods), max(period.last for period in periods)
        first, last = (_EPOCH + timedelta(microseconds=bound) for bound in bounds)
        return LogSummary(logs.surveyed_events, cases, localized((first, last), self._project.model.zone))

    def values(self, paths: Sequence[Path]) -> LogValues:
        """Count the types of event and the texts in these logs, read as one."""
        logs = self._planned(paths, self._options)
        with tempfile.TemporaryFile() as scratch:
            return count_values(logs.planned(scratch), activity_fields(self._project.model.path))

    def misfit(self, paths: Sequence[Path]) -> str:
        """Return why these logs seem to belong to another project, judging by their first rows, or "" if they fit."""
        accepted, options = sendable_events(self._project.analysis), replace(self._options, row_limit=_ROWS_TRIED)
        for file in named_files(log_files(path)[0] for path in paths):
            try:
                log = Log(file, options, self._project.catalog)
                for _ in log.load(FrameStore()):
                    checkpoint()
            except InputError as error:
                if error.code in _OF_UNKNOWN_COLUMNS:
                    return f"{file.name}: {error.message}"
                raise
            with closing(log.events(is_quiet=True)) as events:
                first = list(islice(events, _ROWS_TRIED))
            if first and not any(event.type in accepted or event.xml is not None for event in first):
                return f"The model takes none of the types of event in {file.name}."
            known = log.options.activities
            if log.table and log.table.activities and known and log.table.activities.keys().isdisjoint(known):
                return f"The project knows none of the activities in {file.name}."
        return ""

    def addition(self, earlier: Sequence[Path], added: Sequence[Path]) -> Addition:
        logs, start = self._planned([*earlier, *added], self._options), sum(len(log_files(path)) for path in earlier)
        events = sum(survey.events for survey in logs.plan.surveys[start:])
        if not events:
            is_one = len(logs.logs) == start + 1
            place = logs.logs[start].file.name if is_one else None
            raise InputError(f"{'This file holds' if is_one else 'These files hold'} no events.", place)
        repeated = _repeated(logs)
        if any(part.repeated for (part,) in logs.plan.parts[:start]):
            repeated -= _repeated(self._planned(earlier, self._options))
        old, new = _content(logs.logs[:start]), _content(logs.logs[start:])
        failed = next((event for log in logs.logs[start:] for event in _events(log) if event.problem), None)
        problem = (failed.problem or "").removesuffix(".") if failed else ""
        return Addition(
            events,
            repeated,
            len(new.cases - old.cases),
            len(new.cases & old.cases),
            sorted(new.activities - old.activities) if earlier else [],
            sorted(new.columns - old.columns) if earlier else [],
            logs.plan.far_events,
            f"Not every event can be read. {failed.source}: {problem}." if failed else "",
        )

    def _planned(self, paths: Sequence[Path], options: ReadOptions) -> LogSet:
        logs = LogSet(named_files(paths), replace(options, row_limit=limits.SIMULATION_MOMENTS + 1), self._expected)
        for _ in planning_within_limit(logs):
            checkpoint()
        return logs


def _repeated(logs: LogSet) -> int:
    return sum(notice.count for notice in logs.plan.notices if notice.outcome is Outcome.REPEATED)


def _events(log: Log) -> Iterator[Event]:
    for event in log.events(is_quiet=True):
        checkpoint()
        yield event


def _cases(log: Log) -> Iterator[str]:
    from bamstudio.events.readers.tables.case_rows import CASE  # Polars is slow to import.

    for frame in log.table.frames() if log.table else ():
        yield from frame[CASE].drop_nulls().unique()


def _content(logs: Iterable[Log]) -> _Content:
    content = _Content()
    for log in logs:
        content.cases.update(_cases(log))
        content.columns.update(filter(None, log.table.table.names if log.table else ()))
        if log.table and log.options.activity_column:
            content.activities.update(log.table.activities)
            continue
        for event in _events(log):
            content.activities.update([event.type] if event.type else ())
            content.columns.update(() if log.table else event.data)
    return content
