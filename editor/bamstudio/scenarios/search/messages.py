"""This module makes up the events of a search, with values from the model's constants and the project's logs."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime, time, timedelta
from decimal import Decimal
from itertools import count
from random import Random
from typing import Any

from bamstudio.analysis.reads import FieldRead, RecentRead
from bamstudio.errors import InputError
from bamstudio.events.event import Event
from bamstudio.events.fields import EventField
from bamstudio.expressions.errors import EVALUATION_ERRORS
from bamstudio.expressions.temporal import ZERO
from bamstudio.expressions.terms import Application, Constant, Junction, Term
from bamstudio.expressions.types import NUMBERS, Type, type_of
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.project.loading import Project
from bamstudio.replay.sendable_events import sendable_events
from bamstudio.scenarios.expectations import require_names
from bamstudio.scenarios.search.moves import DAY, HOUR, MINUTE, SECOND, Message, Moves, Slot
from bamstudio.scenarios.search.value_groups import ValueGroup, ValueGroups, type_name_of

_ROUND_NUMBERS = (20, 70, 300, 40, 150, 60, 500, 30, 250, 90, 400)
_SAMPLED_VALUES = 8
_NO_NAME = ("key", "id", "number", "no", "nr", "name", "code", "reference")
CENT = Decimal("0.01")


class Domain:
    """A domain holds the values that one slot can take: those that are usual, and those on the edge."""

    def __init__(
        self, slot: Slot, group: ValueGroup, sampled: list[Any], position: int, start: datetime, gives_time: bool
    ) -> None:
        type_, self._bounds = slot.field.type, slot.field.bounds
        self.type, self.group = type_, group
        self.key = group.key if type_ in (Type.STRING, Type.INTEGER) else None
        constants = [value for value in group.constants if _family(type_of(value)) is _family(type_)]
        self.words = constants if type_ is Type.STRING else [True, False] * (type_ is Type.BOOLEAN)
        self.usual: list[Any]
        self.edges: list[Any] = [None]
        if self.key:
            self.usual, self.edges = [self.nth_key(1)] * 9 + [self.nth_key(2)] * 2 + constants, [self.nth_key(3)]
        elif type_ in NUMBERS:
            rounds = [_ROUND_NUMBERS[(3 * position + step) % len(_ROUND_NUMBERS)] for step in range(3)]
            scaled = [Decimal(value) * factor for value in constants if abs(value) > 1 for factor in (5, 2)]
            unit = 1 if type_ is Type.INTEGER else CENT
            self.usual = self._fitting([*sampled, *scaled, *rounds]) or [1]
            near = [value + step for value in constants for step in (0, unit, -unit)]
            self.edges += self._fitting([*near, *near, 0, 1, 2, 3, 5, -5, 5000])
        elif type_ is Type.STRING:
            words = slot.label.rpartition("/")[2].replace("_", " ")
            invented = [f"{words} {letter}" for letter in "AB"]
            self.usual = list(dict.fromkeys([*filter(None, constants), *sampled])) or invented
            self.edges += ["other", "other", *(f"a {text} b" if text else "" for text in constants[:2])]
        elif type_ is Type.BOOLEAN:
            self.usual = [True, False]
        elif type_ is Type.DURATION:
            self.usual = [*sampled, 20 * MINUTE, 3 * HOUR]
            self.edges += [ZERO, *(value + step for value in constants for step in (ZERO, SECOND, -SECOND))]
        elif type_ is Type.TIME:
            self.usual = [*constants, time(8, 30), time(14), time(22, 15)]
        elif gives_time:
            self.usual = self.edges = [ZERO]
        else:
            self.usual = [2 * DAY, 5 * DAY] if type_ is Type.DATE else [2 * HOUR, 30 * MINUTE, DAY]
            fixed = [value.replace(tzinfo=value.tzinfo or start.tzinfo) - start for value in constants]
            self.edges += [ZERO, -DAY, *fixed]

    def nth_key(self, number: int) -> Any:
        assert self.key
        words = [word for word in re.split(r"[\W_]+", self.key.id) if word.lower() not in _NO_NAME]
        return (
            number
            if self.type is Type.INTEGER
            else "-".join([*(words or [self.key.parent.id.lower() if self.key.parent else "key"]), str(number)])
        )

    def pick(self, random: Random, edge_share: float = 0.15) -> Any:
        return random.choice(self.edges if random.random() < (0.02 if self.key else edge_share) else self.usual)

    def fitted(self, number: Any) -> Any:
        """Return the nearest number that the slot can hold, or None if it is out of the slot's range."""
        if abs(number) >= 10**12:
            return None
        if self.type is Type.DECIMAL:
            fine = Decimal(number).quantize(CENT * CENT * CENT)
            return Decimal(f"{fine.normalize():f}")
        return round(number) if not self._bounds or round(number) in self._bounds else None

    def _fitting(self, numbers: list[Any]) -> list[Any]:
        return [number for number in map(self.fitted, numbers) if number is not None]


