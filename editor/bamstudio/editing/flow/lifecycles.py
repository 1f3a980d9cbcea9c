"""This module tells apart the rows of a log that start an activity and those that complete it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bamstudio.editing.flow.keys import values_by_label
from bamstudio.editing.flow.naming import words_of
from bamstudio.editing.rules.conditions import EMPTY, IS, OR, Comparison
from bamstudio.events.definitions import EventDefinition
from bamstudio.events.event import Event
from bamstudio.events.fields import EXTENDED_DATA

_FIELD, _COMPLETE = "lifecycle_transition", "complete"


class Stage(NamedTuple):
    """A stage is those events of a type that one inbound event takes."""

    type: str
    name: str
    transitions: tuple[str, ...] = ()
    """These are the spellings of its lifecycle transition. With none, it has all events of the type."""

    def filter_for(self, inbound_id: str) -> str:
        path = f"{inbound_id}/{EXTENDED_DATA}/{_FIELD}"
        tests = (Comparison(path, IS, written) if written else Comparison(path, EMPTY) for written in self.transitions)
        return f" {OR} ".join(map(str, tests))


def stages(definitions: Sequence[EventDefinition], samples: Sequence[Event]) -> Iterator[Stage]:
    """Yield one stage for each type, or one for each of its transitions if the samples have several.

    An activity happens when it is complete, so that stage has the plain name.
    """
    spellings: dict[str | None, dict[str, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
    for sample in samples:
        transition = values_by_label(sample).get(_FIELD, "")
        spellings[sample.type][transition.lower() or _COMPLETE][transition] = None
    has_lifecycle = len({transition for own in spellings.values() for transition in own}) > 1
    for definition in definitions:
        name, own = words_of(definition.name), spellings[definition.name]
        if not (has_lifecycle and any(any(written) for written in own.values())):
            yield Stage(definition.name, name)
            continue
        for transition, written in own.items():
            suffix = "" if transition == _COMPLETE else f" {words_of(transition)}"
            yield Stage(definition.name, name + suffix, tuple(written))
