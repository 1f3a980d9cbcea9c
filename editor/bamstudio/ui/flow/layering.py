"""Puts the nodes of a graph in columns, so that edges run from left to right."""

from collections.abc import Sequence

import networkx as nx


def columns(count: int, firm: Sequence[tuple[int, int]], loose: Sequence[tuple[int, int]]) -> list[int]:
    """The column of each node. Where there is a cycle, `loose` edges run backwards before `firm` ones do."""
    order = _sequence(count, firm, loose)
    rank = {node: position for position, node in enumerate(order)}
    before: list[list[int]] = [[] for _ in range(count)]
    after: list[list[int]] = [[] for _ in range(count)]
    for edge in (*firm, *loose):
        left, right = sorted(edge, key=rank.__getitem__)
        before[right].append(left)
        after[left].append(right)
    column = [0] * count
    for node in order:
        column[node] = max((column[left] + 1 for left in before[node]), default=0)
    # A node with more edges out than in is better off close to what it leads to.
    for node in reversed(order):
        if before[node] and len(after[node]) > len(before[node]):
            column[node] = min(column[right] for right in after[node]) - 1
    return column


def _sequence(count: int, firm: Sequence[tuple[int, int]], loose: Sequence[tuple[int, int]]) -> list[int]:
    whole = _graph(count, [*firm, *loose])
    by_firm_edges = [node for knot in _knots_in_order(_graph(count, firm)) for node in sorted(knot)]
    firm_rank = {node: position for position, node in enumerate(by_firm_edges)}
    return [node for knot in _knots_in_order(whole) for node in sorted(knot, key=firm_rank.__getitem__)]


def _graph(count: int, edges: Sequence[tuple[int, int]]) -> "nx.DiGraph[int]":
    graph: nx.DiGraph[int] = nx.DiGraph()
    graph.add_nodes_from(range(count))
    graph.add_edges_from(edges)
    return graph


def _knots_in_order(graph: "nx.DiGraph[int]") -> list[set[int]]:
    """The groups of nodes that all lead to each other, each before those that it leads to."""
    knots = nx.condensation(graph)
    members: dict[int, set[int]] = {knot: knots.nodes[knot]["members"] for knot in knots}
    return [members[knot] for knot in nx.lexicographical_topological_sort(knots, lambda knot: min(members[knot]))]
