"""This module finds auxiliary chains: triggers and values that are there only to work out other values."""

import re
from typing import NamedTuple

import networkx as nx

from bamstudio.errors import counted
from bamstudio.flow.graph import Flow
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element, document_order
from bamstudio.sentences.captions import listed

_AUXILIARY_ID = re.compile(r"(?i:aux|auxiliary|helper|tmp)(?:$|[^a-z])")
_MIN_MEMBERS = 3


class Chain(NamedTuple):
    """A chain is a connected set of auxiliary elements of one context, with words that say what it does."""

    members: tuple[Element, ...]
    title: str
    detail: str


def auxiliary_chains(flow: Flow) -> list[Chain]:
    graph = flow.graph
    auxiliary: nx.Graph[Element] = nx.Graph()
    auxiliary.add_nodes_from(node for node in graph if _is_auxiliary(node, flow))
    auxiliary.add_edges_from(
        [
            (node, after)
            for node in auxiliary
            for after in graph[node]
            if after in auxiliary and after.parent is node.parent
        ]
    )
    return [_chain(found, flow) for found in nx.connected_components(auxiliary) if len(found) >= _MIN_MEMBERS]


def _is_auxiliary(node: Element, flow: Flow) -> bool:
    """Return whether a node is hidden from dashboards, is named as a helper, or only passes a trigger on."""
    if node.kind in kinds.VALUES:
        return node.is_hidden or (bool(_AUXILIARY_ID.match(node.id)) and not node.flag(fields.IS_KEY))
    if node.kind is not kinds.TRIGGER or node.flag(fields.TERMINATES) or node.of_kind(*kinds.TIMERS):
        return False
    sources = list(flow.graph.predecessors(node))
    is_relay = len(sources) == 1 and sources[0].kind is kinds.TRIGGER and not node.get(fields.CONDITION).strip()
    return is_relay or bool(_AUXILIARY_ID.match(node.id))


def _chain(members: set[Element], flow: Flow) -> Chain:
    results = sorted({after for member in members for after in flow.graph[member]} - members, key=document_order)
    values = [result for result in results if result.kind in (*kinds.VALUES, kinds.KPI)]
    title = f"Works out {listed(values)}" if values else f"Leads to {listed(results)}" if results else "Unused steps"
    triggers = sum(member.kind is kinds.TRIGGER for member in members)
    counts = {"trigger": triggers, "value": len(members) - triggers}
    detail = " and ".join(counted(number, noun) for noun, number in counts.items() if number)
    return Chain(tuple(sorted(members, key=document_order)), title, f"with {detail}")
