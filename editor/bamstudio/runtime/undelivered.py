"""This module remembers which events reached no instance, and which inbound events were never delivered."""

from typing import NamedTuple

from bamstudio.errors import ErrorCode
from bamstudio.events.event import Event
from bamstudio.events.fields import xml_root
from bamstudio.events.notices import MAX_EXAMPLES
from bamstudio.runtime.outcomes import Fate

_MAX_GROUPS = 200


class EventGroup(NamedTuple):
    """An event group stands for the events of one kind that met one fate."""

    fate: Fate
    type: str | None
    """This is None for events with no type, and for all the types that came after too many others."""
    root: str = ""
    """This is the qualified name of the root element of an XML event with no type."""
    cause: ErrorCode | None = None
    """This is the code of the reason why the events could not be read, if it has one."""


class Example(NamedTuple):
    """An example gives the place of an event and, if it failed, the reason."""

    file: str
    line: int
    reason: str


class Undelivered:
    """This class counts the events that were not delivered by group, and keeps the first places of each."""

    def __init__(self) -> None:
        self.groups: dict[EventGroup, tuple[int, list[Example]]] = {}
        self.reached: dict[str, bool] = {}
        """Generated code puts the path of each inbound event here when it delivers it."""

    def add(self, event: Event, fate: Fate, reason: str) -> None:
        is_known_by_root = event.type is None and event.xml is not None and fate is not Fate.FAILED
        group = EventGroup(
            fate, event.type, str(xml_root(event.xml).tag) if is_known_by_root else "", event.problem_code
        )
        self._add(group, 1, [Example(event.file, event.line, reason)])

    def absorb(self, other: "Undelivered") -> None:
        self.reached.update(other.reached)
        for group, (count, examples) in other.groups.items():
            self._add(group, count, examples)

    def become(self, other: "Undelivered") -> None:
        """Take on the content of another, without replacing the dictionary that generated code is bound to."""
        self.groups = dict(other.groups)
        self.reached.clear()
        self.reached.update(other.reached)

    def _add(self, group: EventGroup, count: int, examples: list[Example]) -> None:
        if group not in self.groups and len(self.groups) >= _MAX_GROUPS:
            group = EventGroup(group.fate, None)
        earlier_count, earlier = self.groups.get(group) or (0, [])
        if len(earlier) < MAX_EXAMPLES or examples[0] < earlier[-1]:
            earlier = sorted({*earlier, *examples})[:MAX_EXAMPLES]
        self.groups[group] = earlier_count + count, earlier
