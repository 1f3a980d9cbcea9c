"""This module replays event files on a model, in one process."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain, islice
from typing import IO

from bamstudio.dashboard.figure_builder import FigureBuilder
from bamstudio.errors import ErrorCode, InputError
from bamstudio.events.event import Event
from bamstudio.events.fields import xml_root
from bamstudio.events.readers.event_file import EventFile
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.read import read_events
from bamstudio.project.loading import Project
from bamstudio.replay.clock_driver import ClockDriver
from bamstudio.replay.ordering import OutOfOrderError, merged_by_time, sorted_by_time
from bamstudio.replay.results.spool import Spool
from bamstudio.runtime.aggregation.pivots import Cells
from bamstudio.runtime.engine import Engine, EngineOptions
from bamstudio.runtime.outcomes import Failure

_BATCH = 500
_MAX_OPEN_FILES = 100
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
    cells: Cells | None = None
    """These are the cells of the cube that was asked for, if the engine does not have the instances."""
    counts: Counter[str] | None = None
    """This gives the full length of each list of results, when some of their items may not be here."""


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
        if self._options.keeps_arrival_order:
            return self._run(chain.from_iterable, on_progress)
        if len(self._files) <= _MAX_OPEN_FILES:
            # Most logs are in order, and one pass is enough for them. The others usually show it early.
            try:
                return self._run(merged_by_time, on_progress)
            except OutOfOrderError:
                pass
        return self._run(lambda files: sorted_by_time(files, self._scratch), on_progress)

    def _run(
        self, order: Callable[[list[Iterable[Event]]], Iterator[Event]], on_progress: Callable[[int], None]
    ) -> ReplayResult:
        options = self._options
        engine = Engine(self._project, options.engine)
        result = ReplayResult(engine, Spool(self._scratch), Spool(self._scratch), FigureBuilder(engine))
        driver = ClockDriver(engine, result.figure_builder.history if options.keeps_history else None)
        readers = [read_events(file, options.reading, self._project.catalog) for file in self._files]
        try:
            events = self._with_clock_started(engine, order([engine.timed(reader) for reader in readers]))
            while batch := list(islice(events, _BATCH)):
                driver.replay(batch)
                _collect(result)
                on_progress(sum(file.position for file in self._files))
        finally:
            for reader in readers:
                reader.close()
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
