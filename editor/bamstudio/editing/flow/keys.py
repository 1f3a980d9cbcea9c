"""This module guesses which field of an event says what instance it is about, and which events create instances."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from bamstudio.editing.flow.naming import ends_like_an_id, thing_named_by, words_of
from bamstudio.events.definitions import EventDefinition, loose_name
from bamstudio.events.display import flat_fields
from bamstudio.events.event import Event
from bamstudio.events.inference import path_name
from bamstudio.expressions.types import Type

_MIN_FOR_STATISTICS = 20
_NO_THINGS = {
    *("event", "message", "msg", "row", "line", "record", "log", "span", "seq", "sequence", "step", "version"),
    *("status", "state", "type", "kind", "category", "level", "priority", "severity", "result", "error", "reason"),
    *("currency", "country", "region", "language", "unit", "source", "channel", "env", "environment", "tenant"),
    *("amount", "price", "total", "count", "quantity", "value", "activity", "transition", "note", "comment", "text"),
}
"""A field whose name ends in one of these words numbers events, sorts them into groups, or measures something."""
_BEGINNINGS = {"created", "opened", "placed", "started", "loaded", "registered", "submitted", "ready"}
_BEGINNINGS |= {"create", "open", "start", "begin", "new"}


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


class _Evidence(NamedTuple):
    """This says how well a field would serve as the key. Of its members, the earlier ones weigh more."""

    is_plausible: bool
    event_types: int
    is_recurring_id: bool
    names_an_id: bool
    recurs: bool
    is_text: bool
    value_counts: tuple[int, int]
    """These count the values that events of several types share, and then all distinct values."""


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


def likeliest_keys(candidates: Candidates, apart_from: Collection[str] = ()) -> list[KeyCandidate]:
    """Return the likeliest key field, followed by any others for which the samples speak nearly as well."""
    fields = {field.name: field for own in candidates.values() for field in own if field.name not in apart_from}
    evidence = {name: _evidence(field, candidates) for name, field in fields.items()}
    ranked = sorted(fields, key=evidence.__getitem__, reverse=True)

    def is_close(name: str) -> bool:
        own, best = evidence[name], evidence[ranked[0]]
        is_the_same_field = set(fields[name].values) & set(fields[ranked[0]].values) and name != ranked[0]
        return own[:2] == best[:2] and (own.names_an_id or own[:-1] == best[:-1]) and not is_the_same_field

    return [fields[name] for name in ranked if is_close(name)]


def _evidence(field: KeyCandidate, candidates: Candidates) -> _Evidence:
    values = set(field.values)
    alike = [other for own in candidates.values() if (other := matching_field(own, {field.name}, values))]
    counts = Counter(value for other in alike for value in other.values)
    recurs, thing = max(counts.values(), default=0) > 1, thing_named_by(field.label).lower()
    is_id, is_many = ends_like_an_id(field.label), counts.total() >= _MIN_FOR_STATISTICS
    joins_nothing = is_many and len(alike) > 1 and not recurs
    is_plausible = thing.rpartition(" ")[2] not in _NO_THINGS and not joins_nothing
    is_constant = is_many and len(counts) == 1
    # A bare `id` whose values all differ is that of the event, unless nothing else offers itself.
    names_an_id = is_id and not is_constant and bool(thing or recurs or len(alike) == 1)
    types_with = Counter(value for other in alike for value in set(other.values))
    value_counts = sum(count > 1 for count in types_with.values()), len(counts)
    return _Evidence(
        is_plausible, len(alike), names_an_id and recurs, names_an_id, recurs, field.type is Type.STRING, value_counts
    )


def matching_field(fields: Sequence[KeyCandidate], names: Collection[str], values: set[str]) -> KeyCandidate | None:
    """Return the field that has one of a key's names, also with "id" after it, or else one of the key's values."""
    exact = [field for field in fields if field.name in names]
    stems = {name.removesuffix("id") for name in names} - {""}
    alike = [field for field in fields if field.name.removesuffix("id") in stems]
    if named := exact + alike:
        return named[0]
    # Small numbers are equal by chance, and so are numbers in a field that is not named like an id.
    texts = {value for value in values if not value.isdigit()}
    longer = {value for value in values if len(value) > 2}
    sharing = (field for field in fields if (longer if ends_like_an_id(field.label) else texts) & set(field.values))
    return next(sharing, None)


def creating_types(samples: Sequence[Event], labels: Mapping[str, str], creating: Collection[str]) -> set[str]:
    """Return the new event types that can begin an instance, beside those that are `creating` already.

    `labels` gives each new type's key field.
    """
    found: set[str] = set()
    if labels and not creating:
        histories = _types_by_instance(samples, labels)
        usual = Counter(types[0] for types in histories).most_common(1)
        found = {usual[0][0] if usual else next(filter(_names_a_beginning, labels), next(iter(labels)))}
        # A lone sample of some instance says nothing about what came before it.
        found |= {types[0] for types in histories if types[1:]}
    if not any(map(_names_a_beginning, (*found, *creating))):  # Samples are not always pasted in order.
        found.update(list(filter(_names_a_beginning, labels))[:1])
    return found


def _types_by_instance(samples: Sequence[Event], labels: Mapping[str, str]) -> list[list[str]]:
    ordered = list(samples)
    if all(sample.time for sample in samples):
        ordered.sort(key=lambda sample: sample.time.timestamp() if sample.time else 0)
    types = defaultdict(list)
    for sample in ordered:
        if sample.type and sample.type in labels and (key := values_by_label(sample).get(labels[sample.type])):
            types[key].append(sample.type)
    return list(types.values())


def _names_a_beginning(type_name: str) -> bool:
    return not _BEGINNINGS.isdisjoint(words_of(type_name).lower().split())
