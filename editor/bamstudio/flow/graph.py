"""This module builds the monitoring flow, a graph of which elements drive others and which only read them."""

from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import networkx as nx

from bamstudio.analysis import binding_links
from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.causes import Causes
from bamstudio.analysis.names import UnresolvedPathError, base_of, follow
from bamstudio.analysis.reads import consulted_by, inbound_events_read, values_read
from bamstudio.analysis.rules import watched_values, watching_elements
from bamstudio.errors import shortened
from bamstudio.expressions import syntax
from bamstudio.expressions.errors import ExpressionError
from bamstudio.expressions.parser import parse
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element, RuleValue
from bamstudio.model.metamodel import Field, FieldKind
from bamstudio.model.relevance import is_relevant
from bamstudio.sentences.formulas import UNKNOWN, formula_text
from bamstudio.sentences.timers import schedule_text

_SUMMARIES = (kinds.KPI, kinds.CUBE, kinds.VISUALIZATION)
_NODE_KINDS = (
    kinds.INBOUND,
    kinds.TRIGGER,
    kinds.OUTBOUND,
    *kinds.VALUES,
    *rule_kinds.RULES,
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
    **{role: role.noun for role in rule_kinds.ROLES},
}
_WATCHED = {
    rule_kinds.CONDITION: "condition",
    rule_kinds.CLEARS_WHEN: "clears",
    rule_kinds.PAUSED_WHILE: "pause",
    fields.RUNS_WHILE: "while",
    **dict.fromkeys(rule_kinds.LIMITS, "limit"),
}
"""This has the labels of the edges from the values that these fields read."""
_UNDRAWN = (fields.CORRELATION, fields.ASSIGNED_FIELD, *kinds.CONTEXT.fields)


class FlowEdge(NamedTuple):
    """An edge says that its source drives its target or, if `drives` is false, is only joined to it, as by a read."""

    source: Element
    target: Element
    drives: bool
    label: str


def node_name(node: Element, causes: Causes | None = None) -> str:
    """Return the label of a node: the element's name or, for a timer, its schedule in words.

    With `causes`, the words for a deadline have names and readable durations in place of ids and expressions.
    """
    name = shortened(schedule_text(node), 50) if node.kind in kinds.TIMERS else node.name
    if causes and node.kind is kinds.AT_DEADLINE:
        name = "at its deadline"
    elif causes and node.kind is kinds.AFTER_DURATION:
        watched = causes.analysis.target(node, fields.WATCHED_STOPWATCH)
        duration = formula_text(node, fields.DUE_DURATION, causes).replace(UNKNOWN, "")
        name = f"when {watched.name if watched else 'a stopwatch'} reaches {duration or 'a duration'}"
    return " ".join(name.split())


