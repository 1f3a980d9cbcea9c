"""This module plans adding, moving and removing elements."""

from collections.abc import Sequence
from dataclasses import replace

from bamstudio.document.nodes import Node
from bamstudio.document.rewriting import NewNode, insert_child, move_node, remove_node
from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits.field_values import declare_own_prefix, field_replacements
from bamstudio.editing.edits.schema_order import as_child_of, insertion, outermost_emptied
from bamstudio.editing.templates.elements import declare_prefixes_of, new_element
from bamstudio.errors import InputError
from bamstudio.model import definition_kinds, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Kind
from bamstudio.model.monitor import has_old_spelling

_CONTAINERS = {
    kinds.KPI: kinds.KPI_CONTEXT,
    kinds.KPI_CONTEXT: kinds.KPI_MODEL,
    kinds.CUBE: kinds.DIMENSIONAL_MODEL,
    kinds.VISUALIZATION: kinds.VISUAL_MODEL,
}
"""This maps a kind to the kind of its container, for the containers that a model may not have yet."""


def add_child(
    parent: Element, kind: Kind, new: NewNode | None = None, edit: Edit | None = None, about: Element | None = None
) -> Edit:
    """Plan adding an element, with any missing containers above it, such as a KPI model and a KPI context."""
    edit = edit or Edit(f"Add {kind.noun}")
    outermost, *inner = path = kinds_down_to(parent, kind)
    node = new or new_element(parent, kind, edit, about=about)
    for container in reversed(path[:-1]):
        node = replace(new_element(parent, container, edit), children=[node])
    displaced = _displaced_by(kind, parent)
    position = 0 if displaced else len(parent.of_kind(outermost))
    address = (*parent.address, (outermost.tag, position), *((inner_kind.tag, 0) for inner_kind in inner))
    edit.leads_to = Place(parent.file, address, next(iter(kind.fields), None))
    if kind is definition_kinds.FIELD is parent.kind and not parent.children:
        edit.add(parent.file, field_replacements(parent, definition_kinds.TYPE, "noValue"))
    declare_own_prefix(parent, kind.tag, edit)
    if displaced:
        removals = (remove_node(old_child.node) for old_child in displaced)
        return edit.add(parent.file, [*removals, insert_child(parent.node, node, displaced[-1].node)])
    return edit.add(parent.file, [insertion(parent, outermost.within, node)])


def add_children(parent: Element, nodes: Sequence[NewNode], edit: Edit) -> Edit:
    """Plan adding several children, which are given in the order of the schema."""
    for node in nodes:
        declare_prefixes_of(node, parent, edit)
    if parent.node.is_self_closing and nodes:  # It can be opened only once.
        return edit.add(
            parent.file, [insert_child(parent.node, [as_child_of(parent.node, new) for new in nodes], None)]
        )
    return edit.add(parent.file, [insertion(parent, (), node) for node in nodes])


def _displaced_by(kind: Kind, parent: Element) -> list[Element]:
    """Return the elements that a new one replaces, because their group holds only one."""
    groups = (group for group in parent.kind.groups if group.is_single and kind in group.kinds)
    return [child for group in groups for child in parent.of_kind(*group.kinds)]


def kinds_down_to(parent: Element, kind: Kind) -> list[Kind]:
    """Return the kinds on the path from a child of the parent down to `kind`."""
    if kind in parent.kind.child_kinds or kind not in _CONTAINERS:
        return [kind]
    is_old = kind is kinds.CUBE and has_old_spelling(parent.node)
    return [*kinds_down_to(parent, kinds.DATA_MART_MODEL if is_old else _CONTAINERS[kind]), kind]


def home_for(kind: Kind, near: Element) -> Element | None:
    """Return the element that becomes the parent of a new one of this kind when `near` is selected."""
    if parent := next((ancestor for ancestor in near.lineage() if kind in ancestor.kind.child_kinds), None):
        return parent
    if near.root.kind is not kinds.MONITOR:
        return None
    return _first_parent(kind, near.root) or (home_for(_CONTAINERS[kind], near) if kind in _CONTAINERS else None)


def _first_parent(kind: Kind, within: Element) -> Element | None:
    """Return the first element that can hold this kind.

    The menus ask at every keystroke, so branches that cannot hold it are skipped.
    """
    if kind in within.kind.child_kinds:
        return within
    parents = (_first_parent(kind, child) for child in within.children if kind in child.kind.descendant_kinds)
    return next(filter(None, parents), None)


def is_movable(element: Element | None) -> bool:
    """Tell whether the user may delete, cut or move the element."""
    if element is None or element.parent is None:
        return False
    return any(element.kind in group.kinds and not group.is_fixed for group in element.parent.kind.groups)


def remove(element: Element) -> Edit:
    assert element.parent
    edit = Edit(f"Delete {element.name if element.kind.identifier else element.kind.noun}")
    siblings = element.parent.of_kind(element.kind)
    if element.kind.is_listed and len(siblings) > 1:
        edit.leads_to = Place.of(siblings[min(siblings.index(element), len(siblings) - 2)])
    elif element.kind.is_listed and element.parent.kind in kinds.FIXED_IDS:
        edit.leads_to = Place.of(element.root)
    else:
        edit.leads_to = Place.of(element.parent.owner)
    return edit.add(element.file, [remove_node(outermost_emptied(element.node, element.parent))])


def remove_blank_rows(element: Element) -> Edit:
    """Plan removing the rows in which nothing has been filled in, such as the one that a new counter begins with."""
    return Edit("").add(element.file, [remove_node(row.node) for row in element.children if is_blank(row)])


def is_blank(row: Element) -> bool:
    """Tell whether nothing is filled in anywhere in a row, and it holds no comment either."""

    def is_empty(node: Node) -> bool:
        has_values = any(value.text.strip() for value in node.attributes.values())
        return not has_values and (all(map(is_empty, node.children)) if node.children else not node.content.raw.strip())

    return is_empty(row.node) and "<!--" not in row.node.content.raw


def siblings_of(element: Element) -> list[Element]:
    """Return the elements among which one can move: those of its kind, or all rules, since they take turns."""
    alike = rule_kinds.RULES if element.kind in rule_kinds.RULES else (element.kind,)
    return element.parent.of_kind(*alike) if element.parent else []


def move(element: Element, position: int) -> Edit:
    """Plan moving an element to another position among its siblings."""
    siblings = siblings_of(element)
    own = siblings.index(element)
    if position == own or position not in range(len(siblings)):
        raise InputError(f"{element.name} cannot move further.")
    before = [sibling for sibling in siblings if sibling is not element][:position]
    step = element.kind.tag, sum(sibling.kind is element.kind for sibling in before)
    edit = Edit(f"Move {element.name}", leads_to=Place(element.file, (*element.address[:-1], step)))
    return edit.add(element.file, move_node(element.node, siblings[position].node, is_after=position > own))
