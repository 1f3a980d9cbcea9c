"""This module parses YAML into a tree that knows where each value, anchor and alias is written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import yaml

from bamstudio.document.text import Span
from bamstudio.project.formats.yaml_nodes import NULLS, parse_yaml

_BEFORE_CONTENT = re.compile(r"(?:\s|#[^\r\n]*|[&!]\S*)*")
_BLANKS_AND_COMMENTS = re.compile(r"(?:\s|#[^\r\n]*)*")
_REST_OF_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)?")


@dataclass(eq=False)
class Written:
    """This is one value as it is written. Unlike in PyYAML's tree, an alias is a node of its own."""

    event: Any
    """This is the parser's event with which the value begins."""
    start: int
    end: int
    parent: "Written | None"
    key: "Written | None" = None
    children: "list[Written]" = field(default_factory=list)
    """These are the items of a list, or the values of a mapping."""
    target: "Written | None" = None
    """An alias stands for this node."""

    @property
    def is_list(self) -> bool:
        return isinstance(self.event, yaml.SequenceStartEvent)

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.event, yaml.MappingStartEvent)

    @property
    def is_block(self) -> bool:
        return (self.is_list or self.is_mapping) and not self.event.flow_style

    @cached_property
    def value(self) -> Any:
        """Return the content as strings, None, lists and dictionaries."""
        if self.target:
            return self.target.value
        if self.is_list:
            return [child.value for child in self.children]
        if self.is_mapping:
            return {str(child.key.value): child.value for child in self.children if child.key}
        return None if not self.event.style and self.event.value in NULLS else self.event.value

    def child(self, part: str | int) -> "Written":
        return self.children[part if isinstance(part, int) else list(self.value).index(part)]

    def walk(self) -> "Iterator[Written]":
        """Yield this node, its key, and all nodes within it."""
        yield from (self.key, self) if self.key else (self,)
        for child in self.children:
            yield from child.walk()


@lru_cache(maxsize=4)
def written_tree(text: str, file: Path) -> Written:
    """Return the tree of a text. Raises `InputError` if it is not valid YAML, too large, or repeats a key."""
    parse_yaml(text, file).plain()
    anchors: dict[str, Written] = {}
    events = (event for event in yaml.parse(text, yaml.BaseLoader) if isinstance(event, _PARTS))

    def read(event: Any, parent: Written | None) -> Written:
        node = Written(event, event.start_mark.index, event.end_mark.index, parent)
        if isinstance(event, yaml.AliasEvent):
            node.target = anchors[str(event.anchor)]
        elif event.anchor:
            anchors[event.anchor] = node
        if isinstance(event, yaml.CollectionStartEvent):
            while not isinstance(inner := next(events), yaml.CollectionEndEvent):
                key = read(inner, node) if node.is_mapping else None
                node.children.append(read(next(events) if key else inner, node))
                node.children[-1].key = key
            has_bracket = inner.end_mark.index > inner.start_mark.index  # type: ignore[union-attr]
            node.end = inner.end_mark.index if has_bracket else node.children[-1].end  # type: ignore[union-attr]
        elif isinstance(event, yaml.ScalarEvent) and event.style in ("|", ">"):
            # The blank lines after a block of text are part of it only if it ends with them.
            kept = node.end - 1 if event.value.endswith("\n\n") else len(text[: node.end].rstrip())
            node.end = kept - text.startswith("\r\n", kept - 1)
        return node

    return read(next(events), None)


_PARTS = (yaml.NodeEvent, yaml.CollectionEndEvent)


def line_start(text: str, offset: int) -> int:
    newline = text.rfind("\n", 0, offset)
    return max(newline, text.rfind("\r", newline + 1, offset)) + 1


def next_line_start(text: str, offset: int) -> int:
    return _end_of(_REST_OF_LINE, text, offset)


def next_sign(text: str, offset: int) -> int:
    """Return the offset of the next character that is neither blank nor in a comment."""
    return _end_of(_BLANKS_AND_COMMENTS, text, offset)


def content_start(text: str, node: Written) -> int:
    """Return the offset at which a node goes on after its anchor and its tag."""
    return _end_of(_BEFORE_CONTENT, text, node.start)


def entry_spans(text: str, collection: Written) -> list[Span]:
    """Return where each entry of a collection stands, from its key or dash to the end of its value."""
    spans: list[Span] = []
    for child in collection.children:
        start = (child.key or child).start
        if collection.is_list and collection.is_block:
            start = next_sign(text, spans[-1].end) if spans else content_start(text, collection)
        spans.append(Span(start, child.end))
    return spans


def whole_lines(text: str, entry: Span, comments_from: int | None = None) -> Span:
    """Return the lines of an entry, with the comment lines right above it that begin at `comments_from` or later."""
    start = line_start(text, entry.start)
    while comments_from is not None and start > comments_from:
        above = line_start(text, start - 1 - text.endswith("\r\n", 0, start))
        if above < comments_from or not text[above:start].lstrip().startswith("#"):
            break
        start = above
    return Span(start, next_line_start(text, entry.end))


def _end_of(pattern: re.Pattern[str], text: str, offset: int) -> int:
    found = pattern.match(text, offset)
    return found.end() if found else offset
