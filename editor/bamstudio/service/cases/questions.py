"""This module defines what pages ask about a service's cases, and what they get back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from math import ceil
from typing import Any, Generic, NamedTuple, TypeVar

from bamstudio.dashboard.figures import Figure
from bamstudio.explore.filters import CaseFilter
from bamstudio.explore.queries import Query
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.sentences.durations import exact_duration

Value = TypeVar("Value")
_MOST_DRAWN = 3
_COUNTING = "The cases are still being counted."


class Question(NamedTuple):
    """A question asks for the figures of some gadgets, or for the answer to a query, under a filter."""

    case_filter: CaseFilter
    wanted: tuple[Gadget, ...] | Query[Any]


class Progress(NamedTuple):
    """This says how far the writer has got, for the mirror of its store."""

    mark: int
    """An instance that is saved later has a higher mark."""
    clock: datetime | None
    """The clock may have moved on since the last commit, if nothing was due."""
    kpi_samples: list[Any]


class Board(NamedTuple):
    """A board has a sentence on the events behind its figures, and a figure for each gadget."""

    subtitle: str
    figures: list[Figure]


@dataclass(frozen=True)
class Answer(Generic[Value]):
    """An answer is what was found for a question. Many requests may share it, so its value must not be changed."""

    value: Value | None = None
    """This is None while the first answer is being worked out. Its times are in the model's zone."""
    count: int = 0
    total: int = 0
    """The filter leaves `count` of these cases."""
    clock: datetime | None = None
    limits: tuple[str, ...] = ()
    """These sentences say what the answer cannot cover."""
    is_counting: bool = True
    """This is True while the value, or a figure in it, is missing. Ask again in a second."""
    age: float = 0
    """If the service has moved on since the cases were read, this is the number of seconds since then."""
    _drawn: dict[str, str] = field(default_factory=dict, compare=False, repr=False)

    def drawn(self, address: str, draw: Callable[[], str]) -> str:
        """Return the value as it is drawn for an address. Requests share that too, since drawing is slow."""
        if (text := self._drawn.get(address)) is None:
            if len(self._drawn) >= _MOST_DRAWN:
                self._drawn.clear()
            text = self._drawn[address] = draw()
        return text

    @property
    def notes(self) -> list[str]:
        """Return the sentences that a page must show with this answer."""
        age = exact_duration(timedelta(seconds=ceil(self.age)))
        return [*[_COUNTING] * self.is_counting, *[f"These figures are from {age} ago."] * bool(self.age), *self.limits]
