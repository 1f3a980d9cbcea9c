"""Adds, moves and removes elements."""

from bamstudio.document.rewriting import NewNode, move_node, remove_node
from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.placing import insertion, outermost_emptied
from bamstudio.editing.templates import new_element
from bamstudio.editing.values import declare_own_prefix, field_replacements
from bamstudio.errors import InputError
from bamstudio.model import definition_kinds, kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Kind


def add_child(parent: Element, kind: Kind, new: NewNode | None = None, edit: Edit | None = None) -> Edit:
    edit = edit or Edit(f"Add {kind.label.lower()}")
    address = (*parent.address, (kind.tag, len(parent.of_kind(kind))))
    edit.leads_to = Place(parent.file, address, next(iter(kind.fields), None))
    if kind is definition_kinds.FIELD is parent.kind and not parent.children:
        edit.add(parent.file, field_replacements(parent, definition_kinds.TYPE, "noValue"))
    declare_own_prefix(parent, kind.tag, edit)
    return edit.add(parent.file, [insertion(parent, kind.within, new or new_element(parent, kind, edit))])


def home_for(kind: Kind, near: Element) -> Element | None:
    """The element that takes a new one of this kind when `near` is selected."""
    if home := next((each for each in near.lineage() if kind in each.kind.child_kinds), None):
        return home
    if kind in kinds.CONTEXT.child_kinds:
        return next((each for each in near.root.walk() if kind in each.kind.child_kinds), None)
    return None


def is_movable(element: Element | None) -> bool:
    """Whether it is a user's to delete, cut or move."""
    parent = element.parent if element else None
    return bool(
        element and parent and any(element.kind in each.kinds and not each.is_fixed for each in parent.kind.groups)
    )


def remove(element: Element) -> Edit:
    assert element.parent
    edit = Edit(f"Delete {element.name if element.kind.identifier else element.kind.label.lower()}")
    siblings = element.parent.of_kind(element.kind)
    if element.kind.is_listed and len(siblings) > 1:
        edit.leads_to = Place.of(siblings[min(siblings.index(element), len(siblings) - 2)])
    else:
        edit.leads_to = Place.of(element.root if element.parent.kind is kinds.DETAILS else element.parent.owner)
    return edit.add(element.file, [remove_node(outermost_emptied(element.node, element.parent))])


def move(element: Element, position: int) -> Edit:
    """To another position among its siblings of the same kind."""
    assert element.parent
    siblings = element.parent.of_kind(element.kind)
    own = siblings.index(element)
    if position == own or position not in range(len(siblings)):
        raise InputError(f"{element.name} cannot move further.")
    edit = Edit(f"Move {element.name}", leads_to=Place.of(siblings[position]))
    return edit.add(element.file, move_node(element.node, siblings[position].node, is_after=position > own))
