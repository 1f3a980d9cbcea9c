"""This module plans the text replacements that give an element's field another value."""

from bamstudio.document.nodes import Node
from bamstudio.document.rewriting import NewNode, remove_attribute, remove_node, set_attribute, set_content
from bamstudio.document.text import Replacement
from bamstudio.editing.edit import Edit
from bamstudio.editing.edits.schema_order import insertion, outermost_emptied
from bamstudio.errors import InputError
from bamstudio.expressions.types import SCHEMA_NAMESPACES
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import OWN_NAMESPACE, OWN_PREFIX, Field, FieldKind
from bamstudio.model.monitor import has_old_spelling


def set_field(element: Element, field: Field, text: str) -> Edit:
    """Plan setting one field. Blank text removes an optional field, and a value type is given without a prefix."""
    edit = Edit(f"Change {field.label.lower()}")
    if field.kind is FieldKind.VALUE_TYPE and text:
        text = schema_type_name(element, text, edit)
    for name in (*field.within, field.attribute or "") if text else ():
        declare_own_prefix(element, name, edit)
    return edit.add(element.file, field_replacements(element, field, text))


def field_replacements(element: Element, field: Field, text: str) -> list[Replacement]:
    """Return the replacements that write the text into a field, without declaring any prefix."""
    holder = element.node.find(*field.within)
    old = element.value(field)
    if text == (old.unwrapped if old else ""):
        return []
    if holder is None:
        *wrappers, tag = field.within
        new = NewNode(tag, {field.attribute: text}) if field.attribute else NewNode(tag, text=text)
        return [insertion(element, wrappers, new)]
    if not text and not field.is_required:
        return [_removal(element, field, holder)]
    if field.attribute is None:
        return [set_content(holder, text)]
    return [set_attribute(holder, _attribute(field, holder), text)]


def schema_type_name(element: Element, type_name: str, edit: Edit) -> str:
    """Return a type's name with the file's prefix for XML Schema. If there is none, `edit` declares one."""
    return f"{prefix_for(element, SCHEMA_NAMESPACES, 'xsd', edit)}:{type_name}"


def prefix_for(element: Element, namespaces: tuple[str, ...], usual: str, edit: Edit) -> str:
    """Return the file's prefix for any of the namespaces. If there is none, `edit` declares one like `usual`."""
    declared = element.node.namespaces
    if prefix := next((prefix for prefix, uri in declared.items() if prefix and uri in namespaces), None):
        return prefix
    while usual in declared:
        usual += "_"
    edit.add(element.file, [set_attribute(element.root.node, f"xmlns:{usual}", namespaces[0])])
    return usual


def declare_own_prefix(element: Element, name: str, edit: Edit) -> None:
    """Make `edit` declare BAM Studio's prefix, if the tag or attribute name needs it and it is missing."""
    declared = element.node.namespaces.get(OWN_PREFIX)
    if not name.startswith(f"{OWN_PREFIX}:") or declared == OWN_NAMESPACE:
        return
    if declared:
        raise InputError(f"This needs the prefix {OWN_PREFIX} for {OWN_NAMESPACE}, but the file has it for {declared}.")
    edit.add(element.file, [set_attribute(element.root.node, f"xmlns:{OWN_PREFIX}", OWN_NAMESPACE)])


def attribute_to_write(field: Field, anywhere: Node) -> str:
    """Return the field's attribute name in the spelling, old or current, that the node's file uses."""
    assert field.attribute
    return field.old_attribute if field.old_attribute and has_old_spelling(anywhere) else field.attribute


def _attribute(field: Field, holder: Node) -> str:
    present = (name for name in (field.attribute, field.old_attribute) if name in holder.attributes)
    return next(present, None) or attribute_to_write(field, holder)


def _removal(element: Element, field: Field, holder: Node) -> Replacement:
    holds_more = field.attribute and (len(holder.attributes) > 1 or holder.content.raw.strip())
    if holder is element.node or holds_more:
        return remove_attribute(holder, _attribute(field, holder))
    return remove_node(outermost_emptied(holder, element))
