"""This module guesses which field of each event type says what instance an event is about."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from bamstudio.editing.flow.naming import ends_like_an_id
from bamstudio.events.definitions import EventDefinition, loose_name
from bamstudio.events.display import flat_fields
from bamstudio.events.event import Event
from bamstudio.events.inference import path_name
from bamstudio.expressions.types import Type

_MIN_FOR_STATISTICS = 20


class KeyCandidate(NamedTuple):
    """A key candidate is a field that could hold a key, with its value in each sample of its event type."""

    label: str
    type: Type
    values: list[str]

    @property
    def name(self) -> str:
        return loose_name(self.label.replace("/", ""))


Candidates = Mapping[str, list[KeyCandidate]]
"""This maps the name of each event type to its fields that could hold a key."""


def values_by_label(event: Event) -> dict[str, str]:
    leaves = flat_fields(event.data)
    return {"/".join(map(path_name, path.split("/"))): str(value) for path, value in leaves if value not in (None, "")}


def key_candidates(definitions: Sequence[EventDefinition], samples: Sequence[Event]) -> Candidates:
    found = {}
    for definition in definitions:
        records = [values_by_label(sample) for sample in samples if sample.type == definition.name]
        leaves = (("/".join(path), field) for path, field in definition.leaves() if not field.repeats)
        found[definition.name] = [
            KeyCandidate(label, field.type, [record[label] for record in records if label in record])
            for label, field in leaves
            if field.type in (Type.STRING, Type.INTEGER)
        ]
    return found


def likeliest_key(candidates: Candidates, apart_from: Collection[str] = ()) -> KeyCandidate | None:
    """Return the field that most event types share. Among equals, its name and its values decide."""
    fields = [field for own in candidates.values() for field in own if field.name not in apart_from]

    def evidence(field: KeyCandidate) -> tuple[bool, int, bool, bool, int, bool]:
        alike = list(
            filter(None, (matching_field(own, {field.name}, set(field.values)) for own in candidates.values()))
        )
        counts = Counter(value for other in alike for value in other.values)
        is_many = counts.total() >= _MIN_FOR_STATISTICS
        recurs = max(counts.values(), default=0) > 1
        is_constant_or_serial = is_many and (len(counts) == 1 or not recurs)
        distinct = len(counts) if is_many else 0
        return (
            not is_constant_or_serial,
            len(alike),
            recurs,
            ends_like_an_id(field.label),
            distinct,
            field.type is Type.STRING,
        )

    return max(fields, key=evidence, default=None)


def matching_field(fields: Sequence[KeyCandidate], names: Collection[str], values: set[str]) -> KeyCandidate | None:
    """Return the field that has one of a key's names, also with "id" after it, or else one of the key's values."""
    exact = [field for field in fields if field.name in names]
    stems = {name.removesuffix("id") for name in names} - {""}
    alike = [field for field in fields if field.name.removesuffix("id") in stems]
    # Small numbers are equal by chance.
    telling = {value for value in values if not value.isdigit() or len(value) > 2}
    return next(iter(exact + alike + [field for field in fields if not telling.isdisjoint(field.values)]), None)


def first_type(samples: Sequence[Event], labels: Mapping[str, str]) -> str | None:
    """Return the event type with which most instances begin. `labels` gives each type's key field."""
    ordered = list(samples)
    if all(sample.time for sample in samples):
        ordered.sort(key=lambda sample: sample.time.timestamp() if sample.time else 0)
    firsts: dict[str | None, str] = {}
    for sample in ordered:
        if sample.type and sample.type in labels:
            firsts.setdefault(values_by_label(sample).get(labels[sample.type]), sample.type)
    return next((name for name, _ in Counter(firsts.values()).most_common(1)), next(iter(labels), None))
