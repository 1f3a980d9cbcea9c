"""This module turns the figures of a run into marks on the nodes and edges of a drawing."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import replace

from bamstudio.expressions.display import readable
from bamstudio.flow.ports import ports_of
from bamstudio.model import kinds
from bamstudio.model.elements import Element
from bamstudio.project.loading import Project
from bamstudio.simulator.snapshot import Difference, LiveFigures, NodeFigure, RunSnapshot, node_key
from bamstudio.ui.flow.marks import Badge, EdgeMark, Layer, NodeMark

BREAKPOINT = Badge("octagon", "error", "The run stops here")
_LIT = "good"
"""What has just happened has a colour of its own, since the accent marks the selection."""
_NO_FIGURE = NodeFigure()


class RunMarks:
    """This class finds the nodes of one version of a model that go with the figures of a run of any version."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._nodes = {node_key(node): node for node in project.flow.graph}

    def layer(self, snapshot: RunSnapshot, breakpoints: Collection[str], is_stale: bool) -> Layer:
        """Return the marks. Stale figures are grey and in brackets, and nothing is lit for them."""
        figures, nodes = snapshot.live or LiveFigures(), self._nodes
        marks = {}
        for key in nodes.keys() & {*figures.nodes, *breakpoints}:
            figure = figures.nodes.get(key, _NO_FIGURE)
            badges = [BREAKPOINT] * (key in breakpoints)
            badges += [_changed(snapshot.changed_nodes[key])] if key in snapshot.changed_nodes and not is_stale else []
            badges += [Badge("bell", "error", figure.alert)] if figure.alert else []
            if figure != _NO_FIGURE or badges:
                marks[nodes[key]] = self._mark(nodes[key], figure, tuple(badges), is_stale)
        edges = {
            (nodes[source], nodes[target]): _edge_mark(count, (source, target) in figures.lit, is_stale)
            for (source, target), count in figures.counts.items()
            if source in nodes and target in nodes
        }
        return Layer(marks, edges)

    def _mark(self, node: Element, figure: NodeFigure, badges: tuple[Badge, ...], is_stale: bool) -> NodeMark:
        ports = ports_of(node, self.project.analysis) if figure.fields and node.kind is kinds.INBOUND else ()
        samples = {port.path: figure.fields.get(port.name, "") for port in ports}
        if is_stale:
            return NodeMark(figure.text and f"({figure.text})", "disabled", False, badges, samples)
        colour = (
            "error" if figure.is_alarming else _LIT if figure.is_lit else "disabled" if figure.is_blank else "muted"
        )
        return NodeMark(figure.text, colour, figure.is_lit, badges, samples)


def without_mixed_counts(layer: Layer, drawn_as: Callable[[Element, Element], object]) -> Layer:
    """Drop the counts of edges that are drawn as one line, as at a folded chain, unless they are all the same."""
    lines = {ends: drawn_as(*ends) for ends in layer.edges}
    counts = Counter(line for line, _ in {(lines[ends], mark.count) for ends, mark in layer.edges.items()})
    edges = {
        ends: mark if counts[lines[ends]] == 1 else replace(mark, count=None) for ends, mark in layer.edges.items()
    }
    return Layer(layer.nodes, edges)


def _edge_mark(count: int, is_lit: bool, is_stale: bool) -> EdgeMark:
    return EdgeMark(count, colour="disabled") if is_stale else EdgeMark(count, is_lit, _LIT if is_lit else "")


def _changed(difference: Difference) -> Badge:
    before, after = ("none" if value is None else readable(value) for value in difference[1:])
    return Badge("delta", "warning", f"The last edit changed its results. {difference.what}: {before} → {after}")
