"""This module sorts the changes between two models by the nodes and edges of their flows."""

from collections import defaultdict

from bamstudio.comparison.changes import ADDED, CHANGED, REMOVED, RENAMED, Change, Comparison
from bamstudio.flow.graph import Flow, FlowEdge, node_name
from bamstudio.model.elements import Element
from bamstudio.ui.flow.marks import Badge, EdgeMark, Ends, Ghosts, Layer, NodeMark
from bamstudio.ui.panes.changes import GLYPHS

_COLOURS = {ADDED: "good", REMOVED: "error", RENAMED: "info", CHANGED: "warning"}


class FlowChanges:
    """Flow changes say which nodes and edges are new or differ, and which are left only as ghosts."""

    def __init__(self, comparison: Comparison, old: Flow, new: Flow) -> None:
        self.comparison, self._pairs, self._old, self._new = comparison, comparison.pairs, old, new
        self.by_node: dict[Element, list[Change]] = defaultdict(list)
        """This has the changes of each node. A node that is gone is an element of the old model."""
        self._states: dict[Element, dict[str, None]] = defaultdict(dict)
        for change in comparison.changes:
            self._sort(change)
        gone = [node for node in old.graph if not self._now(node)]
        old_edges = {self._ends_now(edge): edge for edge in old.links(set(old.graph))}
        new_edges = {(edge.source, edge.target): edge for edge in new.links(set(new.graph))}
        lost = [
            edge._replace(source=ends[0], target=ends[1]) for ends, edge in old_edges.items() if ends not in new_edges
        ]
        self.ghosts = Ghosts(tuple(gone), tuple(lost))
        self._edge_states = {(edge.source, edge.target): REMOVED for edge in lost} | {
            ends: CHANGED if ends in old_edges else ADDED
            for ends, edge in new_edges.items()
            if ends not in old_edges or (old_edges[ends].drives, old_edges[ends].label) != (edge.drives, edge.label)
        }

    @property
    def layer(self) -> Layer:
        return Layer(
            {node: self._mark(node) for node in self.by_node},
            {ends: EdgeMark(colour=_COLOURS[state]) for ends, state in self._edge_states.items()},
        )

    def of_lost_edge(self, ends: Ends) -> list[Change]:
        """Return the changes that may have taken an edge away: the removal of an end, or else those of its target."""
        gone = [node for node in ends if node not in self._new.graph]
        return list(dict.fromkeys(change for node in gone or ends[1:] for change in self.by_node.get(node, ())))

    def _sort(self, change: Change) -> None:
        is_removal = change.how == REMOVED
        whole, flow = (change.before, self._old) if is_removal else (change.element, self._new)
        assert whole
        inside = list(whole.walk()) if change.how in (ADDED, REMOVED) else [whole]
        states = {node: change.how for node in inside if node in flow.graph}
        if not whole.kind.is_listed:
            holder = change.element
            while holder not in self._new.graph and not holder.kind.is_listed and holder.parent:
                holder = holder.parent
            if holder in self._new.graph:
                states.setdefault(holder, CHANGED)
        for node, state in states.items():
            self.by_node[node].append(change)
            self._states[node][state] = None

    def _mark(self, node: Element) -> NodeMark:
        states = [state for state in _COLOURS if state in self._states[node]]
        note = " and ".join(states)
        if states == [RENAMED] and (before := self._pairs.old(node)):
            note = f"was {node_name(before) if node_name(before) != node_name(node) else before.id}"
        badge = Badge(GLYPHS[states[0]], _COLOURS[states[0]], "\n".join(map(_described, self.by_node[node])))
        return NodeMark(note, badge.colour, badges=(badge,))

    def _now(self, old: Element) -> Element | None:
        new = self._pairs.new(old)
        return new if new in self._new.graph else None

    def _ends_now(self, edge: FlowEdge) -> Ends:
        return self._now(edge.source) or edge.source, self._now(edge.target) or edge.target


def _described(change: Change) -> str:
    sides = [text or "nothing" for text in (change.old, change.new)]
    detail = " → ".join(sides) if change.how in (CHANGED, RENAMED) else change.old or change.new
    return f"{change}: {detail}" if detail else str(change)
