"""Some elements of a model, measured and laid out with the links among them. Any thread can make it."""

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
    def __init__(self, project: Project, elements: set[Element], font: QFont) -> None:
        self.project = project
        metrics = QFontMetricsF(font)
        ordered, links = sorted(elements, key=document_order), project.flow.links(elements)
        band_by_element = {each: band_of(each, project) for each in ordered}
        bands = sorted(set(band_by_element.values()), key=lambda band: band.rank)
        numbers: dict[Hashable, int] = {each: at for group in (ordered, bands) for at, each in enumerate(group)}
        drawing = lay_out(
            [LayoutNode(node_size(each, metrics), numbers[band_by_element[each]]) for each in ordered],
            [
                LayoutEdge(
                    numbers[link.source], numbers[link.target], self._is_firm(link), label_size(link.label, metrics)
                )
                for link in links
            ],
        )
        self.boxes = dict(zip(ordered, drawing.boxes, strict=True))
        self.routes = list(zip(links, drawing.routes, strict=True))
        self.bands = {bands[number]: box for number, box in drawing.bands.items()}
        for band in reversed(bands):
            self._enclose_nested(band)

    def _is_firm(self, link: FlowEdge) -> bool:
        """An endpoint that both gives and takes closes a circle, in which the way back should run backwards."""
        return link.drives and not is_source(link.target, self.project.analysis)

    def _enclose_nested(self, band: Band) -> None:
        nested = band.holder.of_kind(*kinds.CONTEXTS) if band.holder else []
        if inner := [self.bands[each] for each in map(band_for, nested) if each in self.bands]:
            top, left = self.bands[band].y, min(box.x for box in inner) - _NESTING_MARGIN
            width = max(box.width for box in inner) + 2 * _NESTING_MARGIN
            self.bands[band] = Box(left, top, width, inner[-1].y + inner[-1].height + _NESTING_MARGIN - top)
