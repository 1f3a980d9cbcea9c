"""Adds and removes elements."""

from bamstudio.document.rewriting import NewNode, remove_node
from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.placing import insertion, outermost_emptied
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Kind


def add_child(parent: Element, kind: Kind, new: NewNode | None = None, edit: Edit | None = None) -> Edit:
    edit = edit or Edit(f"Add {kind.label.lower()}")
    edit.leads_to = Place(parent.file, (*parent.address, (kind.tag, len(parent.of_kind(kind)))))
    return edit.add(parent.file, [insertion(parent, kind.within, new or NewNode(kind.tag))])


def remove(element: Element) -> Edit:
    assert element.parent
    edit = Edit(f"Delete {element.name if element.kind.is_listed else element.kind.label.lower()}")
    edit.leads_to = Place.of(element.parent.owner)
    return edit.add(element.file, [remove_node(outermost_emptied(element.node, element.parent))])
