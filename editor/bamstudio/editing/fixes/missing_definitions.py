"""This module infers the event types that a model uses but lacks, from the paths that it reads and assigns."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.findings import AlreadyReportedError
from bamstudio.analysis.mentions import mentions_in
from bamstudio.events.definitions import EventDefinition, FieldDefinition
from bamstudio.events.shape import EventShape
from bamstudio.expressions.checker import Checker
from bamstudio.expressions.errors import ExpressionError, ExpressionSyntaxError, UnknownNameError
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field, FieldKind

_FieldPath = tuple[str, ...]
"""A field path is an event type's name, followed by the path to a field in that type."""
_OTHERS = ("dateTime", "duration", "boolean", "date", "time")
_WHEN_READ = ("string", "double", "long", *_OTHERS)
_WHEN_ASSIGNED = ("string", "long", "double", *_OTHERS)
"""Types are tried in these orders: a field that is read gets the widest, an assigned one the narrowest."""
_MAX_TRIALS = 3000


class _Untyped(FieldDefinition):
    """This stands for a field whose type has not been chosen yet."""

    @property
    def type(self) -> Type:
        return Type.EMPTY  # It fits wherever a field can stand.


def missing_types(analysis: Analysis) -> list[str]:
    """Return the names of the event types that the model uses but no file defines."""
    events = analysis.model.of_kind(kinds.INBOUND, kinds.OUTBOUND)
    names = (
        event.get(fields.EVENT_TYPE)
        for event in events
        if event not in analysis.shapes and not event.of_kind(kinds.EVENT_PART)
    )
    return [name for name in dict.fromkeys(names) if name.strip() and analysis.catalog.find(name) is None]


def missing_definitions(analysis: Analysis) -> list[EventDefinition]:
    """Return a definition for each missing event type, with the fields that the model uses."""
    return _Search(analysis).definitions()


class _Search:
    """The search tries types on one field after another, and backtracks when the type checker accepts none."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._names = missing_types(analysis)
        self._events = [
            event
            for event in analysis.model.of_kind(kinds.INBOUND, kinds.OUTBOUND)
            if event.get(fields.EVENT_TYPE) in self._names
        ]
        self._uses: dict[_FieldPath, list[tuple[Element, Field]]] = defaultdict(list)
        for element in analysis.model.elements:
            for field in (candidate for candidate in element.texts if candidate.kind is FieldKind.EXPRESSION):
                for subject, *_ in mentions_in(element, field):
                    if isinstance(subject, tuple) and subject[0] in self._names:
                        self._uses[subject].append((element, field))
        self._types: dict[_FieldPath, str] = {}
        self._trials = count()

    def definitions(self) -> list[EventDefinition]:
        groups = {path[:-1] for path in self._uses}
        leaves = [path for path in self._uses if path not in groups]
        for position, path in enumerate(leaves):
            partners = [
                other for other in leaves[position + 1 :] if not set(self._uses[other]).isdisjoint(self._uses[path])
            ]
            self._types[path] = next((name for name in self._fitting(path) if self._can_type(partners[:4])), "string")
        return [self._definition(name) for name in self._names]

    def _can_type(self, paths: list[_FieldPath]) -> bool:
        if not paths or next(self._trials) > _MAX_TRIALS:
            return True
        is_possible = any(self._can_type(paths[1:]) for _ in self._fitting(paths[0]))
        del self._types[paths[0]]
        return is_possible

    def _fitting(self, path: _FieldPath) -> Iterator[str]:
        """Yield the types that every use of the field accepts. While one is yielded, the field has that type."""
        uses = self._uses[path]
        for name in _WHEN_ASSIGNED if any(field is fields.ASSIGNED_FIELD for _, field in uses) else _WHEN_READ:
            self._types[path] = name
            if all(self._is_accepted(*use) for use in uses):
                yield name

    def _is_accepted(self, element: Element, field: Field) -> bool:
        analysis, definitions = self._analysis, {name: self._definition(name) for name in self._names}
        shapes = analysis.shapes | {
            event: EventShape(definitions[event.get(fields.EVENT_TYPE)]) for event in self._events
        }
        inbound_events = (event for event in self._events if event.kind is kinds.INBOUND and event.is_within(element))
        reader = next(inbound_events, element) if element.kind in kinds.CONTEXTS else element

        def type_of(own: Field, expected: Type | None) -> Type:
            return (
                Checker(replace(analysis.scope(reader, own, element), shapes=shapes))
                .value(element.get(own), expected)
                .type
            )

        try:
            if element.kind is kinds.ASSIGNMENT:
                assigned = type_of(fields.ASSIGNED_FIELD, None)
                type_of(fields.ASSIGNED_VALUE, None if assigned is Type.EMPTY else assigned)
            else:
                type_of(field, Type.BOOLEAN if field in kinds.CONDITIONS else analysis.expected_type(element, field))
        except ExpressionError as error:
            # A wrong name or a syntax error says nothing about types.
            return isinstance(error, UnknownNameError | ExpressionSyntaxError)
        except AlreadyReportedError:
            pass
        return True

    def _definition(self, name: str) -> EventDefinition:
        return EventDefinition(name, fields=self._fields_under((name,)))

    def _fields_under(self, above: _FieldPath) -> dict[str, FieldDefinition]:
        return {path[-1]: self._field(path) for path in self._uses if path[:-1] == above}

    def _field(self, path: _FieldPath) -> FieldDefinition:
        if children := self._fields_under(path):
            return FieldDefinition(path[-1], "noValue", children=children)
        return FieldDefinition(path[-1], self._types[path]) if path in self._types else _Untyped(path[-1], "string")
