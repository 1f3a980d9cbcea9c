"""This module defines what is selected on the canvas."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QPointF

from bamstudio.editing.edit import Place
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.model.elements import Element
from bamstudio.ui.flow.counterparts import counterparts
from bamstudio.ui.flow.marks import Ends


class Chosen(NamedTuple):
    """This holds the selected nodes or the selected edge, as elements of one snapshot."""

    nodes: Sequence[Element] = ()
    edge: Ends | None = None

    def carried(self, drawn: ProjectSnapshot, later: ProjectSnapshot) -> "Chosen":
        """Return the same choice in a later snapshot, without what is gone there."""
        return _chosen(counterparts(drawn, later, self.nodes), counterparts(drawn, later, self.edge or ()))


class Selection(Place):
    """A selection is the session's place, together with all the nodes or the edge that are selected on the canvas.

    Other views take it for an ordinary place. An undo step keeps it as its place, and so restores all of it.
    """

    nodes: tuple[Place, ...] = ()
    edge: tuple[Place, ...] = ()
    corner: QPointF | None = None
    """If this is set, the canvas scrolls back to where this point of the scene was at its top left."""
    sibling_counts: tuple[int, ...] = ()
    """This says how many siblings each of the elements had. Their addresses hold only while they have that many."""


def selection_of(chosen: Chosen, around: Place, corner: QPointF | None = None) -> Selection:
    """Return the selection of some nodes or of an edge. Its place is `around` if there are none.

    For an edge, other views show the target, which is where the link is written.
    """
    elements = chosen.edge or chosen.nodes
    selection = Selection(*(Place.of(elements[-1].owner) if elements else around))
    selection.nodes, selection.edge = tuple(map(Place.of, chosen.nodes)), tuple(map(Place.of, chosen.edge or ()))
    selection.corner, selection.sibling_counts = corner, _sibling_counts(elements)
    return selection


def chosen_in(snapshot: ProjectSnapshot, place: Place, is_indirect: bool) -> Chosen:
    """Return what the session's place selects on the canvas."""
    if isinstance(place, Selection):
        chosen = _chosen(*([snapshot.element(each) for each in places] for places in (place.nodes, place.edge)))
        if _sibling_counts(chosen.edge or chosen.nodes) == place.sibling_counts:
            return chosen
        # An edit in another view leaves the session at its one element. A redo may have deleted what was selected.
        is_indirect = len(place.nodes) != 1 or place.corner is not None
    element = None if is_indirect else snapshot.nearest(place)
    return Chosen([element.owner] if element else [])


def _chosen(nodes: list[Element | None], ends: list[Element | None]) -> Chosen:
    source, target = ends or (None, None)
    return Chosen(list(filter(None, nodes)), (source, target) if source and target else None)


def _sibling_counts(elements: Sequence[Element]) -> tuple[int, ...]:
    parents = dict.fromkeys((element.owner.parent, element.owner.kind) for element in elements)
    return tuple(len(parent.of_kind(kind)) for parent, kind in parents if parent)
