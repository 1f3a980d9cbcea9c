"""This module assigns the nodes of a graph to columns, so that edges run from left to right."""

from collections.abc import Sequence

import networkx as nx

_SCREEN_HEIGHT = 520
_MAX_SHORTENED_HEIGHT = 900


def columns(count: int, strong: Sequence[tuple[int, int]], weak: Sequence[tuple[int, int]]) -> list[int]:
    """Return the column of each node. In a cycle, `weak` edges are made to run backwards before `strong` ones are."""
    order = _node_order(count, strong, weak)
    rank = {node: position for position, node in enumerate(order)}
    before: list[list[int]] = [[] for _ in range(count)]
    after: list[list[int]] = [[] for _ in range(count)]
    for edge in (*strong, *weak):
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


def shortened(given: Sequence[int], heights: Sequence[float], edges: Sequence[tuple[int, int]]) -> list[int]:
    """Return columns in which a drawing that is a little too tall for a laptop's screen has become lower.

    Nodes move from the tallest column to the next. Those go first whose sources have edges that pass there anyway.
    """
    column, totals = list(given), [0.0] * (max(given) + 2)
    before: list[list[int]] = [[] for _ in column]
    after: list[list[int]] = [[] for _ in column]
    for source, target in edges:
        before[target].append(source)
        after[source].append(target)
    for node, height in enumerate(heights):
        totals[column[node]] += height
    while _SCREEN_HEIGHT < max(totals) <= _MAX_SHORTENED_HEIGHT and (tallest := totals.index(max(totals))) < max(given):
        passing = {source for source, target in edges if column[source] < tallest < column[target]}
        movable = [
            node
            for node, height in enumerate(heights)
            if column[node] == tallest
            and before[node]
            and all(column[target] > tallest + 1 for target in after[node])
            and totals[tallest + 1] + height < totals[tallest] - height / 2
        ]
        if not movable:
            break
        node = min(movable, key=lambda node: (len(set(before[node]) - passing), len(after[node])))
        column[node] += 1
        totals[tallest] -= heights[node]
        totals[tallest + 1] += heights[node]
    return column


def _node_order(count: int, strong: Sequence[tuple[int, int]], weak: Sequence[tuple[int, int]]) -> list[int]:
    whole = _graph(count, [*strong, *weak])
    by_strong_edges = [node for component in _ordered_components(_graph(count, strong)) for node in sorted(component)]
    strong_rank = {node: position for position, node in enumerate(by_strong_edges)}
    return [node for component in _ordered_components(whole) for node in sorted(component, key=strong_rank.__getitem__)]


def _graph(count: int, edges: Sequence[tuple[int, int]]) -> "nx.DiGraph[int]":
    graph: nx.DiGraph[int] = nx.DiGraph()
    graph.add_nodes_from(range(count))
    graph.add_edges_from(edges)
    return graph


def _ordered_components(graph: "nx.DiGraph[int]") -> list[set[int]]:
    """Return the strongly connected components of the graph, in topological order."""
    components = nx.condensation(graph)
    members: dict[int, set[int]] = {component: components.nodes[component]["members"] for component in components}
    return [
        members[component]
        for component in nx.lexicographical_topological_sort(components, lambda component: min(members[component]))
    ]
