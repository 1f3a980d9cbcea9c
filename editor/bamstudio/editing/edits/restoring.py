"""This module copies XML from an old version of a model into the present one, to the place that it had."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile

from bamstudio.comparison.changes import Comparison
from bamstudio.document.nodes import Node
from bamstudio.document.rewriting import insert_child, remove_node, set_attribute, unindented
from bamstudio.document.text import Replacement, Span, newline_of, splice
from bamstudio.editing.edit import Edit
from bamstudio.errors import InputError
from bamstudio.model.elements import Element

_COMMENT = re.compile(r"\s*<!--.*?-->", re.DOTALL)
_LINE_BREAK = re.compile(r"\r\n?|\n")


class Restorer:
    """A restorer adds the replacements to an edit that bring old XML back. That XML follows the renames since."""

    def __init__(self, comparison: Comparison, edit: Edit) -> None:
        self._pairs, self._edit = comparison.pairs, edit
        self._root = comparison.new
        self._elements = {element.node: element for element in comparison.old.walk()}

    def add(self, *replacements: Replacement) -> None:
        self._edit.add(self._root.file, replacements)

    def counterpart(self, node: Node) -> Node | None:
        """Return what a node of the old model is in the new one, or None if it is not there."""
        if element := self._elements.get(node):
            new = self._pairs.new(element)
            return new.node if new else None
        parent = node.parent and self.counterpart(node.parent)
        return parent and parent.find(node.tag)

    def text(self, holder: Node, span: Span, without: Iterable[Node] = ()) -> str:
        """Return a range of an old node's text for use in the new model, and declare the prefixes that it needs."""
        cuts = list(map(remove_node, without))
        renames = (
            Replacement(*part.span(field, name_span), name)
            for part in self._around(holder).walk()
            for field in part.texts
            for name_span, name in self._pairs.renames_in(part, field)
        )
        kept = [rename for rename in renames if not any(cut.start <= rename.start < cut.end for cut in cuts)]
        inside = (
            Replacement(start - span.start, end - span.start, new)
            for start, end, new in (*cuts, *kept)
            if span.start <= start and end <= span.end
        )
        text = splice(holder.source[span.start : span.end], inside)[0]
        self.declare_prefixes(holder, text)
        return _LINE_BREAK.sub(newline_of(self._root.node.source), text)

    def declare_prefixes(self, holder: Node, text: str) -> None:
        for prefix, namespace in holder.namespaces.items():
            declared = self._root.node.namespaces.get(prefix)
            if prefix and declared != namespace and re.search(rf"\b{re.escape(prefix)}:", text):
                if declared is None:
                    self.add(set_attribute(self._root.node, f"xmlns:{prefix}", namespace))
                elif f"xmlns:{prefix}" not in text:
                    raise InputError(
                        f"This needs the prefix {prefix} for {namespace}, but the file has it for {declared}."
                    )

    def restore(self, node: Node) -> None:
        """Bring back a node, inside those of its ancestors that are missing too, but without their other elements."""
        others: list[Node] = []
        while node.parent and (parent := self.counterpart(node.parent)) is None:
            others += (sibling for sibling in node.parent.children if sibling is not node and sibling in self._elements)
            node = node.parent
        assert parent
        if parent.is_self_closing:
            self.add(insert_child(parent, unindented(node, self.text(node, Span(node.start, node.end), others)), None))
            return
        position = self._position(node, parent)
        self.add(Replacement(position, position, self.text(node, Span(*remove_node(node)[:2]), others)))

    def _position(self, node: Node, parent: Node) -> int:
        """Return where a node belongs: after the nearest sibling before it that is still there, and its comments."""
        assert node.parent
        earlier = list(takewhile(lambda sibling: sibling is not node, node.parent.children))
        previous = next((sibling for sibling in reversed(earlier) if self.counterpart(sibling)), None)
        anchor = previous and self.counterpart(previous)
        anchor = [anchor, *self._new_before(node, parent, anchor)][-1]
        position = anchor.end if anchor else parent.content_start
        between = node.source[previous.end if previous else node.parent.content_start : node.start]
        while (comment := _COMMENT.match(parent.source, position)) and comment[0].strip() in between:
            position = comment.end()
        return position

    def _new_before(self, node: Node, parent: Node, anchor: Node | None) -> Iterator[Node]:
        """Yield the new nodes after the anchor that the schema puts before this one."""
        assert node.parent
        order = self._around(node.parent).kind.tag_order
        earlier_tags = order[: order.index(node.tag)] if node.tag in order else []
        known = set(map(self.counterpart, node.parent.children))
        following = parent.children[parent.children.index(anchor) + 1 if anchor else 0 :]
        return takewhile(lambda sibling: sibling.tag in earlier_tags and sibling not in known, following)

    def _around(self, node: Node) -> Element:
        while node not in self._elements and node.parent:
            node = node.parent
        return self._elements[node]
