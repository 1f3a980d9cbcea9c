"""This module expresses changes to XML as minimal text replacements that keep the file's layout."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from bamstudio.document.nodes import Node
from bamstudio.document.text import Replacement, newline_of
from bamstudio.document.value import escape

_XML_SPACE = " \t\r\n"
_LINE_BREAK = re.compile(r"\r\n?|\n")


@dataclass
class NewNode:
    """A new node describes an XML element that is to be inserted into a file."""

    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    children: "list[NewNode]" = field(default_factory=list)
    text: str = ""

    def inside(self, wrappers: Sequence[str]) -> "NewNode":
        """Return this node wrapped in elements with these tags, outermost first."""
        node = self
        for tag in reversed(wrappers):
            node = NewNode(tag, children=[node])
        return node

    def prefixed(self, prefix: str) -> "NewNode":
        return NewNode(
            prefix + self.tag, self.attributes, [child.prefixed(prefix) for child in self.children], self.text
        )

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
    before_value = node.source[node.start : start].rpartition("=")[0].rstrip(_XML_SPACE)
    return Replacement(node.start + len(before_value.rsplit(maxsplit=1)[0]), end + 1, "")


def set_content(node: Node, text: str) -> Replacement:
    if node.is_self_closing:
        return Replacement(node.attributes_end, node.end, f">{escape(text, '')}</{node.written_tag}>")
    return node.content.rewritten(text)


def insert_child(parent: Node, child: NewNode | list[NewNode] | str, after: Node | None) -> Replacement:
    """Return the replacement that inserts children, or their XML, after a sibling or else at the start."""
    newline, step = newline_of(parent.source), _indent_step(parent)
    indent = _indent_of(after) if after else _indent_of(parent) + step
    nodes = [child] if isinstance(child, NewNode) else child
    lines = _LINE_BREAK.split(nodes) if isinstance(nodes, str) else [line for new in nodes for line in new.lines(step)]
    text = "".join(newline + (indent + line if line else "") for line in lines)
    if after and len(_LINE_BREAK.findall(after.source, _before_space(after.source, after.start), after.start)) > 1:
        text = newline + text
    if after:
        return Replacement(after.end, after.end, text)
    closing_line = newline + _indent_of(parent)
    if parent.is_self_closing:
        return Replacement(parent.attributes_end, parent.end, f">{text}{closing_line}</{parent.written_tag}>")
    return Replacement(parent.content_start, parent.content_start, text if parent.content.raw else text + closing_line)


def remove_node(node: Node) -> Replacement:
    return Replacement(_before_space(node.source, node.start), node.end, "")


def move_node(node: Node, beside: Node, is_after: bool) -> list[Replacement]:
    removal = remove_node(node)
    target = beside.end if is_after else _before_space(beside.source, beside.start)
    return [removal, Replacement(target, target, node.source[removal.start : removal.end])]


def unindented(node: Node, text: str) -> str:
    """Remove the node's indentation from each line of `text`, which is the node's XML, perhaps changed."""
    return "\n".join(line.removeprefix(_indent_of(node)) for line in _LINE_BREAK.split(text))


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
