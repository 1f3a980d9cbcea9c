"""Some elements of a model, measured and laid out with the links among them. Any thread can make it."""

from collections.abc import Hashable

from PySide6.QtGui import QFont, QFontMetricsF

from bamstudio.model.elements import Element, document_order
from bamstudio.project.loading import Project
from bamstudio.ui.flow.items import label_size, node_size
from bamstudio.ui.flow.layout import Box, Edge, Node, lay_out

_NESTING_MARGIN = 7


class Picture:
    def __init__(self, project: Project, elements: set[Element], font: QFont) -> None:
        self.project = project
        metrics = QFontMetricsF(font)
        ordered, links = sorted(elements, key=document_order), project.flow.links(elements)
        contexts = sorted(set(map(_band_of, ordered)), key=document_order)
        numbers: dict[Hashable, int] = {each: at for group in (ordered, contexts) for at, each in enumerate(group)}
        drawing = lay_out(
            [Node(node_size(each, metrics), numbers[_band_of(each)]) for each in ordered],
            [
                Edge(numbers[link.source], numbers[link.target], link.drives, label_size(link.label, metrics))
                for link in links
            ],
        )
        self.boxes = dict(zip(ordered, drawing.boxes, strict=True))
        self.routes = list(zip(links, drawing.routes, strict=True))
        self.bands = {contexts[number]: box for number, box in drawing.bands.items()}
        for context in reversed(contexts):
            self._enclose_nested(context)

    def _enclose_nested(self, context: Element) -> None:
        if inner := [self.bands[each] for each in context.children if each in self.bands]:
            top, left = self.bands[context].y, min(box.x for box in inner) - _NESTING_MARGIN
            width = max(box.width for box in inner) + 2 * _NESTING_MARGIN
            self.bands[context] = Box(left, top, width, inner[-1].y + inner[-1].height + _NESTING_MARGIN - top)


def _band_of(element: Element) -> Element:
    """Cubes and diagrams are in no context."""
    return element.context or element.parent or element
