"""This module names the parts of a model that a comparison reports, and words their values."""

from collections.abc import Sequence

from bamstudio.comparison.meanings import meaning, name_of
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field, FieldKind
from bamstudio.sentences.rule_settings import setting_text, written_role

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


def shown(element: Element, field: Field) -> str:
    if field in (*rule_kinds.LIMITS, rule_kinds.WARN_AT, rule_kinds.TARGET):
        return setting_text(element, field)
    if field.kind in (FieldKind.FLAG, FieldKind.CHOICE):
        return str(meaning(element, field)).replace("True", "yes").replace("False", "no")
    value = element.value(field)
    return value.unwrapped if value else ""


def summary(element: Element) -> str:
    if element.kind.is_listed:
        return ""
    if element.kind in rule_kinds.ROLES:
        return written_role(element)
    own = (field for field in element.kind.fields if element.get(field) and field is not element.kind.identifier)
    return ", ".join(f"{field.label.lower()} {shown(element, field)}" for field in own)


def where(element: Element) -> str:
    owner = element.owner
    has_namesakes = (
        owner.context and owner.context is not owner and (owner.is_in_kpi_context or len(_contexts(owner.root)) > 1)
    )
    return f"{owner.context.id}/{owner.id}" if has_namesakes and owner.context else name_of(owner)


def _contexts(root: Element) -> Sequence[Element]:
    outer = [context for details in root.of_kind(kinds.DETAILS) for context in details.children]
    return outer if len(outer) != 1 else outer + outer[0].of_kind(kinds.CONTEXT)


def title(element: Element) -> str:
    label = element.kind.noun
    if element.kind.is_listed:
        return f"{label} {where(element)}"
    if name := name_of(element).rpartition("/")[2]:
        return f"{label} {name} of {where(element)}"
    is_one_of_several = element.parent and len(element.parent.of_kind(element.kind)) > 1
    label = label if _field_count(element) == 2 or element.kind.groups else f"'{label}'"
    return f"{label}{f' {element.address[-1][1] + 1}' if is_one_of_several else ''} of {where(element)}"


def _field_count(element: Element) -> int:
    """Return the number of an element's fields, leaving out the condition of a role or a control."""
    return sum(field not in (fields.CONTROL_IF, rule_kinds.ONLY_IF) for field in element.kind.fields)


def part_title(element: Element, field: Field) -> str:
    if noun := _NOUNS.get(field):
        return f"{noun} of {where(element) if element.kind.is_listed else title(element)}"
    if not element.kind.is_listed and (
        _field_count(element) == 1 or field in (fields.MAP_VALUE, fields.ASSIGNED_VALUE)
    ):
        return title(element)
    label = field.label.lower()
    is_phrase = field.kind in (FieldKind.FLAG, FieldKind.CHOICE, FieldKind.REFERENCE)
    return f"{repr(label) if is_phrase else label} of {where(element) if element.kind.is_listed else title(element)}"
