"""This module decides where new XML goes in its parent, so that the file keeps the order of the schema."""

from collections.abc import Sequence

from bamstudio.document.nodes import Node
from bamstudio.document.rewriting import NewNode, insert_child
from bamstudio.document.text import Replacement
from bamstudio.model.elements import Element


def insertion(element: Element, wrappers: Sequence[str], new: NewNode) -> Replacement:
    """Put a node inside an element, and add those of its wrappers that are missing."""
    parent, missing = element.node, list(wrappers)
    while missing and (wrapper := parent.find(missing[0])):
        parent, missing = wrapper, missing[1:]
    new = new.inside(missing)
    return insert_child(parent, as_child_of(parent, new), predecessor(element, parent, new.tag))


def as_child_of(parent: Node, new: NewNode) -> NewNode:
    """Return a new node with the prefix that a parent's children have."""
    # The root of a model has a prefix that its children lack. In a .cbe file, all may have one.
    return new.prefixed(parent.written_tag.removesuffix(parent.tag) if ":" not in parent.tag else "")


def predecessor(element: Element, parent: Node, tag: str) -> Node | None:
    """Return the child of `parent` after which a new node with this tag belongs, or None if it goes first."""
    if same := [child for child in parent.children if child.tag == tag]:
        return same[-1]
    order = element.kind.tag_order if parent is element.node else [tag]
    later = order[order.index(tag) + 1 :]
    if order[0] == tag == "description":
        return None
    found = None
    for child in parent.children:
        if child.tag in later:
            break
        found = child
    return found


def outermost_emptied(node: Node, element: Element) -> Node:
    """Return the node to remove: this one, or its outermost wrapper in the element that holds nothing else."""
    while node.parent and node.parent is not element.node and _holds_only(node.parent, node):
        node = node.parent
    return node


def _holds_only(wrapper: Node, node: Node) -> bool:
    source = node.source
    around = source[wrapper.content_start : node.start] + source[node.end : wrapper.content_end]
    return not wrapper.attributes and not around.strip()
