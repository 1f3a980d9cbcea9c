"""This module assigns each element of the flow to a band: one for each context, and others for what is in none."""

from typing import NamedTuple

from bamstudio.analysis.binding_links import is_source
from bamstudio.model import connectivity_kinds as declared
from bamstudio.model import kinds
from bamstudio.model.elements import Element
from bamstudio.project.loading import Project
from bamstudio.ui.kit.icons import ICON_STYLES, IconStyle, icon_style_of


class Band(NamedTuple):
    """A band is a titled horizontal strip of the flow drawing that holds related elements."""

    rank: tuple[int, int]
    """This sort key orders the bands from top to bottom."""
    title: str
    look: IconStyle
    holder: Element | None = None
    """This is the context or other container that the band stands for, or None for the fixed bands."""


_INCOMING = Band((0, 0), "Messages in", ICON_STYLES[declared.INBOUND_BINDING])
_SHARED = Band((1, 0), "Tables and functions", ICON_STYLES[kinds.TABLE])
_OUTGOING = Band((3, 0), "Messages out", ICON_STYLES[declared.OUTBOUND_BINDING])


def band_of(element: Element, project: Project) -> Band:
    """Return the band in which an element is drawn."""
    if element.kind in (*declared.ENDPOINTS, *declared.BINDINGS):
        return (
            _INCOMING if element.kind is declared.INBOUND_BINDING or is_source(element, project.analysis) else _OUTGOING
        )
    if element.parent is element.root:
        return _SHARED
    return band_for(element.context or element.parent or element)  # Cubes and diagrams are in no context.


def band_for(holder: Element) -> Band:
    """Return the band that stands for a context or other container, titled with its path."""
    title = (
        " / ".join(ancestor.name for ancestor in reversed(list(holder.lineage())) if ancestor.context) or holder.name
    )
    return Band((2, holder.node.start), title, icon_style_of(holder), holder)
