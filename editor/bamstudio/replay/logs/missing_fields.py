"""This module finds the fields that a model reads, and that no event of a type has."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter

from bamstudio.events.event import Event
from bamstudio.events.fields import EventField
from bamstudio.events.notices import Notice

FieldsByType = Mapping[str | None, Sequence[EventField]]
"""This gives the fields that a model reads from each type of event. Under None are those of untyped XML."""
_type = attrgetter("type")


class MissingFields:
    """This class watches the events of a stream, and stops looking for a field as soon as one event has it."""

    def __init__(self, wanted: FieldsByType) -> None:
        self._unseen = {name: list(fields) for name, fields in wanted.items() if fields}
        self._counts: Counter[str | None] = Counter()

    def see(self, events: Sequence[Event]) -> None:
        if self._unseen.keys().isdisjoint(map(_type, events)):
            return
        for event in events:
            if (unseen := self._unseen.get(event.type)) and event.problem is None:
                self._counts[event.type] += 1
                self._keep(event.type, [field for field in unseen if not field.is_in(event)])

    def absorb(self, other: "MissingFields") -> None:
        """Add what was seen in another part of the same file."""
        self._counts += other._counts
        for name, fields in list(self._unseen.items()):
            self._keep(name, [field for field in fields if field in other._unseen.get(name, ())])

    def notices(self, file: str) -> Iterator[Notice]:
        for name, fields in self._unseen.items():
            if count := self._counts[name]:
                events = f"event of the type {name}" if name else "XML event"
                labels = ", ".join(dict.fromkeys(field.label for field in fields))
                hint = "" if name else " Check the names and their namespaces."
                yield Notice(f"no {events} has {labels}, which the model reads.{hint}", (file,), count)

    def _keep(self, name: str | None, fields: list[EventField]) -> None:
        if fields:
            self._unseen[name] = fields
        else:
            del self._unseen[name]
