"""This module defines the facts that a search notes about a sequence of moves."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import IntEnum, StrEnum, auto
from typing import Any, NamedTuple

from bamstudio.expressions.errors import EVALUATION_ERRORS
from bamstudio.model.elements import Element
from bamstudio.scenarios.search.limits import Gauge, Limit
from bamstudio.scenarios.search.moves import Moves


class FactKind(IntEnum):
    """These are the kinds of fact. The comment on each says what a fact's `detail` is."""

    HAPPENS = auto()
    """An event is delivered or emitted, a trigger fires, a rule is violated or an agent runs. There is no detail."""
    OUTCOME = auto()
    """The detail is the text of a coverage item."""
    NEAR_LIMIT = auto()
    """The detail is a `Limit` and a side of it."""
    RUNS_OUT = auto()
    """A timed rule is violated. The detail is which of its limits was in force."""
    FAILS = auto()
    """The detail is a `Fault`."""
    VARIANT = auto()
    """Something runs in a way that can show a mistake. The detail is a `Variant`, or a gauge and its result."""


class Variant(StrEnum):
    """A variant is a way in which an element can run. Its text follows the element's name in the name of a test."""

    STAYS_TRUE = "fires only once while its condition stays true"
    AGAIN = "happens a second time"
    AMONG_SEVERAL = "reaches only its own instance"
    AMONG_OLDER = "reaches only its own instance, though another is older"
    KEEPS = "keeps its value"
    REPLACES = "gets a new value"
    COUNTS_ON = "changes again"
    SETS = "gets its value"


class Fact(NamedTuple):
    """A fact is something that a sequence of moves brings about in one element."""

    kind: FactKind
    element: Element
    detail: Any = None


class Fault(NamedTuple):
    """A fault is the cause of a failure, with the alert that the failure undoes, if there is one."""

    cause: str
    undone: Element | None
    is_policy: bool


Wanted = dict[Fact, float]
"""This has facts, each with a distance from the ideal, which is usually 0.

Beside a limit, it counts the limit's units from 1. For a map, it counts the other values that equal one of its
operands, and so could be mistaken for it without a test noticing.
"""


@dataclass(eq=False)
class Trial:
    """A trial is a sequence of moves with what it brought about."""

    moves: Moves
    facts: Wanted = field(default_factory=dict)
    notes: dict[Fact, Any] = field(default_factory=dict)
    """This has the value and the expression's outcome for a fact about a limit, and the reason for a failure."""
    undone: int = 0
    """This counts the transactions that were rolled back, and the loops that were stopped."""
    dues: list[timedelta] = field(default_factory=list)
    """These are the times from the end of the moves to the next few timers."""
    held: list[Any] = field(default_factory=list)
    """These are the values that the newest instances have at the end."""
    work: float = 0

    @property
    def cost(self) -> tuple[bool, int, float]:
        return bool(self.undone), len(self.moves), self.work

    def has(self, wanted: Wanted) -> bool:
        return all(fact in self.facts and self.facts[fact] <= distance for fact, distance in wanted.items())

    def add(self, fact: Fact, distance: float = 0) -> None:
        self.facts[fact] = min(distance, self.facts.get(fact, distance))

    def read(
        self, element: Element, gauges: Iterable[Gauge], operands: tuple[Any, ...], now: datetime, outcome: Any = None
    ) -> None:
        """Note the result of each test that decided the outcome of an expression."""
        for gauge in gauges:
            with suppress(*EVALUATION_ERRORS):
                result = gauge.read(operands, now)
                if result is not None and gauge.limit is None:
                    self.add(Fact(FactKind.VARIANT, element, (gauge, result)))
                elif result is not None and gauge.limit and None not in result:
                    self.measure(gauge.limit, result[0], result[1], outcome)

    def measure(self, limit: Limit, value: Any, bound: Any, outcome: Any = None) -> None:
        """Note a comparison of a value with a limit's bound, if it is the nearest so far on its side."""
        gap = limit.distance(value, bound)
        fact = Fact(FactKind.NEAR_LIMIT, limit.element, (limit, (gap > 0) - (gap < 0)))
        distance = max(abs(gap), 1) if gap else 0
        if fact not in self.facts or distance < self.facts[fact]:
            self.facts[fact], self.notes[fact] = distance, (value, outcome)
