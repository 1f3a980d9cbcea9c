"""This module writes the monitoring flow in Graphviz's DOT language."""

from collections.abc import Iterator

from bamstudio.flow.dot_strings import dot_string
from bamstudio.flow.graph import Flow, node_name
from bamstudio.model import kinds, rule_kinds
from bamstudio.model.elements import Element, document_order

_SHAPES = {
    kinds.INBOUND: "cds",
    kinds.TRIGGER: "hexagon",
    kinds.OUTBOUND: "note",
    kinds.KPI: "doubleoctagon",
    kinds.CUBE: "box3d",
    kinds.VISUALIZATION: "tab",
    kinds.TABLE: "cylinder",
    **dict.fromkeys((*kinds.AGENTS, kinds.PYTHON_FUNCTION), "component"),
    **dict.fromkeys(kinds.VALUES, "box"),
    **dict.fromkeys(rule_kinds.RULES, "house"),
}


def as_dot(flow: Flow, root: Element, nodes: set[Element]) -> str:
    """Return the DOT text for these nodes of the flow, with a cluster for each context."""
    names = {node: f"n{number}" for number, node in enumerate(sorted(nodes, key=document_order))}
    edges = []
    for source, target, drives, label in flow.links(nodes):
        style = "solid" if drives else "dashed"
        edges.append(f"  {names[source]} -> {names[target]} [style={style}, label={dot_string(label)}];")
    return "\n".join(
        [f"digraph {dot_string(root.name)} {{", "  rankdir=LR;", *_members(root, names, "  "), *edges, "}", ""]
    )


def _members(holder: Element, names: dict[Element, str], indent: str) -> Iterator[str]:
    for element in holder.children:
        if element in names:
            shape = _SHAPES.get(element.kind, "ellipse")
            yield f"{indent}{names[element]} [label={dot_string(node_name(element))}, shape={shape}];"
        if element.kind not in kinds.CONTEXTS:
            yield from _members(element, names, indent)
        elif inside := list(_members(element, names, indent + "  ")):
            cluster = dot_string(f"cluster {element.path}")
            yield from (
                f"{indent}subgraph {cluster} {{",
                f"{indent}  label={dot_string(element.name)};",
                *inside,
                f"{indent}}}",
            )
