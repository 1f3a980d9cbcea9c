"""A picture of the flow as items that a view can show."""

from collections.abc import Iterator

from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QGraphicsScene

from bamstudio.model.elements import Element
from bamstudio.ui.flow.items import BandItem, EdgeItem, NodeItem
from bamstudio.ui.flow.picture import Picture

_MARGIN = 12


class FlowScene(QGraphicsScene):
    def __init__(self, picture: Picture) -> None:
        """It is empty until `filling` has been gone through."""
        super().__init__()
        self.picture = picture
        self.nodes: dict[Element, NodeItem] = {}
        self.edges: list[EdgeItem] = []
        self._bands: list[BandItem] = []
        whole = QRectF(0, 0, 1, 1)
        for box in picture.bands.values():
            whole |= QRectF(*box)
        self.setSceneRect(whole.adjusted(-_MARGIN, -_MARGIN, _MARGIN, _MARGIN))

    def filling(self) -> Iterator[None]:
        """One step for each item, so that a large scene can be made in slices."""
        for band, box in self.picture.bands.items():
            self._bands.append(BandItem(band, box))
            self.addItem(self._bands[-1])
            yield
        for element, box in self.picture.boxes.items():
            self.nodes[element] = NodeItem(element, box)
            self.addItem(self.nodes[element])
            yield
        for link, route in self.picture.routes:
            self.edges.append(EdgeItem(link, route))
            self.addItem(self.edges[-1])
            yield

    def choose(self, chosen: Element | None) -> None:
        for element, node in self.nodes.items():
            node.is_chosen = element is chosen
        reached = self.picture.project.flow.driven_by(chosen) if chosen and chosen in self.nodes else set()
        for edge in self.edges:
            edge.light(chosen in edge.link[:2] or (edge.link.drives and edge.link.source in reached))
        self.update()

    def light_path(self, path: set[Element]) -> None:
        for element, node in self.nodes.items():
            node.is_chosen = element in path
        for edge in self.edges:
            edge.light(edge.link.drives and path.issuperset(edge.link[:2]))
        self.update()

    def fade_all_but(self, kept: set[Element] | None) -> None:
        for element, node in self.nodes.items():
            node.is_faded = kept is not None and element not in kept
        self.update()
