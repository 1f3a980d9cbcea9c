"""This module recognises the key of a case in events and in texts."""

import re
from base64 import b64decode
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from sqlalchemy import ColumnElement, and_, true

from bamstudio.analysis.reads import FieldRead, ValueRead, values_read
from bamstudio.events.event import Event
from bamstudio.events.fields import EventField
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.lexical import to_output
from bamstudio.expressions.terms import Term
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.model.emitted_types import emitted_type
from bamstudio.project.loading import Project
from bamstudio.runtime.compiler.routes import subscribers
from bamstudio.runtime.instances import Context
from bamstudio.service.store.value_json import decode, encode

REMOVED = "(removed)"
_MIN_CHARACTERS, _MIN_DIGITS = 6, 8


class CaseKey:
    """A case key is the key of the case to be erased, with the fields in which events give such keys.

    A short key, such as 17, could be anything in another place. So it is only recognised in those fields.
    """

    def __init__(self, project: Project, context: Context, parts: list[Any]) -> None:
        self.context_id, self.columns, self.parts = context.id, context.key_columns, parts
        self.texts = list(map(to_output, parts))
        joined = "".join(self.texts)
        self.is_distinctive = all(self.texts) and len(joined) >= (_MIN_DIGITS if joined.isdigit() else _MIN_CHARACTERS)
        self._words = [re.compile(rf"(?<![^\W_]){re.escape(text)}(?![^\W_])") for text in self.texts]
        self._subscribers = subscribers(project.analysis)
        self._fields: dict[tuple[Element, Element], set[EventField]] = defaultdict(set)
        for column, read in _key_reads(project, self.columns):
            self._fields[read.event, column].add(read.field)
        self._alert_fields = _alert_fields(project, self.columns)
        plain = (Type.STRING, Type.INTEGER)
        self._needles = [
            encode(text).decode()[1:-1]
            for column, text in zip(self.columns, self.texts, strict=True)
            if column.value_type in plain and text.isascii() and text.isprintable()
        ]

    def may_be_in(self, column: ColumnElement[str]) -> ColumnElement[bool]:
        """Return a quick test that passes all texts of JSON that spell out the key."""
        return and_(true(), *(column.contains(needle, autoescape=True) for needle in self._needles))

    def may_be_in_body(self, body: str) -> bool:
        return '"xml":' in body or all(needle in body for needle in self._needles)

    def is_spelt_in(self, text: str) -> bool:
        """Tell whether each part of the key is a word of a text, however short it is."""
        return all(word.search(text) for word in self._words)

    def is_mentioned_in(self, text: str) -> bool:
        return self.is_distinctive and self.is_spelt_in(text)

    def is_mentioned_in_body(self, body: str) -> bool:
        if not self.is_distinctive:
            return False
        stored = decode(body)
        xml = b64decode(stored.pop("xml", "")).decode(errors="replace")
        return self.is_spelt_in("\n".join([xml, *leaves(stored | {"time": None})]))

    def struck_from(self, text: str) -> str:
        """Return a text with the key's longest part taken out, if it mentions the key."""
        longest = max(self._words, key=lambda word: len(word.pattern))
        return longest.sub(REMOVED, text) if self.is_mentioned_in(text) else text

    def is_named_by(self, event: Event) -> bool | None:
        """Tell whether the key that an event gives is this one, or return None if it gives no whole key."""
        inbound = self._subscribers.get(event.type, self._subscribers[None])
        given = [
            {text for one in inbound for field in self._fields.get((one, column), ()) for text in _read(field, event)}
            for column in self.columns
        ]
        if any(found and text not in found for text, found in zip(self.texts, given, strict=True)):
            return False
        return True if all(given) else None

    def is_carried_by(self, alert: Event) -> bool:
        """Tell whether an outbound event has this key in the fields that the model always fills with such keys."""
        own = self._alert_fields.get(alert.type or "", ())
        return [text for field in own for text in _read(field, alert)] == self.texts

    def is_field(self, field: EventField) -> bool:
        """Tell whether events give the last part of such keys in a field of this name."""
        named = (own for (_, column), found in self._fields.items() if column is self.columns[-1] for own in found)
        return any(own.label == field.label for own in named)


def leaves(decoded: Any) -> Iterator[str]:
    """Yield the texts and numbers in decoded JSON, with the names of its members."""
    if isinstance(decoded, dict | list | tuple):
        for item in decoded.items() if isinstance(decoded, dict) else decoded:
            yield from leaves(item)
    elif decoded is not None:
        yield str(decoded)


def _read(field: EventField, event: Event) -> Iterator[str]:
    with suppress(EvaluationError):
        if (value := field.read(event)) is not None:
            yield to_output(value)


def _key_reads(project: Project, columns: list[Element]) -> Iterator[tuple[Element, FieldRead]]:
    """Yield each part of the key with the fields that it is set from, or compared with."""
    analysis = project.analysis
    for column in columns:
        for setting in column.of_kind(kinds.MAP):
            yield from ((column, read) for read in _only_field(analysis.term(setting, fields.MAP_VALUE)))
    for event in analysis.correlated_events:
        predicate = analysis.term(event, fields.CORRELATION)
        for term in predicate.walk() if predicate else ():
            if len(values := values_read(term)) == 1 and values[0] in columns:
                yield from ((values[0], read) for read in _only_field(term))


def _alert_fields(project: Project, columns: list[Element]) -> dict[str, tuple[EventField, ...]]:
    """Return the field for each part of the key, by the types of outbound events whose maps all agree on those."""
    analysis, found = project.analysis, defaultdict[str, set[tuple[EventField, ...]]](set)
    for outbound in project.model.of_kind(kinds.OUTBOUND):
        for emission in outbound.of_kind(kinds.EMISSION):
            filled = {
                value.element: target.field
                for row in emission.of_kind(kinds.ASSIGNMENT)
                if isinstance(value := analysis.term(row, fields.ASSIGNED_VALUE), ValueRead)
                and isinstance(target := analysis.term(row, fields.ASSIGNED_FIELD), FieldRead)
            }
            found[emitted_type(outbound)].add(tuple(filled[column] for column in columns if column in filled))
    return {type_name: ways.pop() for type_name, ways in found.items() if len(ways) == 1}


def _only_field(term: Term | None) -> list[FieldRead]:
    reads = [part for part in term.walk() if isinstance(part, FieldRead)] if term else []
    return reads if len(reads) == 1 else []
