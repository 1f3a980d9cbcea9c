"""This module presents a model's XML as a tree of elements, whose kinds and fields come from the metamodel."""

import weakref
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, tzinfo
from functools import cached_property
from pathlib import Path

from bamstudio.document.nodes import Node
from bamstudio.document.text import Lines, Span
from bamstudio.document.value import Value
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.lexical import parse_zone
from bamstudio.expressions.types import NUMBERS, SCHEMA_NAMESPACES, VALUE_TYPES, Type
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.metamodel import Field, FieldKind, Kind

_TYPES_BY_NAME = {str(type_): type_ for type_ in VALUE_TYPES} | {"dayTimeDuration": Type.DURATION}
FIXED_TYPES = {kinds.COUNTER: Type.INTEGER, kinds.STOPWATCH: Type.DURATION}

Address = tuple[tuple[str, int], ...]
"""An address locates an element by the tags that lead to it, each with its position among siblings of that tag.

Unlike an id, it survives typing in any field.
"""


class Element:
    """An element is an XML node together with its kind, which says what fields and children it has."""

    def __init__(self, node: Node, kind: Kind, parent: "Element | None", file: Path, address: Address) -> None:
        self.node = node
        self.file = file
        self.kind = kind
        self.parent = parent
        self.address = address
        self._outer_context: Element | None = parent and parent.context
        self.texts = _field_texts(node, kind)
        """This maps each field that is present to its text."""
        self.id = self.texts.get(kind.identifier, "") if kind.identifier else ""
        self.children: list[Element] = []
        if node.children and kind.child_kinds:
            self._add_children(node, (), {})

    def _add_children(self, holder: Node, within: tuple[str, ...], counts: dict[str, int]) -> None:
        for node in holder.children:
            path = (*within, node.tag)
            if kind := self.kind.child_kinds_by_path.get(path):
                position = counts[node.tag] = counts.get(node.tag, -1) + 1
                self.children.append(Element(node, kind, self, self.file, (*self.address, (node.tag, position))))
            elif path in self.kind.wrappers:
                self._add_children(node, path, counts)

    def __repr__(self) -> str:
        return f"<{self.kind.tag} {self.path}>"

    @property
    def name(self) -> str:
        """Return the name to show to users: the display name, or else the id, or else a description."""
        if given := self.get(fields.NAME) or self.id:
            return given
        if self.parent is None:
            return self.file.name
        if self._subject_id:
            return f"{self.kind.label} of {self._subject_id}"
        return f"Unnamed {self.kind.noun}" if self.kind.identifier else self.kind.label

    @property
    def path(self) -> str:
        """Return the absolute id path of the element, or of the nearest one around it that has an id."""
        above = self.parent.path if self.parent else ""
        return f"{above}/{self.id or self._subject_id}" if self.kind.is_listed else above

    @property
    def former_ids(self) -> list[str]:
        """Return the ids under which the element was saved before it was renamed, oldest first."""
        return self.get(fields.FORMER_IDS).split()

    @property
    def _subject_id(self) -> str:
        """Return the id of the context that a diagram is about. It stands in for the diagram's id, as it has none."""
        subject = self.kind.subject if self.kind.is_listed and not self.kind.identifier else None
        return self.get(subject).strip().rpartition("/")[2] if subject else ""

    @property
    def context(self) -> "Element | None":
        """Return the context that the element is in. A context returns itself."""
        return self if self.kind in kinds.CONTEXTS else self._outer_context

    @property
    def is_in_kpi_context(self) -> bool:
        return self.context is not None and self.context.kind is kinds.KPI_CONTEXT

    @property
    def owner(self) -> "Element":
        """Return the element whose form shows this one, such as a map's metric. A listed element returns itself."""
        return self if self.kind.is_listed or self.parent is None else self.parent.owner

    @property
    def root(self) -> "Element":
        return self.parent.root if self.parent else self

    @cached_property
    def model_zone(self) -> tzinfo:
        """Return the time zone of the element's model: its own, or the only one that its parts name, or else UTC."""
        if self.parent:
            return self.root.model_zone
        named = _zones_named([self]) or _zones_named(self.walk())
        return named.pop() if len(named) == 1 else UTC

    @cached_property
    def by_id(self) -> "dict[str, Element]":
        """Return the children by id, and the values of rules by path. Of several with one id, the first counts."""
        if self.kind in rule_kinds.RULES:
            names = rule_kinds.VALUES_OF_A_PROMISE if self.kind is rule_kinds.PROMISE else rule_kinds.VALUES_OF_ANY_RULE
            return {name: RuleValue(self, name, type_) for name, type_ in names.items()}
        named = (*self.children, *self.values) if self.kind is kinds.CONTEXT else self.children
        return {child.id: child for child in reversed(named) if child.id}

    @cached_property
    def values(self) -> "list[Element]":
        """Return the metrics, counters and stopwatches of a context, and then the values that its rules give."""
        of_rules = (value for rule in self.of_kind(*rule_kinds.RULES) for value in rule.by_id.values())
        return [*self.of_kind(*kinds.VALUES), *of_rules]

    @property
    def column_name(self) -> str:
        """Return the name of a value's column in a table for other programs."""
        return self.id.replace("/", "_")

    def lineage(self) -> "Iterator[Element]":
        """Yield this element and then its ancestors, up to the root."""
        element: Element | None = self
        while element:
            yield element
            element = element.parent

    def is_within(self, other: "Element | None") -> bool:
        """Return whether this element is the other one or a descendant of it."""
        element: Element | None = self
        while element and element is not other:
            element = element.parent
        return element is not None

    def of_kind(self, *wanted: Kind) -> "list[Element]":
        """Return the direct children of these kinds."""
        return [child for child in self.children if child.kind in wanted]

    def walk(self) -> "Iterator[Element]":
        pending = [self]
        while pending:
            element = pending.pop()
            yield element
            pending += reversed(element.children)

    def value(self, field: Field) -> Value | None:
        return _value(self.node, field) if field in self.texts else None

    def get(self, field: Field) -> str:
        """Return the field's text, which is blank when the field is absent."""
        return self.texts.get(field, "")

    def flag(self, field: Field) -> bool:
        return self.get(field).strip() in ("true", "1")

    def choice(self, field: Field) -> str:
        """Return the text of a choice field, or its default if it is blank."""
        return self.get(field) or next(iter(field.choices))

    def qualified_name(self, field: Field) -> tuple[str | None, str]:
        """Return the namespace and the local name that a field holds. An undeclared prefix gives the namespace None."""
        prefix, _, name = self.get(field).strip().rpartition(":")
        return self.node.namespaces.get(prefix) if prefix else "", name

    @cached_property
    def declared_type(self) -> Type | None:
        namespace, name = self.qualified_name(fields.FIXED_TYPE if self.kind in FIXED_TYPES else fields.VALUE_TYPE)
        return _TYPES_BY_NAME.get(name) if namespace in SCHEMA_NAMESPACES else None

    @property
    def value_type(self) -> Type | None:
        return FIXED_TYPES.get(self.kind) or self.declared_type

    @property
    def is_quantity(self) -> bool:
        """Return whether this is a value or a KPI that a chart can show: a number or a duration that is not a key."""
        is_measurable = self.kind in (*kinds.VALUES, kinds.KPI) and self.value_type in (*NUMBERS, Type.DURATION)
        return is_measurable and not self.flag(fields.IS_KEY)

    @property
    def is_hidden(self) -> bool:
        return self.flag(fields.IS_HIDDEN) and not self.flag(fields.IS_KEY)

    @cached_property
    def keys(self) -> "list[Element]":
        return [metric for metric in self.of_kind(kinds.METRIC, kinds.COLUMN) if metric.flag(fields.IS_KEY)]

    @property
    def creating_events(self) -> "list[Element]":
        """Return the inbound events of this context that create an instance when none matches."""
        return [event for event in self.of_kind(kinds.INBOUND) if event.choice(fields.NO_MATCH) == "createNewContext"]

    def span(self, field: Field | None = None, part: Span | None = None) -> Span:
        """Return the range in the file of a part of a field, of the whole field, or else of the element's tag."""
        value = self.value(field) if field else None
        if value is None:
            return self.node.name_span
        return value.file_span(part) if part else value.span