class Messages:
    """This class makes up messages for the inbound events of a model."""

    def __init__(self, project: Project, samples: Sequence[Event], start: datetime) -> None:
        analysis, groups, positions = project.analysis, ValueGroups(project.analysis), count()
        reads = [part for term in analysis.terms.values() for part in term.walk()]
        read = {
            (type_name_of(part.event), part.field.label)
            for part in reads
            if isinstance(part, FieldRead | RecentRead) and part.field
        }
        times = {
            (type_name_of(term.event), term.field.label)
            for (_, field), term in analysis.terms.items()
            if field is fields.CREATION_TIME_PATH and isinstance(term, FieldRead)
        }
        reads_all = bool(project.model.of_kind(kinds.PYTHON_AGENT))
        self.domains: dict[Slot, Domain] = {}
        self._slots: dict[str, list[Slot]] = {}
        for name, its_fields in sendable_events(analysis).items():
            if not _is_accepted(project, name, None):
                continue
            own = [sample for sample in samples if sample.type == name]
            self._slots[name] = []
            for field in its_fields:
                place, slot = (
                    (name, field.label),
                    Slot(field.label, EventField(field.steps, field.type, None, field.bounds)),
                )
                if (reads_all or place in read) and _is_accepted(project, name, slot):
                    self._slots[name].append(slot)
                    self.domains[slot] = Domain(
                        slot, groups.of(*place), _commonest(field, own), next(positions), start, place in times
                    )
        self.inbound = [event for event in analysis.inbound_events if type_name_of(event) in self._slots]
        self._filters = {event: analysis.term(event, fields.FILTER) for event in self.inbound}

    def made_for(self, event: Element, random: Random) -> Message:
        """Return a message that the inbound event's filter is likely to accept."""
        name, asked = type_name_of(event), dict(_asked_by(self._filters[event], random))
        return Message(
            name,
            tuple(
                (slot, asked[slot.label] if slot.label in asked else self.domains[slot].pick(random))
                for slot in self._slots[name]
            ),
        )

    def alphabet(self, random: Random) -> list[Message]:
        """Return a usual message for each inbound event, and one for each word that the model looks for in it."""
        messages: list[Message] = []
        for event in self.inbound:
            name, asked = type_name_of(event), dict(_asked_by(self._filters[event], random))
            slots = [(slot, self.domains[slot]) for slot in self._slots[name]]
            usual = Message(name, tuple((slot, asked.get(slot.label, domain.usual[0])) for slot, domain in slots))
            words = ((slot, word) for slot, domain in slots if slot.label not in asked for word in domain.words)
            messages += (usual, *(usual.with_value(slot, word) for slot, word in words))
        return list(dict.fromkeys(messages))

    def key_slots(self, message: Message) -> list[Slot]:
        return [slot for slot, _ in message.values if self.domains[slot].key]

    def unused_keys(self, slot: Slot, moves: Moves) -> Iterator[Any]:
        """Yield keys for a slot that none of the moves has."""
        domain = self.domains[slot]
        used = {
            value
            for move in moves
            if isinstance(move, Message)
            for other, value in move.values
            if self.domains[other].key is domain.key
        }
        return (key for key in map(domain.nth_key, count(1)) if key not in used)

    def with_other_keys(self, moves: Moves, taken: Moves, only: Element | None = None) -> Moves:
        """Return the moves with keys that the taken moves do not have, for all kinds of key or `only` one."""
        changed, new_keys = list(moves), dict[object, object]()
        for position, move in enumerate(moves):
            for slot, key in move.values if isinstance(move, Message) else ():
                if (
                    self.domains[slot].key
                    and only in (None, self.domains[slot].key)
                    and isinstance(message := changed[position], Message)
                ):
                    if (old := (self.domains[slot].key, key)) not in new_keys:
                        new_keys[old] = next(self.unused_keys(slot, (*taken, *changed[:position])))
                    changed[position] = message.with_value(slot, new_keys[old])
        return tuple(changed)


def _family(type_: Type) -> Type:
    return Type.DECIMAL if type_ is Type.INTEGER else type_


def _is_accepted(project: Project, type_name: str, slot: Slot | None) -> bool:
    """Tell whether a scenario can send this event type, and give it this field."""
    event = Event(None, None, {})
    if slot:
        slot.field.write(event, None)
    with suppress(InputError):
        require_names(project, type_name, event.data)
        return True
    return False


def _commonest(field: EventField, samples: list[Event]) -> list[Any]:
    """Return the commonest values of a field, and the lowest and the highest of a quantity."""
    counts: Counter[Any] = Counter()
    for sample in samples:
        with suppress(*EVALUATION_ERRORS):
            if (value := field.read(sample)) not in (None, ""):
                counts[value] += 1
    extremes = [min(counts), max(counts)] if counts and field.type in (*NUMBERS, Type.DURATION) else []
    return [*(value for value, _ in counts.most_common(_SAMPLED_VALUES)), *extremes]


def _asked_by(condition: Term | None, random: Random) -> Iterator[tuple[str, Any]]:
    """Yield labels and values of fields that satisfy the equalities of a filter, with one of its alternatives."""
    if isinstance(condition, Junction):
        for operand in condition.operands if condition.operator == "and" else [random.choice(condition.operands)]:
            yield from _asked_by(operand, random)
    elif isinstance(condition, Application) and condition.name in ("eq", "="):
        for read, other in (condition.arguments, condition.arguments[::-1]):
            is_plain = isinstance(other, Constant) and isinstance(other.value, str | int | timedelta)
            if is_plain and isinstance(read, FieldRead) and isinstance(other, Constant):
                yield read.field.label, other.value