class Flow:
    """A flow is the directed graph of a model's events, triggers, values, rules, KPIs, agents and endpoints."""

    def __init__(self, causes: Causes) -> None:
        analysis = causes.analysis
        self.graph: nx.DiGraph[Element] = nx.DiGraph()
        self.graph.add_nodes_from(analysis.model.of_kind(*_NODE_KINDS, *binding_links.NODE_KINDS))
        self._connect_drivers(causes)
        self._connect_readers(analysis)
        self._connect_watchers(analysis)
        self._connect_unchecked(analysis)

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
            if element.kind is kinds.CONTEXT:  # What Explore reads sets nothing off.
                continue
            # Every inbound event reads the key; drawing that would only bury the flow in lines.
            own = [] if field is fields.CORRELATION else [*values_read(term), *inbound_events_read(term)]
            for source in (*own, *consulted_by(term)):
                if source.owner is not (reader := element if element.kind in kinds.DEADLINES else element.owner):
                    self._connect(source, reader, drives=reader.kind is kinds.KPI, label=_WATCHED.get(field))

    def _connect_watchers(self, analysis: Analysis) -> None:
        """Mark the reads by which an update starts or stops the time that a rule or a stopwatch counts."""
        for watcher in watching_elements(analysis):
            for value in watched_values(watcher, analysis):
                if value.owner is not watcher:
                    self.graph[value.owner][watcher]["is_watched"] = True

    def _connect_unchecked(self, analysis: Analysis) -> None:
        """Add the edges of expressions that could not be checked, as when the model has no event definitions."""
        for element in analysis.model.elements:
            for field, text in element.texts.items():
                if field.kind is not FieldKind.EXPRESSION or (element, field) in analysis.terms or field in _UNDRAWN:
                    continue
                reader, sources = element.owner, _named_in(element, field, text)
                events = [source for source in sources if source.kind is kinds.INBOUND]
                is_driven = field is fields.MAP_VALUE and not element.get(fields.MAP_TRIGGER)
                for source in sources:
                    if source.owner is not reader and source.owner in self.graph and reader in self.graph:
                        self._connect(source, reader, drives=is_driven and source in events[:1])

    def links(self, nodes: set[Element]) -> list[FlowEdge]:
        """Return the edges that have both ends among these nodes."""
        return [
            FlowEdge(source, target, data["drives"] or data["is_watched"], ", ".join(data["labels"]))
            for source, targets in self.graph.adjacency()  # Its `edges` would leave a cycle for the collector.
            for target, data in targets.items()
            if source in nodes and target in nodes
        ]

    def inputs(self, node: Element) -> list[Element]:
        """Return what a node reads or is driven by. Triggers and timers, which only say when, are left out."""
        sources = self.graph.predecessors(node)
        return [source for source in sources if source.kind is not kinds.TRIGGER and source.kind not in kinds.TIMERS]

    def showing(self, centre: Element) -> set[Element]:
        """Return the nodes to show for a selected element.

        For a node, these are all that drive it or that it drives, and its other neighbours. For any other element, they
        are all nodes in its context or model, and the inputs of the KPIs among them.
        """
        if centre not in self.graph:
            inside = {node for node in self.graph if node.is_within(centre.context or centre.root)}
            return inside.union(*(self.graph.predecessors(node) for node in inside if node.kind is kinds.KPI))
        neighbours = set(nx.all_neighbors(self.graph, centre))
        return {centre} | nx.ancestors(self._affecting, centre) | self.affected_by(centre) | neighbours

    def driven_by(self, node: Element) -> set[Element]:
        """Return all nodes that this node drives within one cascade. A link from one of them to it would be a loop."""
        # Without a limit, networkx would count all the nodes of the view for each call.
        return set(nx.dfs_preorder_nodes(self._with_edges("drives"), node, depth_limit=len(self.graph))) - {node}

    def affected_by(self, node: Element) -> set[Element]:
        """Return all nodes that this node drives, directly or through others, also by way of a watched condition."""
        return nx.descendants(self._affecting, node)

    @cached_property
    def _affecting(self) -> "nx.DiGraph[Element]":
        return self._with_edges("drives", "is_watched")

    def _with_edges(self, *marks: str) -> "nx.DiGraph[Element]":
        """Return a view of the graph with just the edges that have one of these marks."""
        graph = self.graph
        view: nx.DiGraph[Element] = nx.subgraph_view(
            graph, filter_edge=lambda source, target: any(map(graph[source][target].get, marks))
        )
        return view

    def _connect(self, source: Element, target: Element, drives: bool, label: str | None = None) -> None:
        """Add an edge, or a label to it. A value of a rule has no node, and becomes a label on its rule's edge."""
        labels = [label]
        if isinstance(source, RuleValue):
            labels, source = [source.short_name, label], source.rule
        if not self.graph.has_edge(source, target):
            self.graph.add_edge(source, target, drives=drives, is_watched=False, labels={})
        self.graph[source][target]["labels"].update(dict.fromkeys(filter(None, labels)))


def _named_in(element: Element, field: Field, text: str) -> list[Element]:
    """Return the elements that the paths in an expression lead to, without regard to types or to events' fields."""
    base, named = base_of(element, field), []
    if base and is_relevant(element, field):
        with suppress(ExpressionError):
            for path in (part for part in parse(text).walk() if isinstance(part, syntax.Path)):
                with suppress(UnresolvedPathError):
                    named.append(follow(base, [step.name for step in path.steps], path.is_absolute)[0])
    return named