class RuleValue(Element):
    """A rule value, such as `reply/verdict`, is read like a metric of its context, but has no XML of its own.

    It is not among the context's children, and its node and its address are those of its rule.
    """

    def __init__(self, rule: Element, short_name: str, type_: Type) -> None:
        kind = rule_kinds.RULE_TIME if short_name == "elapsed" else rule_kinds.RULE_VALUE
        super().__init__(rule.node, kind, rule.parent, rule.file, rule.address)
        self.rule, self.short_name, self.declared_type = rule, short_name, type_
        self.id = f"{rule.id}/{short_name}"

    @property
    def name(self) -> str:
        return f"{self.rule.name}: {self.short_name}"

    @property
    def path(self) -> str:
        return f"{self.rule.path}/{self.short_name}"

    @property
    def owner(self) -> Element:
        return self.rule

    @property
    def is_hidden(self) -> bool:
        return self.short_name != "verdict"


def _field_texts(node: Node, kind: Kind) -> dict[Field, str]:
    return {field: value.text for field in kind.fields if (value := _value(node, field))}


def _value(node: Node, field: Field) -> Value | None:
    holder = node.find(*field.within) if field.within else node
    if holder is None:
        return None
    if field.attribute is None:
        return holder.content
    return holder.attributes.get(field.attribute) or (
        holder.attributes.get(field.old_attribute) if field.old_attribute else None
    )


