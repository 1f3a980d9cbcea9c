"""Changes to XML as the smallest text replacements, in the layout that the file already has."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from bamstudio.document.nodes import Node
from bamstudio.document.text import Replacement, newline_of
from bamstudio.document.value import escape

_XML_SPACE = " \t\r\n"


@dataclass
class NewNode:
    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    children: "list[NewNode]" = field(default_factory=list)
    text: str = ""

    def inside(self, wrappers: Sequence[str]) -> "NewNode":
        node = self
        for tag in reversed(wrappers):
            node = NewNode(tag, children=[node])
        return node

    def lines(self, indent: str) -> list[str]:
        opening = self.tag + "".join(_attribute(name, value) for name, value in self.attributes.items())
        if self.children:
            inner = [indent + line for child in self.children for line in child.lines(indent)]
            return [f"<{opening}>", *inner, f"</{self.tag}>"]
        return [f"<{opening}>{escape(self.text, '')}</{self.tag}>" if self.text else f"<{opening}/>"]


def set_attribute(node: Node, name: str, value: str) -> Replacement:
    if name in node.attributes:
        return node.attributes[name].rewritten(value)
    return Replacement(node.attributes_end, node.attributes_end, _attribute(name, value))


def remove_attribute(node: Node, name: str) -> Replacement:
    start, end = node.attributes[name].span
    name_start = node.source.rindex(name, node.start, start)
    return Replacement(_before_space(node.source, name_start), end + 1, "")


def set_content(node: Node, text: str) -> Replacement:
    if node.is_self_closing:
        return Replacement(node.attributes_end, node.end, f">{escape(text, '')}</{node.tag}>")
    return node.content.rewritten(text)


def insert_child(parent: Node, child: NewNode, after: Node | None) -> Replacement:
    """Put a child after one of its siblings, or first."""
    newline, step = newline_of(parent.source), _indent_step(parent)
    indent = _indent_of(after) if after else _indent_of(parent) + step
    text = "".join(newline + indent + line for line in child.lines(step))
    if after:
        return Replacement(after.end, after.end, text)
    closing_line = newline + _indent_of(parent)
    if parent.is_self_closing:
        return Replacement(parent.attributes_end, parent.end, f">{text}{closing_line}</{parent.tag}>")
    return Replacement(parent.content_start, parent.content_start, text if parent.content.raw else text + closing_line)


def remove_node(node: Node) -> Replacement:
    return Replacement(_before_space(node.source, node.start), node.end, "")


def _attribute(name: str, value: str) -> str:
    escaped = escape(value, '"')
    return f' {name}="{escaped}"'


def _before_space(text: str, offset: int) -> int:
    while text[offset - 1] in _XML_SPACE:
        offset -= 1
    return offset


def _indent_of(node: Node) -> str:
    line = node.source[node.source.rfind("\n", 0, node.start) + 1 : node.start]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _indent_step(node: Node) -> str:
    top_level = node.root.children
    return (_indent_of(top_level[0]) if top_level else "") or "  "
