"""This module assigns each element of the flow to a band: one for each context, and others for what is in none."""

from enum import IntEnum
from typing import NamedTuple

from bamstudio.analysis.binding_links import is_source
from bamstudio.model import connectivity_kinds as declared
from bamstudio.model import kinds
from bamstudio.model.elements import Element
from bamstudio.project.loading import Project
from bamstudio.ui.kit.icons import ICON_STYLES, IconStyle, icon_style_of


class Side(IntEnum):
    """Bands are stacked in three columns: what feeds the contexts, the contexts, and what is made of them."""

    INPUTS = 0
    CONTEXTS = 1
    RESULTS = 2


class Band(NamedTuple):
    """A band is a titled area of the flow drawing that holds related elements."""

    key: str
    side: Side
    rank: float
    """This orders the bands of one side from top to bottom."""
    title: str
    look: IconStyle
    holder: Element | None = None
    """This is the context that the band stands for, if any."""


_INCOMING = Band("in", Side.INPUTS, 0, "Messages in", ICON_STYLES[declared.INBOUND_BINDING])
_SHARED = Band("shared", Side.INPUTS, 1, "Tables and functions", ICON_STYLES[kinds.TABLE])
_OUTGOING = Band("out", Side.RESULTS, 2e12, "Messages out", ICON_STYLES[declared.OUTBOUND_BINDING])
_VIEWS = Band("views", Side.RESULTS, 1e12, "Cubes and diagrams", ICON_STYLES[kinds.CUBE])


def band_of(element: Element, project: Project) -> Band:
    """Return the band in which an element is drawn."""
    if element.context:
        return band_for(element.context)
    if element.kind in (*declared.ENDPOINTS, *declared.BINDINGS):
        is_incoming = element.kind is declared.INBOUND_BINDING or is_source(element, project.analysis)
        return _INCOMING if is_incoming else _OUTGOING
    return _SHARED if element.parent is element.root else _VIEWS


def band_for(context: Element) -> Band:
    """Return the band that stands for a context, titled with its path."""
    title = " / ".join(ancestor.name for ancestor in reversed(list(context.lineage())) if ancestor.context)
    side = Side.RESULTS if context.kind is kinds.KPI_CONTEXT else Side.CONTEXTS
    return Band(context.path, side, context.node.start, " ".join(title.split()), icon_style_of(context), context)