def _zones_named(elements: Iterable[Element]) -> set[tzinfo]:
    zones = set()
    for element in elements:
        for field, text in element.texts.items():
            if field.kind is FieldKind.TIME_ZONE and text.strip():
                with suppress(EvaluationError):  # Validation reports a zone that does not exist.
                    zones.add(parse_zone(text.strip()))
    return zones


def _dismantle(elements: list[Element]) -> None:
    elements[0].node.dismantle()
    for element in elements:
        element.children = []
        for cached in ("by_id", "keys", "values"):
            vars(element).pop(cached, None)


def document_order(element: Element) -> int:
    return element.node.start


class Outline:
    """An outline is the tree of elements for one state of an XML file's text. Each edit leads to a new one."""

    def __init__(self, root: Node, kind: Kind, path: Path) -> None:
        self.text = root.source
        self.path = path
        self.root = Element(root, kind, None, path, ())

    def dismantle_when_dropped(self) -> None:
        """Break the tree's reference cycles when the outline is dropped, so that it is freed at once.

        Typing makes outlines so fast that the cycle collector would stall the window to clear them away. An element
        that outlives its outline still has its fields and its ancestors, but no children.
        """
        weakref.finalize(self, _dismantle, self.elements).atexit = False

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.text)

    @cached_property
    def elements(self) -> list[Element]:
        return list(self.root.walk())

    def of_kind(self, *wanted: Kind) -> list[Element]:
        """Return all elements of these kinds, in document order."""
        found = [element for kind in dict.fromkeys(wanted) for element in self._by_kind.get(kind, ())]
        return found if len(wanted) == 1 else sorted(found, key=document_order)

    @cached_property
    def _by_kind(self) -> dict[Kind, list[Element]]:
        by_kind = defaultdict(list)
        for element in self.elements:
            by_kind[element.kind].append(element)
        return by_kind

    def find(self, address: Address) -> Element | None:
        nearest = self.nearest(address)
        return nearest if nearest.address == address else None

    def nearest(self, address: Address) -> Element:
        """Return the element at an address or, when that is gone, the last one on the way to it."""
        element = self.root
        for step in address:
            child = next((child for child in element.children if child.address[-1] == step), None)
            if child is None:
                break
            element = child
        return element

    def at(self, offset: int) -> Element:
        """Return the innermost element that contains an offset in the text."""
        element = self.root
        while child := next(
            (inner for inner in element.children if inner.node.start <= offset <= inner.node.end), None
        ):
            element = child
        return element
