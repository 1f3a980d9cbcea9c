"""This module groups the fields and values that flow into each other, and collects the constants that each meets."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any

from networkx.utils import UnionFind

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.reads import Consultation, FieldRead, InstanceLookup, RecentRead, TableLookup, ValueRead
from bamstudio.expressions.terms import Application, Choice, Constant, Term
from bamstudio.expressions.types import NUMBERS, Type
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.project.formats.reference_tables import rows_of

_ROWS_OF_A_TABLE = 12


@dataclass
class ValueGroup:
    """A value group holds what is known of fields and values that are copied into or compared with each other."""

    constants: list[Any] = field(default_factory=list)
    key: Element | None = None
    """If the group's values tell instances apart, this is the metric that a correlation compares them with."""


class ValueGroups:
    """This class finds the value group of each event field."""

    def __init__(self, analysis: Analysis) -> None:
        self._sets: UnionFind[Hashable] = UnionFind()
        self._constants: list[tuple[Hashable, Any]] = []
        keys = [key for context in analysis.model.of_kind(kinds.CONTEXT) for key in context.keys]
        for (element, its_field), term in analysis.terms.items():
            if its_field in (fields.MAP_VALUE, fields.DEFAULT):
                self._join([element.owner], [term])
            elif its_field is fields.OPERAND and element.parent and (compared := analysis.target(element.parent)):
                self._join([compared], [term])
            for part in term.walk():
                self._note(part)
                if its_field is fields.CORRELATION and isinstance(part, Application) and part.name in ("eq", "="):
                    sides = part.arguments
                    if any(isinstance(side, FieldRead) for side in sides):
                        keys += (side.element for side in sides if isinstance(side, ValueRead))
        self._groups: dict[Hashable, ValueGroup] = {}
        for member, constant in self._constants:
            if constant not in (known := self._group(member).constants):
                known.append(constant)
        for key in reversed(keys):
            self._group(key).key = key

    def of(self, type_name: str, label: str) -> ValueGroup:
        return self._group((type_name, label))

    def _group(self, member: Hashable) -> ValueGroup:
        return self._groups.setdefault(self._sets[member], ValueGroup())

    def _note(self, term: Term) -> None:
        if isinstance(term, Application) and term.type is Type.BOOLEAN and len(term.arguments) > 1:
            self._join([], list(term.arguments))
        elif isinstance(term, InstanceLookup | TableLookup) and (holder := term.consulted.parent):
            rows = list(rows_of(holder))[:_ROWS_OF_A_TABLE] if isinstance(term, TableLookup) else []
            for position, (key, argument) in enumerate(zip(holder.keys, term.arguments, strict=False)):
                self._join([key], [argument])
                self._constants += ((key, row[position] if isinstance(row, tuple) else row) for row in rows)

    def _join(self, members: list[Hashable], terms: list[Term]) -> None:
        leaves = [leaf for term in terms for leaf in _leaves(term)]
        members = [*members, *filter(None, map(_member, leaves))]
        if members:
            self._sets.union(*members)
            constants = (leaf.value for leaf in leaves if isinstance(leaf, Constant) and leaf.value is not None)
            self._constants += ((members[0], constant) for constant in constants)


def type_name_of(event: Element) -> str:
    """Return the name under which a scenario sends an event to an inbound event."""
    return event.get(fields.EVENT_TYPE) or event.id


def _leaves(term: Term) -> Iterator[Term]:
    """Yield the reads and constants whose value can come out of a term about as it went in."""
    if isinstance(term, Choice):
        yield from (*_leaves(term.then), *_leaves(term.otherwise))
    elif isinstance(term, Application) and term.name not in ("*", "div", "idiv", "mod", "concat"):
        alike = NUMBERS if term.type in NUMBERS else (term.type,)
        yield from (leaf for part in term.arguments if part.type in alike for leaf in _leaves(part))
    else:
        yield term


def _member(term: Term) -> Hashable:
    if isinstance(term, FieldRead | RecentRead):
        return term.field and (type_name_of(term.event), term.field.label)
    if isinstance(term, Consultation):
        return term.consulted
    return term.element if isinstance(term, ValueRead) else None
