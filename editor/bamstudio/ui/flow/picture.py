"""This module measures a model's elements and lays them out for the flow drawing."""

from collections.abc import Hashable

from PySide6.QtGui import QFont, QFontMetricsF

from bamstudio.analysis.binding_links import is_source
from bamstudio.flow.graph import FlowEdge
from bamstudio.model import kinds
from bamstudio.model.elements import Element, document_order
from bamstudio.project.loading import Project
from bamstudio.ui.flow.bands import Band, band_for, band_of
from bamstudio.ui.flow.items import label_size, node_size
from bamstudio.ui.flow.layout import Box, LayoutEdge, LayoutNode, lay_out

_NESTING_MARGIN = 7


class Picture:
    """A picture holds the positions of some elements, their links and their bands. Any thread can build one."""

    def __init__(self, project: Project, elements: set[Element], font: QFont) -> None:
        self.project = project
        metrics = QFontMetricsF(font)
        ordered, links = sorted(elements, key=document_order), project.flow.links(elements)
        band_by_element = {element: band_of(element, project) for element in ordered}
        bands = sorted(set(band_by_element.values()), key=lambda band: band.rank)
        numbers: dict[Hashable, int] = {member: at for group in (ordered, bands) for at, member in enumerate(group)}
        drawing = lay_out(
            [LayoutNode(node_size(element, metrics), numbers[band_by_element[element]]) for element in ordered],
            [
                LayoutEdge(
                    numbers[link.source], numbers[link.target], self._is_strong(link), label_size(link.label, metrics)
                )
                for link in links
            ],
        )
        self.boxes = dict(zip(ordered, drawing.boxes, strict=True))
        self.routes = list(zip(links, drawing.routes, strict=True))
        self.bands = {bands[number]: box for number, box in drawing.bands.items()}
        for band in reversed(bands):
            self._enclose_nested(band)

    def _is_strong(self, link: FlowEdge) -> bool:
        """Return whether the layout should keep this link running from left to right.

        An endpoint that both sends and receives closes a cycle, in which the link back to it should run backwards.
        """
        return link.drives and not is_source(link.target, self.project.analysis)

    def _enclose_nested(self, band: Band) -> None:
        """Enlarge a context's band so that it surrounds the bands of its nested contexts."""
        nested = band.holder.of_kind(*kinds.CONTEXTS) if band.holder else []
        if inner := [self.bands[child] for child in map(band_for, nested) if child in self.bands]:
            top, left = self.bands[band].y, min(box.x for box in inner) - _NESTING_MARGIN
            width = max(box.width for box in inner) + 2 * _NESTING_MARGIN
            self.bands[band] = Box(left, top, width, inner[-1].y + inner[-1].height + _NESTING_MARGIN - top)
