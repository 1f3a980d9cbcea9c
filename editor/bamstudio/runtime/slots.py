"""This module hands out the slots of an instance's values."""

from typing import Any

from bamstudio.expressions.calendars import Calendar
from bamstudio.expressions.temporal import ZERO
from bamstudio.expressions.types import Type
from bamstudio.runtime.stopwatches import Stopwatch, WorkingStopwatch


class Slots:
    """This class lays out a context's values. Auxiliary ones are not shown, but a store keeps them by name."""

    def __init__(self) -> None:
        self.initial: list[Any] = []
        self.auxiliary: dict[str, tuple[int, Type | None]] = {}
        self.auxiliary_stopwatches: dict[str, Stopwatch] = {}

    def add(self, *initial: Any) -> int:
        """Add one slot for each initial value, and return the first."""
        self.initial += initial
        return len(self.initial) - len(initial)

    def add_auxiliary(self, name: str, type_: Type | None, initial: Any = None) -> int:
        self.auxiliary[name] = self.add(initial), type_
        return self.auxiliary[name][0]

    def add_auxiliary_stopwatch(self, name: str, calendar: Calendar | None) -> Stopwatch:
        stopwatch = Stopwatch(self.add(ZERO, None))
        self.auxiliary_stopwatches[name] = WorkingStopwatch(stopwatch, calendar) if calendar else stopwatch
        return self.auxiliary_stopwatches[name]
