"""This module scans XML into a tree of nodes that know their positions in the text."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from bamstudio.document.text import Span
from bamstudio.document.value import Value
from bamstudio.document.wellformed import parse_document

_TAG = re.compile(
    r"""<(?:!--.*?--|!\[CDATA\[.*?\]\]|\?.*?\?|(?P<closing>/)[^>]*
        |(?P<name>[^\s/>]+)(?P<attributes>(?:\s+[^\s=/>]+\s*=\s*(?:"[^"]*"|'[^']*'))*+)\s*(?P<empty>/?))>""",
    re.DOTALL | re.VERBOSE | re.ASCII,
)
_ATTRIBUTE = re.compile(r"""([^\s=]+)\s*=\s*(["'])(.*?)\2""", re.DOTALL | re.ASCII)


@dataclass(slots=True, eq=False)
class Node:
    """A node is an XML element, with the offsets of its tags, attributes and content in the source text."""

    source: str = field(repr=False)
    tag: str
    """This is the tag with the usual prefix of its namespace, whichever prefix the file uses."""
    written_tag: str
    parent: "Node | None" = field(repr=False)
    start: int
    attributes_end: int
    content_start: int
    content_end: int
    end: int
    attributes: dict[str, Value]
    namespaces: dict[str, str]
    children: "list[Node]" = field(default_factory=list, repr=False)

    @property
    def local_name(self) -> str:
        return self.tag.rpartition(":")[2]

    @property
    def namespace(self) -> str:
        return self.namespaces.get(self.written_tag.rpartition(":")[0], "")

    @property
    def root(self) -> "Node":
        return self.parent.root if self.parent else self

    @property
    def name_span(self) -> Span:
        return Span(self.start + 1, self.start + 1 + len(self.written_tag))

    @property
    def is_self_closing(self) -> bool:
        return self.content_start == self.end

    @property
    def content(self) -> Value:
        return Value(self.source[self.content_start : self.content_end], self.content_start, "")

    def get(self, attribute: str) -> str | None:
        value = self.attributes.get(attribute)
        return None if value is None else value.text

    def find(self, *tags: str) -> "Node | None":
        """Return the first descendant at the end of a path of tags, or None."""
        if not tags:
            return self
        for child in self.children:
            if child.tag == tags[0] and (found := child.find(*tags[1:])):
                return found
        return None

    def dismantle(self) -> None:
        """Clear the lists of children throughout the tree, so that it is freed without the cycle collector."""
        pending = [self]
        while pending:
            children = pending.pop().children
            pending += children
            children.clear()

    def find_all(self, *tags: str) -> "Iterator[Node]":
        if not tags:
            yield self
            return
        for child in self.children:
            if child.tag == tags[0]:
                yield from child.find_all(*tags[1:])


def scan(text: str, path: Path, usual_prefixes: Mapping[str, str] | None = None) -> Node:
    """Parse XML text and return its root node. lxml first checks that it is well-formed, so the scan checks nothing."""
    parse_document(text, path)
    roots: list[Node] = []
    current: Node | None = None
    for tag in _TAG.finditer(text):
        if tag["name"]:
            node = _node(text, tag, current, usual_prefixes or {})
            (current.children if current else roots).append(node)
            if not tag["empty"]:
                current = node
        elif tag["closing"] and current:
            current.content_end, current.end = tag.span()
            current = current.parent
    return roots[0]


def _node(text: str, tag: re.Match[str], parent: Node | None, usual_prefixes: Mapping[str, str]) -> Node:
    attributes = {
        found[1]: Value(found[3], found.start(3), found[2])
        for found in _ATTRIBUTE.finditer(text, *tag.span("attributes"))
    }
    namespaces = parent.namespaces if parent else {}
    has_prefixes = ":" in "".join(attributes)
    if has_prefixes or "xmlns" in attributes:
        namespaces = namespaces | {
            name.partition(":")[2]: value.text for name, value in attributes.items() if is_namespace_declaration(name)
        }
    name, end = tag["name"], tag.end()
    if ":" in name:
        name = _usual(name, namespaces, usual_prefixes)
    if has_prefixes:
        attributes = {_usual(attribute, namespaces, usual_prefixes): value for attribute, value in attributes.items()}
    return Node(
        text, name, tag["name"], parent, tag.start(), tag.end("attributes"), end, end, end, attributes, namespaces
    )


def _usual(name: str, namespaces: Mapping[str, str], usual_prefixes: Mapping[str, str]) -> str:
    prefix, _, local_name = name.rpartition(":")
    usual = usual_prefixes.get(namespaces.get(prefix, "")) if prefix else None
    return name if usual is None else f"{usual}:{local_name}".lstrip(":")


def is_namespace_declaration(attribute: str) -> bool:
    return attribute.partition(":")[0] == "xmlns"
