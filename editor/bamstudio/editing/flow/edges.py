"""This module says what an edge of the flow consists of, and plans deleting, moving and changing it."""

from typing import NamedTuple

from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.quick_fix import QuickFix
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.model.elements import Element


class EdgePart(NamedTuple):
    """An edge part is one row or expression by which the edge's target names its source."""

    text: str
    place: Place
    is_read: bool
    """If this is true, the source is only read inside a longer expression."""


def edge_parts(snapshot: ProjectSnapshot, source: Element, target: Element) -> list[EdgePart]:
    """Return what an edge consists of."""
    return []


def delete_edge(snapshot: ProjectSnapshot, source: Element, target: Element) -> Edit:
    """Plan removing an edge. For a read that cannot be taken out, the edit only leads to the expression."""
    return Edit("Delete link")


def meaning_choices(snapshot: ProjectSnapshot, source: Element, target: Element) -> list[QuickFix]:
    """Return the other things that an edge could mean, such as a stop in place of a start."""
    return []


def move_choices(
    snapshot: ProjectSnapshot, source: Element, target: Element, new_source: Element, new_target: Element
) -> list[QuickFix]:
    """Return the ways to move one end of an edge. If the edge can keep its meaning, that is the only way."""
    return []
