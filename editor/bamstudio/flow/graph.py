"""This module builds the monitoring flow, a graph of which elements drive others and which only read them."""

from functools import cached_property
from typing import NamedTuple

import networkx as nx

from bamstudio.analysis import binding_links
from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.causes import Causes
from bamstudio.analysis.reads import consulted_by, inbound_events_read, values_read
from bamstudio.errors import shortened
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.sentences.timers import schedule_text

_SUMMARIES = (kinds.KPI, kinds.CUBE, kinds.VISUALIZATION)
_NODE_KINDS = (
    kinds.INBOUND,
    kinds.TRIGGER,
    kinds.OUTBOUND,
    *kinds.VALUES,
    *kinds.TIMERS,
    *_SUMMARIES,
    *kinds.AGENTS,
    kinds.TABLE,
    kinds.PYTHON_FUNCTION,
)
_LABELS = {
    kinds.INCREMENT: "+1",
    kinds.DECREMENT: "\N{MINUS SIGN}1",
    kinds.SET_TO_ZERO: "zero",
    kinds.START: "start",
    kinds.STOP: "stop",
    kinds.RESET: "reset",
}


class FlowEdge(NamedTuple):
    """An edge says that its source drives its target or, if `drives` is false, is only joined to it, as by a read."""

    source: Element
    target: Element
    drives: bool
    label: str


def node_name(node: Element) -> str:
    """Return the label of a node: the element's name or, for a timer, its schedule in words."""
    return " ".join((shortened(schedule_text(node), 50) if node.kind in kinds.TIMERS else node.name).split())


class Flow:
    """A flow is the directed graph of a model's events, triggers, values, KPIs, agents and endpoints."""

    def __init__(self, causes: Causes) -> None:
        analysis = causes.analysis
        self.graph: nx.DiGraph[Element] = nx.DiGraph()
        self.graph.add_nodes_from(analysis.model.of_kind(*_NODE_KINDS, *binding_links.NODE_KINDS))
        self._connect_drivers(causes)
        self._connect_readers(analysis)

    def _connect_drivers(self, causes: Causes) -> None:
        for schedule in causes.analysis.model.of_kind(*kinds.TIMERS):
            self._connect(schedule, schedule.owner, drives=True)
        for effect, its_causes in causes.causes.items():
            for cause in its_causes:
                self._connect(cause, effect.owner, drives=True, label=_LABELS.get(effect.kind))
        for element, agents in causes.agents_of.items():
            for agent in agents:
                self._connect(agent, element, drives=True)
        for source, target in binding_links.links(causes.analysis):
            # An endpoint that is used both ways would make a cycle.
            self._connect(source, target, drives=not binding_links.is_source(target, causes.analysis))

    def _connect_readers(self, analysis: Analysis) -> None:
        for (element, _), source in analysis.targets.items():
            if source.kind in kinds.VALUES and element.owner.kind in _SUMMARIES:
                self._connect(source, element.owner, drives=element.owner.kind is kinds.KPI)
            elif element.kind is kinds.AFTER_DURATION:
                self._connect(source, element, drives=False)
            elif element.kind is kinds.SCORING_INPUT:
                self._connect(source, element.owner, drives=False)
        for (element, field), term in analysis.terms.items():
            # Every inbound event reads the key; drawing that would only bury the flow in lines.
            own = [] if field is fields.CORRELATION else [*values_read(term), *inbound_events_read(term)]
            for source in (*own, *consulted_by(term)):
                if source is not (reader := element if element.kind in kinds.DEADLINES else element.owner):
                    self._connect(source, reader, drives=reader.kind is kinds.KPI)

    def links(self, nodes: set[Element]) -> list[FlowEdge]:
        """Return the edges that have both ends among these nodes."""
        return [
            FlowEdge(source, target, data["drives"], ", ".join(data["labels"]))
            for source, target, data in self.graph.edges(data=True)
            if source in nodes and target in nodes
        ]

    def showing(self, centre: Element) -> set[Element]:
        """Return the nodes to show for a selected element.

        For a node, these are all that drive it or that it drives, and its other neighbours. For any other element, they
        are all nodes in its context or model, and the inputs of the KPIs among them.
        """
        if centre not in self.graph:
            inside = {node for node in self.graph if node.is_within(centre.context or centre.root)}
            return inside.union(*(self.graph.predecessors(node) for node in inside if node.kind is kinds.KPI))
        neighbours = set(nx.all_neighbors(self.graph, centre))
        return {centre} | nx.ancestors(self._driving, centre) | self.driven_by(centre) | neighbours

    def driven_by(self, node: Element) -> set[Element]:
        """Return all nodes that this node drives, directly or through others."""
        return nx.descendants(self._driving, node)

    @cached_property
    def _driving(self) -> "nx.DiGraph[Element]":
        driving: nx.DiGraph[Element] = nx.DiGraph()
        driving.add_nodes_from(self.graph)
        driving.add_edges_from(
            (source, target) for source, target, data in self.graph.edges(data=True) if data["drives"]
        )
        return driving

    def _connect(self, source: Element, target: Element, drives: bool, label: str | None = None) -> None:
        if not self.graph.has_edge(source, target):
            self.graph.add_edge(source, target, drives=drives, labels=[])
        if label:
            self.graph[source][target]["labels"].append(label)
