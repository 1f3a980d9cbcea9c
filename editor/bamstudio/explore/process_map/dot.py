"""This module writes a process map in Graphviz's DOT language."""

from collections.abc import Sequence

from bamstudio.document.value import xml_safe
from bamstudio.explore.process_map import wording
from bamstudio.explore.process_map.drawing import MapDrawing
from bamstudio.flow.dot_strings import dot_string


def as_dot(drawing: MapDrawing, notes: Sequence[str] = ()) -> str:
    """Return the activities and edges that a drawing shows, for Graphviz to lay out in its own way."""
    names: dict[str | None, str] = {node.activity.name: f"n{number}" for number, node in enumerate(drawing.nodes)}
    lines = [f"label={_label(wording.summary(drawing.map, drawing.edges), *notes)}", "rankdir=LR"]
    lines += (f"{name} [shape=oval]" for name in drawing.terminals)
    for activity in drawing.map.activities:
        badge = [wording.badge(activity)] if activity.open_cases else []
        label = _label(activity.name, wording.activity_caption(activity, drawing.measure), *badge)
        lines.append(f"{names[activity.name]} [label={label}, shape=box, style=rounded]")
    for edge in drawing.edges:
        style = "dotted" if edge.is_indirect else "dashed" if edge in drawing.rework else "solid"
        ends = f"{names.get(edge.source, wording.START)} -> {names.get(edge.target, wording.END)}"
        lines.append(f"{ends} [label={_label(wording.edge_label(edge, drawing.measure))}, style={style}]")
    return f'digraph "{wording.TITLE}" {{\n' + "".join(f"  {line};\n" for line in lines) + "}\n"


def _label(*lines: str) -> str:
    return dot_string(xml_safe("\n".join(lines))).replace("\n", "\\n")
