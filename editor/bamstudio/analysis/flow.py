"""The monitoring flow: which elements drive which, and which only read others."""

from typing import NamedTuple

import networkx as nx

from bamstudio.analysis.causes import Causes
from bamstudio.analysis.reads import inbound_events_read, values_read
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element

_NODE_KINDS = (kinds.INBOUND, kinds.TRIGGER, kinds.OUTBOUND, *kinds.VALUES, *kinds.SCHEDULES)
_LABELS = {
    kinds.INCREMENT: "+1",
    kinds.DECREMENT: "\N{MINUS SIGN}1",
    kinds.SET_TO_ZERO: "zero",
    kinds.START: "start",
    kinds.STOP: "stop",
    kinds.RESET: "reset",
}


class Link(NamedTuple):
    source: Element
    target: Element
    drives: bool
    label: str


class Flow:
    def __init__(self, causes: Causes) -> None:
        analysis = causes.analysis
        self.graph: nx.DiGraph[Element] = nx.DiGraph()
        self.graph.add_nodes_from(analysis.model.of_kind(*_NODE_KINDS))
        for schedule in analysis.model.of_kind(*kinds.SCHEDULES):
            self._connect(schedule, schedule.owner, drives=True)
        for effect, its_causes in causes.causes.items():
            for cause in its_causes:
                self._connect(cause, effect.owner, drives=True, label=_LABELS.get(effect.kind))
        for (element, field), term in analysis.terms.items():
            # Every inbound event reads the key; drawing that would only bury the flow in lines.
            if field is not fields.CORRELATION:
                for source in (*values_read(term), *inbound_events_read(term)):
                    if source is not element.owner:
                        self._connect(source, element.owner, drives=False)

    def links(self, nodes: set[Element]) -> list[Link]:
        return [
            Link(source, target, data["drives"], ", ".join(data["labels"]))
            for source, target, data in self.graph.edges(data=True)
            if source in nodes and target in nodes
        ]

    def within(self, container: Element) -> set[Element]:
        return {node for node in self.graph if node.is_within(container)}

    def around(self, element: Element) -> set[Element]:
        """The element, all that drives it and all that it drives, and what it reads or is read by."""
        driving = nx.subgraph_view(self.graph, filter_edge=lambda source, target: self.graph[source][target]["drives"])
        neighbours = set(nx.all_neighbors(self.graph, element))
        return {element} | nx.ancestors(driving, element) | nx.descendants(driving, element) | neighbours

    def _connect(self, source: Element, target: Element, drives: bool, label: str | None = None) -> None:
        if not self.graph.has_edge(source, target):
            self.graph.add_edge(source, target, drives=drives, labels=[])
        if label:
            self.graph[source][target]["labels"].append(label)
