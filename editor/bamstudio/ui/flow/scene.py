"""This module turns a laid-out picture of the flow into graphics items."""

from collections.abc import Iterator

from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QGraphicsScene

from bamstudio.model.elements import Element
from bamstudio.ui.flow.items import BandItem, EdgeItem, NodeItem
from bamstudio.ui.flow.picture import Picture

_MARGIN = 12


class FlowScene(QGraphicsScene):
    """A flow scene holds the graphics items of one picture, and highlights or fades them."""

    def __init__(self, picture: Picture) -> None:
        """Create the scene, which stays empty until the iterator from `add_items` has been consumed."""
        super().__init__()
        self.picture = picture
        self.nodes: dict[Element, NodeItem] = {}
        self.edges: list[EdgeItem] = []
        self._bands: list[BandItem] = []
        whole = QRectF(0, 0, 1, 1)
        for box in picture.bands.values():
            whole |= QRectF(*box)
        self.setSceneRect(whole.adjusted(-_MARGIN, -_MARGIN, _MARGIN, _MARGIN))

    def add_items(self) -> Iterator[None]:
        """Add the items, yielding after each one so that a large scene can be built in time slices."""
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
        """Highlight the chosen element's node, its own edges and the edges of everything that it drives."""
        for element, node in self.nodes.items():
            node.is_chosen = element is chosen
        reached = self.picture.project.flow.affected_by(chosen) if chosen and chosen in self.nodes else set()
        for edge in self.edges:
            edge.set_highlighted(chosen in edge.link[:2] or (edge.link.drives and edge.link.source in reached))
        self.update()

    def highlight_path(self, path: set[Element]) -> None:
        """Highlight the nodes of these elements and the driving edges between them."""
        for element, node in self.nodes.items():
            node.is_chosen = element in path
        for edge in self.edges:
            edge.set_highlighted(edge.link.drives and path.issuperset(edge.link[:2]))
        self.update()

    def fade_all_but(self, kept: set[Element] | None) -> None:
        """Fade every node except those of the kept elements. With None, no node is faded."""
        for element, node in self.nodes.items():
            node.is_faded = kept is not None and element not in kept
        self.update()
