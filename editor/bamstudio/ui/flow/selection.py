"""This module defines what is selected on the canvas."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF

from bamstudio.editing.edit import Place
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.model.elements import Element


class Selection(Place):
    """A selection is the session's place, together with all the nodes or the edge that are selected on the canvas.

    Other views take it for an ordinary place. An undo step keeps it as its place, and so restores all of it.
    """

    nodes: tuple[Place, ...] = ()
    edge: tuple[Place, Place] | None = None
    corner: QPointF | None = None
    """If this is set, the canvas scrolls back to where this point of the scene was at its top left."""
    element_count = 0
    """This is how many elements the model had. The addresses of the nodes hold only while it has that many."""


def selection_at(
    place: Place,
    snapshot: ProjectSnapshot,
    nodes: Sequence[Element] = (),
    edge: tuple[Element, Element] | None = None,
    corner: QPointF | None = None,
) -> Selection:
    selection = Selection(*place)
    selection.nodes = tuple(map(Place.of, nodes))
    selection.edge = (Place.of(edge[0]), Place.of(edge[1])) if edge else None
    selection.corner, selection.element_count = corner, _element_count(snapshot)
    return selection


def selected_in(
    snapshot: ProjectSnapshot, place: Place, is_indirect: bool
) -> tuple[list[Element], tuple[Element, Element] | None]:
    """Return the selected elements, and the ends of the selected edge."""
    if isinstance(place, Selection) and place.element_count == _element_count(snapshot):
        source, target = map(snapshot.element, place.edge) if place.edge else (None, None)
        return list(filter(None, map(snapshot.element, place.nodes))), (source, target) if source and target else None
    element = None if is_indirect else snapshot.nearest(place)
    return [element.owner] if element else [], None


def _element_count(snapshot: ProjectSnapshot) -> int:
    outline = snapshot.outlines.get(snapshot.path)
    return len(outline.elements) if outline else 0
