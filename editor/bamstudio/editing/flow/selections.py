"""This module plans deleting, copying, pasting and duplicating several nodes at once."""

from collections.abc import Sequence

from bamstudio.editing.edit import Edit
from bamstudio.editing.edits import copy_paste, structure
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.model.elements import Element


def delete_nodes(snapshot: ProjectSnapshot, nodes: Sequence[Element]) -> Edit:
    """Plan removing nodes together with the links that lead from them."""
    return structure.remove(nodes[0])


def copied_nodes(nodes: Sequence[Element]) -> str:
    """Return the nodes' XML for the clipboard."""
    return copy_paste.copied(nodes[0])


def holds_nodes(text: str) -> bool:
    """Tell whether the clipboard's text is elements of a model, as opposed to sample events."""
    return copy_paste.kind_in(text) is not None


def paste_nodes(snapshot: ProjectSnapshot, near: Element, text: str) -> Edit:
    """Plan inserting copied nodes in the context of `near`. The copies are linked to each other as the originals."""
    return copy_paste.paste(snapshot, near, text)


def duplicate_nodes(snapshot: ProjectSnapshot, nodes: Sequence[Element]) -> Edit:
    return copy_paste.duplicate(snapshot, nodes[0])
