"""This module compares two models element by element. Layout, comments and the spelling of defaults do not count."""

import re
from collections.abc import Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

from bamstudio.analysis.names import base_of, named_by, path_to
from bamstudio.document.nodes import Node
from bamstudio.expressions.parser import NAME, NUMBER, STRING
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.foreign import foreign_attributes, foreign_nodes
from bamstudio.model.metamodel import Field, FieldKind, Group
from bamstudio.sentences.rule_settings import setting_text, written_role

_TOKEN = re.compile(rf"{STRING}|{NAME}|{NUMBER}|\S")
_NOUNS = {
    **dict.fromkeys(rule_kinds.LIMITS, "limit"),
    rule_kinds.COUNT: "count",
    rule_kinds.CALENDAR: "calendar",
    rule_kinds.WARN_AT: "warning",
    rule_kinds.PAUSED_WHILE: "pause",
    rule_kinds.CLEARS_WHEN: "clearing condition",
    fields.CONTROL_IF: "condition",
    fields.RUNS_WHILE: "condition",
}
"""These fields have labels that are parts of a sentence, so a change calls them by a noun."""


class Change(NamedTuple):
    """A change is one difference between two models: something that was added, removed or changed."""

    what: str
    """This names what differs, as in "condition of out_of_cash"."""
    how: str
    """This is `added`, `removed` or `changed`."""
    old: str
    new: str
    element: Element
    """This is the element of the new model that was added or changed, or that lost something."""
    field: Field | None = None

    def __str__(self) -> str:
        return f"{self.what} {self.how}"


def compare(old: Element, new: Element) -> Iterator[Change]:
    """Yield the differences between two versions of an element, including those of its descendants."""
    if new.kind in rule_kinds.ROLES and _fingerprint(old) != _fingerprint(new):
        yield Change(_title(new), "changed", written_role(old), written_role(new), new)
    for field in () if new.kind in rule_kinds.ROLES else new.kind.fields:
        if _meaning(old, field) != _meaning(new, field):
            yield Change(_part_of(new, field), "changed", _shown(old, field), _shown(new, field), new, field)
    for group in new.kind.groups:
        olds, news = old.of_kind(*group.kinds), new.of_kind(*group.kinds)
        is_named = group.kinds[0].identifier or group.kinds[0].is_listed or kinds.ASSIGNMENT in group.kinds
        for before, after in _by_name(olds, news, group) if is_named else _by_similarity(olds, news):
            if before and after:
                yield from compare(before, after)
            elif after:
                yield from (
                    Change(_title(added), "added", "", _field_summary(added), added)
                    for added in _reported_elements(after)
                )
            elif before:
                yield from (
                    Change(_title(removed), "removed", _field_summary(removed), "", new)
                    for removed in _reported_elements(before)
                )
        if group.kinds[0].is_listed and not group.is_fixed:
            yield from _order(olds, news, new, group)
    if (old_xml := _foreign(old)) != (new_xml := _foreign(new)):
        names = (
            " ".join(dict.fromkeys(entry[0] for entry in one if entry not in other))
            for one, other in ((old_xml, new_xml), (new_xml, old_xml))
        )
        yield Change(f"other XML of {_where(new)}", "changed", next(names), next(names), new)


def _reported_elements(element: Element) -> Iterator[Element]:
    """Yield the elements to report when this one is added or removed.

    The editor creates a KPI model, a KPI context and the like by itself, so it is their content that matters.
    """
    is_part = element.kind in kinds.FIXED_IDS
    if not (is_part and element.children):
        yield element
    if is_part or element.kind is kinds.KPI_CONTEXT:
        for child in element.children:
            yield from _reported_elements(child)


def _by_name(olds: list[Element], news: list[Element], group: Group) -> Iterator[tuple[Element | None, Element | None]]:
    def identity(element: Element) -> Hashable:
        return _name(element), group.is_fixed or element.kind

    unmatched: dict[Hashable, list[Element]] = {}
    for element in olds:
        unmatched.setdefault(identity(element), []).append(element)
    for element in news:
        namesakes = unmatched.get(identity(element))
        yield namesakes.pop(0) if namesakes else None, element
    yield from ((element, None) for namesakes in unmatched.values() for element in namesakes)


def _by_similarity(olds: list[Element], news: list[Element]) -> Iterator[tuple[Element | None, Element | None]]:
    for kind in dict.fromkeys(element.kind for element in (*olds, *news)):
        before, after = ([element for element in side if element.kind is kind] for side in (olds, news))
        matcher = SequenceMatcher(None, list(map(_fingerprint, before)), list(map(_fingerprint, after)), autojunk=False)
        for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
            yield from zip_longest(before[old_start:old_end], after[new_start:new_end])


