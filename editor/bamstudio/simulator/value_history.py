"""This module remembers the values that instances have had, for charts and explanations."""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from bamstudio.events.event import Event
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.population import Journal, Milestone

Values = list[Any]


class Transaction(NamedTuple):
    """This is one transaction as an instance saw it. `event` is None for a timer, and for an end by hand."""

    moment: int
    event: Event | None
    before: Values
    after: Values


class ValueHistory:
    """A value history keeps each instance's values from before every transaction that touched it.

    It only keeps the copies that transactions make anyway.
    """

    def __init__(self) -> None:
        # By the instance's number, since a replay makes its instances anew. A moment can have several transactions.
        self._moments: dict[int, array[int]] = defaultdict(partial(array, "I"))
        self._before: dict[int, list[Values | None]] = defaultdict(list)
        self._events: dict[int, list[Event | None]] = defaultdict(list)
        self._places: dict[int, array[int]] = defaultdict(partial(array, "I"))
        """For each transaction, this has the places in the activity log at which it starts and ends."""
        self._failures: dict[int, list[tuple[int, Event | None, str]]] = defaultdict(list)
        self.latest = -1
        self.has_values = True

    def forget_values(self) -> None:
        """Free the earlier values. From now on, every instance seems always to have had its present ones."""
        self._before.clear()
        self.has_values = False

    def record(self, journal: Journal, moment: int, event: Event | None, places: tuple[int, int]) -> None:
        for instance, before in dict(reversed(journal)).items():  # An instance's first entry is the one that counts.
            self.latest = moment
            self._moments[instance.number].append(moment)
            self._before[instance.number].append(None if isinstance(before, Milestone) else before)
            self._events[instance.number].append(event)
            self._places[instance.number].extend(places)

    def record_failure(self, numbers: Iterable[int], moment: int, event: Event | None, reason: str) -> None:
        for number in numbers:
            self._failures[number].append((moment, event, reason))

    def cut(self, position: int) -> None:
        """Forget the moments from this position on."""
        self.latest = -1
        for number, moments in self._moments.items():
            kept = bisect_left(moments, position)
            del moments[kept:], self._before[number][kept:], self._events[number][kept:]
            del self._places[number][2 * kept :]
        for failures in self._failures.values():
            del failures[bisect_left(failures, position, key=itemgetter(0)) :]

    def failures_of(self, instance: Instance) -> Sequence[tuple[int, Event | None, str]]:
        """Return the moment, the event and the reason of each transaction that touched an instance and then failed."""
        return self._failures.get(instance.number, ())

    def places_of(self, instance: Instance, first: int) -> Iterator[tuple[int, int]]:
        """Yield where each of an instance's transactions, from the `first` on, starts and ends in the activity log."""
        places = iter(self._places[instance.number][2 * first :])
        return zip(places, places, strict=True)

    def moments_of(self, number: int) -> Sequence[int]:
        """Return the moment of each transaction that touched the instance with this number, oldest first."""
        return self._moments[number]

    def events_of(self, instance: Instance, moment: int) -> list[Event]:
        """Return the events that reached an instance at a moment: the one that arrived, and any that were fed back."""
        moments = self._moments[instance.number]
        events = self._events[instance.number][bisect_left(moments, moment) : bisect_left(moments, moment + 1)]
        return [event for event in events if event]

    def transactions(self, instance: Instance, position: int, first: int = 0) -> Iterator[Transaction]:
        """Yield the transactions that touched an instance, oldest first. Its values must be those at `position`.

        The `first` so many are left out.
        """
        moments = self._moments[instance.number]
        count = bisect_left(moments, position)
        states = [values or instance.context.initial for values in self._before[instance.number][first:count]]
        events = self._events[instance.number][first:count]
        return map(Transaction, moments[first:count], events, states, [*states[1:], instance.values])

    def before(self, instance: Instance, moment: int) -> Values | None:
        """Return an instance's values before a moment.

        These are its present values if the moment left it alone, and None if the moment created it.
        """
        moments = self._moments[instance.number]
        position = bisect_left(moments, moment)
        is_touched = self.has_values and moment in moments[position : position + 1]
        return self._before[instance.number][position] if is_touched else instance.values

    def changes(
        self, instance: Instance, position: int, max_count: int | None = None
    ) -> Iterator[tuple[int, Values | None]]:
        """Yield the moments before `position` that touched an instance, newest first, with its values before each.

        With `max_count`, about that many are chosen at even distances.
        """
        moments, before = self._moments[instance.number], self._before[instance.number]
        count = bisect_left(moments, position) if self.has_values else 0
        stride = 1 + count // max_count if max_count else 1
        chosen = (moment for moment, _ in groupby(moments[index] for index in reversed(range(0, count, stride))))
        return ((moment, before[bisect_left(moments, moment)]) for moment in chosen)

    def after(self, instance: Instance, moment: int, position: int) -> Values:
        """Return an instance's values after a moment. Its present values must be those at the later `position`."""
        moments = self._moments[instance.number]
        following = bisect_left(moments, moment + 1)
        is_later = self.has_values and following < len(moments) and moments[following] < position
        return (self._before[instance.number][following] if is_later else None) or instance.values
