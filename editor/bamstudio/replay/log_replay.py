"""This module replays event files on a model, in one process."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain, islice
from typing import IO

from bamstudio.dashboard.account import Account, account_of
from bamstudio.dashboard.figure_builder import FigureBuilder
from bamstudio.errors import ErrorCode, InputError
from bamstudio.events.event import Event
from bamstudio.events.fields import xml_root
from bamstudio.events.notices import Notices
from bamstudio.events.readers.event_file import EventFile
from bamstudio.events.readers.options import ReadOptions
from bamstudio.project.loading import Project
from bamstudio.replay.clock_driver import ClockDriver
from bamstudio.replay.logs.expectations import expectations_of
from bamstudio.replay.logs.log_set import LogSet, PlanNeededError
from bamstudio.replay.results.spool import Spool
from bamstudio.runtime.aggregation.pivots import Cells
from bamstudio.runtime.engine import Engine, EngineOptions
from bamstudio.runtime.outcomes import Failure

_BATCH = 500
_LOOKAHEAD_FOR_A_TIME = 10_000


@dataclass(frozen=True)
class ReplayOptions:
    """These options say how a replay reads and orders its events, and when its clock starts and stops."""

    reading: ReadOptions = field(default_factory=ReadOptions)
    engine: EngineOptions = field(default_factory=EngineOptions)
    keeps_arrival_order: bool = False
    start: datetime | None = None
    until: datetime | None = None
    keeps_history: bool = False
    """This says whether to sample the KPIs along the way, for a report."""


@dataclass(frozen=True)
class ReplayResult:
    """A replay's result holds the engine in its final state, with all outbound events and failures."""

    engine: Engine
    outbound: Spool[Event]
    failures: Spool[Failure]
    figure_builder: FigureBuilder
    notices: Notices
    """These are the notices from the reading of the logs."""
    cells: Cells | None = None
    """These are the cells of the cube that was asked for, if the engine does not have the instances."""
    counts: Counter[str] | None = None
    """This gives the full length of each list of results, when some of their items may not be here."""

    @property
    def account(self) -> Account:
        return account_of(self.engine, self.notices)


class Replay:
    """A replay feeds the events of some files to a new engine, in order of time or of arrival."""

    def __init__(self, project: Project, files: list[EventFile], options: ReplayOptions, scratch: IO[bytes]) -> None:
        """Prepare a replay. `scratch` is an empty temporary file, which must stay open while the result is read."""
        self._project = project
        self._files = files
        self._options = options
        self._scratch = scratch

    def run(self, on_progress: Callable[[int], None] = lambda _bytes_read: None) -> ReplayResult:
        """Replay all the files, and report the number of bytes read so far to `on_progress`."""
        # Most streams are in order and have no repeats, so one pass is enough. The others usually show it early.
        with suppress(PlanNeededError):
            return self._run(on_progress, may_skip_plan=True)
        return self._run(on_progress, may_skip_plan=False)

    def _run(self, on_progress: Callable[[int], None], may_skip_plan: bool) -> ReplayResult:
        options = self._options
        engine = Engine(self._project, options.engine)
        logs = LogSet(self._files, options.reading, expectations_of(engine), by_time=not options.keeps_arrival_order)
        result = ReplayResult(engine, Spool(self._scratch), Spool(self._scratch), FigureBuilder(engine), logs.notices)
        driver = ClockDriver(engine, result.figure_builder.history if options.keeps_history else None)
        events = logs.unplanned() if may_skip_plan and logs.is_one_stream else logs.planned(self._scratch)
        events, done = self._with_clock_started(engine, events), 0
        size, count = sum(file.size for file in self._files), logs.surveyed_events
        while batch := list(islice(events, _BATCH)):
            driver.replay(batch)
            _collect(result)
            done += len(batch)
            on_progress(size * done // count if count else self._files[0].position)
        if options.until:
            driver.advance(options.until)
        engine.finish()
        _collect(result)
        return result

    def _with_clock_started(self, engine: Engine, events: Iterator[Event]) -> Iterator[Event]:
        if self._options.start:
            engine.advance(self._options.start)
            return events
        leading = []
        for event in islice(events, _LOOKAHEAD_FOR_A_TIME):
            leading.append(event)
            if event.time:
                engine.advance(event.time)
                break
        else:
            if timeless := next((event for event in leading if event.problem is None), None):
                raise no_time_error(timeless)
        return chain(leading, events)


def no_time_error(event: Event) -> InputError:
    """Return the error for a log whose events have no time, given one of those events."""
    root = f" Their root element is {xml_root(event.xml).tag!s}; check its namespace." if event.xml else ""
    return InputError(f"These events have no time.{root}", event.file, code=ErrorCode.NO_EVENT_TIME)


def _collect(result: ReplayResult) -> None:
    engine = result.engine
    result.outbound.extend(engine.outbound)
    result.failures.extend(engine.failures)
    engine.outbound.clear()
    engine.failures.clear()