def _order(olds: list[Element], news: list[Element], parent: Element, group: Group) -> Iterator[Change]:
    """Yield a change if a group's elements were reordered, because document order decides when each one runs."""
    shared = {element.id for element in olds} & {element.id for element in news}
    before, after = (", ".join(element.id for element in side if element.id in shared) for side in (olds, news))
    if before != after:
        yield Change(f"order of the {group.label.lower()} of {parent.id}", "changed", before, after, parent)


def _name(element: Element) -> str:
    return (
        element.path.rpartition("/")[2]
        if element.kind.is_listed
        else element.id or element.get(fields.ASSIGNED_FIELD).strip().partition("/")[2]
    )


def _fingerprint(element: Element) -> tuple[object, ...]:
    return tuple(_meaning(part, field) for part in element.walk() for field in part.kind.fields)


def _meaning(element: Element, field: Field) -> object:
    text = element.get(field).strip()
    match field.kind:
        case FieldKind.EXPRESSION:
            return tuple(_TOKEN.findall(text))
        case FieldKind.FLAG:
            return element.flag(field)
        case FieldKind.CHOICE:
            return element.choice(field)
        case FieldKind.VALUE_TYPE:
            return element.value_type or text
        case FieldKind.WHOLE_NUMBER:
            return text.lstrip("0")
        case FieldKind.REFERENCE if text and (target := named_by(element, field)):
            return path_to(target, base_of(element, field) or element.root) if target.kind.is_listed else target.id
    return " ".join(text.split()) if field.kind is FieldKind.PROSE else text


def _shown(element: Element, field: Field) -> str:
    if field in (*rule_kinds.LIMITS, rule_kinds.WARN_AT):
        return setting_text(element, field)
    if field.kind in (FieldKind.FLAG, FieldKind.CHOICE):
        return str(_meaning(element, field)).replace("True", "yes").replace("False", "no")
    value = element.value(field)
    return value.unwrapped if value else ""


def _field_summary(element: Element) -> str:
    if element.kind.is_listed:
        return ""
    if element.kind in rule_kinds.ROLES:
        return written_role(element)
    own = (field for field in element.kind.fields if element.get(field) and field is not element.kind.identifier)
    return ", ".join(f"{field.label.lower()} {_shown(element, field)}" for field in own)


def _where(element: Element) -> str:
    owner = element.owner
    has_namesakes = (
        owner.context and owner.context is not owner and (owner.is_in_kpi_context or len(_contexts(owner.root)) > 1)
    )
    return f"{owner.context.id}/{owner.id}" if has_namesakes and owner.context else _name(owner)


def _contexts(root: Element) -> Sequence[Element]:
    outer = [context for details in root.of_kind(kinds.DETAILS) for context in details.children]
    return outer if len(outer) != 1 else outer + outer[0].of_kind(kinds.CONTEXT)


def _title(element: Element) -> str:
    label = element.kind.noun
    if element.kind.is_listed:
        return f"{label} {_where(element)}"
    if name := _name(element).rpartition("/")[2]:
        return f"{label} {name} of {_where(element)}"
    is_one_of_several = element.parent and len(element.parent.of_kind(element.kind)) > 1
    label = label if _field_count(element) == 2 or element.kind.groups else f"'{label}'"
    return f"{label}{f' {element.address[-1][1] + 1}' if is_one_of_several else ''} of {_where(element)}"


def _field_count(element: Element) -> int:
    """Return the number of an element's fields, leaving out the condition of a role or a control."""
    return sum(field not in (fields.CONTROL_IF, rule_kinds.ONLY_IF) for field in element.kind.fields)


def _part_of(element: Element, field: Field) -> str:
    if noun := _NOUNS.get(field):
        return f"{noun} of {_where(element) if element.kind.is_listed else _title(element)}"
    if not element.kind.is_listed and (
        _field_count(element) == 1 or field in (fields.MAP_VALUE, fields.ASSIGNED_VALUE)
    ):
        return _title(element)
    label = field.label.lower()
    is_phrase = field.kind in (FieldKind.FLAG, FieldKind.CHOICE, FieldKind.REFERENCE)
    return f"{repr(label) if is_phrase else label} of {_where(element) if element.kind.is_listed else _title(element)}"


def _foreign(element: Element) -> list[tuple[str, object]]:
    attributes = [
        (f"@{name}", element.node.get(name)) for name in sorted(foreign_attributes(element, counts_inert=True))
    ]
    return [*attributes, *((f"<{node.tag}>", _content(node)) for node in foreign_nodes(element))]


def _content(node: Node) -> tuple[object, ...]:
    inside = [(child.tag, _content(child)) for child in node.children] or node.content.text.split()
    return sorted((name, value.text) for name, value in node.attributes.items()), inside
