"""This module implements the API that `import bamstudio` provides. Once released, none of it may change or go."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from os import PathLike
from pathlib import Path
from typing import Any

from bamstudio.errors import ErrorCode, InputError
from bamstudio.events.conversion import event_time
from bamstudio.events.event import Event
from bamstudio.expressions import evaluation
from bamstudio.expressions.errors import EvaluationError, ExpressionError
from bamstudio.expressions.types import to_python
from bamstudio.project.loading import load_project
from bamstudio.replay.results.state_document import state_document
from bamstudio.runtime.agents.interface import Agent
from bamstudio.runtime.engine import Engine, EngineOptions
from bamstudio.validation.other_files import problems_in_other_files
from bamstudio.validation.validator import require_valid, validate_file

__all__ = ["Agent", "ExpressionError", "InputError", "Monitor", "Problem", "evaluate", "load", "validate"]


@dataclass(frozen=True, kw_only=True)
class Problem:
    """A problem is one finding of `validate`, with the fields that `bamstudio validate --format json` prints."""

    code: str
    severity: str
    message: str
    file: str
    line: int
    column: int
    element: str | None


class Monitor:
    """A monitor is a running model, as `load` returns it. Use it from one thread at a time."""

    def __init__(self, _engine: Engine, /) -> None:
        self._engine = _engine
        self._zone = _engine.project.model.event_zone
        self._sent = 0

    def send(self, type: str, data: Mapping[str, Any] | None = None, time: datetime | str | None = None) -> None:
        """Deliver an event at its time, or at the clock. An event that fails is listed in `state()`, not raised."""
        self._sent += 1
        self._engine.send(Event(type, _time(time, self._zone), _plain(data or {}), "send", self._sent, zone=self._zone))

    def advance(self, to: datetime | timedelta | str) -> None:
        """Move the clock up to a time, or on by a duration, and run the timers that fall due."""
        if isinstance(to, timedelta):
            self._engine.advance_by(to)
        elif time := _time(to, self._zone):
            self._engine.advance(time)

    def end(self, context: str, *key: object) -> None:
        """End the active instance with that key, and its descendants."""
        self._engine.end(context, key)

    def state(self) -> dict[str, Any]:
        """Return a copy of the state, shaped as `bamstudio run --format json` prints it, with Python values."""
        document: dict[str, Any] = _plain(state_document(self._engine, self._engine.outbound, self._engine.failures))
        return document


def load(
    model: str | PathLike[str],
    *,
    reorder_delay: timedelta | None = None,
    parameters: Mapping[str, object] | None = None,
    trust_code: bool = False,
) -> Monitor:
    """Start a model, or the one in a folder. Raise `InputError` if it cannot be read or has errors."""
    if reorder_delay is not None and reorder_delay < timedelta(0):
        raise InputError("The reorder delay cannot be negative.")
    project = require_valid(load_project(Path(model), parameters, trust_code))
    try:
        return Monitor(Engine(project, EngineOptions(reorder_delay)))
    except InputError as error:
        error.advised({ErrorCode.UNTRUSTED_CODE: "If you trust it, pass trust_code=True."})
        raise


def validate(model: str | PathLike[str]) -> list[Problem]:
    """Return the problems of a model. Raise `InputError` if there is no such file."""
    return [Problem(**problem.as_record()) for problem in validate_file(Path(model), problems_in_other_files)]


def evaluate(expression: str) -> Any:
    """Return the value of an expression that reads no model. Raise `ExpressionError` if it has a mistake or fails."""
    return to_python(evaluation.evaluate(expression, datetime.now(UTC)))


def _time(given: datetime | str | None, zone: tzinfo | None) -> datetime | None:
    try:
        return event_time(given, zone)
    except EvaluationError as error:
        raise InputError(f"{error}.") from error


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple | Iterator):
        return [_plain(item) for item in value]
    return to_python(value)
