"""Some elements of a model, laid out with the links among them."""

from collections.abc import Hashable

from PySide6.QtWidgets import QGraphicsScene

from bamstudio.analysis.flow import Flow
from bamstudio.analysis.summaries import summary
from bamstudio.editing.study import Study
from bamstudio.model.elements import Element, document_order
from bamstudio.ui.flow.items import BandItem, EdgeItem, NodeItem, label_size, node_size
from bamstudio.ui.flow.layout import Edge, Node, lay_out
from bamstudio.ui.kit import widgets
from bamstudio.validation.problems import worst


class FlowScene(QGraphicsScene):
    def __init__(self, study: Study, flow: Flow, elements: set[Element]) -> None:
        super().__init__()
        assert study.project
        self.study = study
        ordered, links = sorted(elements, key=document_order), flow.links(elements)
        contexts = sorted({each.context for each in ordered if each.context}, key=document_order)
        numbers: dict[Hashable, int] = {each: at for group in (ordered, contexts) for at, each in enumerate(group)}
        drawing = lay_out(
            [Node(node_size(each), numbers[each.context]) for each in ordered],
            [Edge(numbers[link.source], numbers[link.target], link.drives, label_size(link.label)) for link in links],
        )
        self.nodes = {each: NodeItem(each, box) for each, box in zip(ordered, drawing.boxes, strict=True)}
        self.edges = list(map(EdgeItem, links, drawing.routes))
        self._bands = [BandItem(contexts[number], box) for number, box in drawing.bands.items()]
        for element, node in self.nodes.items():
            node.severity = worst(study.problems_of(element))
            node.setToolTip(widgets.tooltip(summary(element.owner, study.project.causes)))
        for item in (*self._bands, *self.edges, *self.nodes.values()):
            self.addItem(item)
        self.setSceneRect(self.itemsBoundingRect().adjusted(-12, -12, 12, 12))

    def choose(self, chosen: Element | None) -> None:
        for element, node in self.nodes.items():
            node.is_chosen = element is chosen
        for edge in self.edges:
            edge.light(chosen in edge.link[:2])
        self.update()
