"""A user's inputs, and the run that they lead to on the present state of the model."""

import time
from collections import deque
from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path

from bamstudio.errors import InputError
from bamstudio.events.catalog import Catalog
from bamstudio.model.monitor import Model
from bamstudio.project.loading import Project
from bamstudio.runtime.agenda import END_OF_TIME
from bamstudio.simulation.live.inputs import End, Feed, Input, MoveBy, MoveTo, MoveToNext, Send
from bamstudio.simulation.live.run import Run
from bamstudio.simulation.live.snapshot import Snapshot, View


class Simulation:
    def __init__(self, start: datetime) -> None:
        self._start = start
        self._project: Project | None = None
        self._run: Run | None = None
        self._taken: list[Send | Feed | MoveTo | End] = []
        self._waiting: deque[Input] = deque()
        self._work: Iterator[None] | None = None
        self._complaint = ""

    def load(self, path: Path, texts: Mapping[Path, str]) -> None:
        """Take a model that has no errors through all the inputs so far. `texts` has it and its definitions."""
        definitions = [file for file in texts if file != path]
        self._project = Project(Model(texts[path], path), Catalog(definitions, texts.__getitem__))
        inputs = [*self._taken, *self._waiting]
        self.reset()
        self._waiting += inputs

    def reset(self) -> None:
        self._run = Run(self._project, self._start) if self._project else None
        self._taken, self._work = [], None
        self._waiting.clear()

    def add(self, given: Input) -> None:
        self._waiting.append(given)

    def stop(self) -> None:
        """Cut short the last input, if it is a move of the clock."""
        if self._waiting:
            if isinstance(self._waiting[-1], MoveTo | MoveBy):
                self._waiting.pop()
        elif self._run and self._work and isinstance(move := self._taken[-1], MoveTo):
            move.time = self._run.clock

    def work(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while self._run and (self._work or self._waiting) and time.monotonic() < deadline:
            try:
                self._work = self._work or self._begin(self._run, self._waiting.popleft())
                next(self._work)
            except StopIteration:
                self._work = None
            except InputError as error:
                self._work, self._complaint = None, str(error)
                self._taken.pop()

    def snapshot(self, view: View) -> Snapshot:
        complaint, self._complaint = self._complaint, ""
        return self._run.snapshot(view, bool(self._work or self._waiting), complaint) if self._run else Snapshot()

    def _begin(self, run: Run, given: Input) -> Iterator[None]:
        if isinstance(given, MoveBy):
            given = MoveTo(run.clock + min(given.length, END_OF_TIME - run.clock), given.stops_with_feed)
        elif isinstance(given, MoveToNext):
            given = MoveTo(run.next_moment or run.clock)
        if isinstance(given, MoveTo) and self._taken and isinstance(earlier := self._taken[-1], MoveTo):
            # Playing moves the clock many times a second, and one move can stand for them all.
            given.time = max(given.time, earlier.time)
            self._taken.pop()
        self._taken.append(given)
        return run.take(given)
