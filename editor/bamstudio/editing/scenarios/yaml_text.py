"""This module changes values and lists in a YAML text, and leaves its comments, order and style as they are."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from bamstudio.document.text import Replacement, Span, newline_of, splice
from bamstudio.editing.scenarios.yaml_patch import Patch
from bamstudio.editing.scenarios.yaml_spelling import inline
from bamstudio.editing.scenarios.yaml_tree import Written, entry_spans, next_line_start, whole_lines, written_tree
from bamstudio.errors import InputError
from bamstudio.scenarios.step_results import KeyPath


class YamlText:
    """A YAML text offers changes that return a new one. They read the result back, and refuse a wrong one."""

    def __init__(self, text: str, file: Path) -> None:
        self.text, self._file = text, file
        self._lines = text if text.endswith(("\n", "\r")) else text + newline_of(text)
        """This is the text with a line break at its end, so that the last line is like any other."""
        self._root = written_tree(self._lines, file)

    def get(self, path: KeyPath = ()) -> Any:
        """Return the value at a path. It is shared, and must not be changed."""
        return value_at(self._root.value, path)

    def put(self, path: KeyPath, value: Any) -> "YamlText":
        return self.put_all({path: value})

    def put_all(self, values: Mapping[KeyPath, Any]) -> "YamlText":
        """Give new values to the nodes at some paths, none of which lies within another."""
        wanted = self.get()
        for path, value in values.items():
            wanted = with_value(wanted, path, value)
        return self._checked(self._lines_with(values), (), wanted)

    def typed(self, path: KeyPath, value: str) -> str:
        """Return the text with a new single value. It is not read back, which would be too slow for a keystroke."""
        return self._ending_as_before(self._lines_with({path: value}))

    def _lines_with(self, values: Mapping[KeyPath, Any]) -> str:
        own = self
        for path in values:
            own = own._opened(path[:-1])
        patch = Patch(own._lines, own._root)
        for path, value in values.items():
            patch.put(own._node(path), value)
        return patch.result()

    def _ending_as_before(self, lines: str) -> str:
        return lines.removesuffix(self._lines[len(self.text) :])

    def insert(self, path: KeyPath, position: int, item: Any) -> "YamlText":
        items = self.get(path)
        wanted = [*items[:position], item, *items[position:]]
        return self._opened(path)._patched(
            path, wanted, lambda patch, node: patch.change_entries(node, (), {position: [item]})
        )

    def remove(self, path: KeyPath, position: int, with_comments: bool = False) -> "YamlText":
        """Remove an item of a list, and with it, if asked, the comment lines right above it."""
        own, items = self._opened(path), self.get(path)

        def change(patch: Patch, node: Written) -> None:
            patch.change_entries(node, (position,), {})
            if with_comments and node.is_block:
                first_line = whole_lines(own._lines, entry_spans(own._lines, node)[position])
                patch.remove_text(Span(own._item_spans(node)[position].start, first_line.start))

        return own._patched(path, [*items[:position], *items[position + 1 :]], change)

    def move(self, path: KeyPath, position: int, to: int) -> "YamlText":
        """Move an item of a list to a new position, together with the comments above and beside it."""
        own = self._unshared(path)
        items = own._node(path).children
        order = [at for at in range(len(items)) if at != position]
        order.insert(to, position)
        rank = {node: new for new, old in enumerate(order) for node in items[old].walk()}
        # An alias must come after its anchor.
        if early := [node for node in rank if node.target in rank and rank[node.target] > rank[node]]:
            return own._spelled_out(early).move(path, position, to)
        spans, text = own._item_spans(own._node(path)), own._lines
        moves = [Replacement(*spans[new], text[slice(*spans[old])]) for new, old in enumerate(order)]
        return own._checked(splice(text, moves)[0], path, [items[old].value for old in order])

    def duplicate(self, path: KeyPath, position: int) -> "YamlText":
        """Put a copy of an item after it. The copy has no anchors, since each may stand only once."""
        own = self._unshared(path)
        node, text = own._node(path), own._lines
        if not node.is_block:
            return own.insert(path, position + 1, node.value[position])
        spans = own._item_spans(node)
        start, end = spans[position]
        anchored = (inner for inner in node.children[position].walk() if inner.event.anchor and not inner.target)
        places = ((text.index("&", inner.start) - start, len(inner.event.anchor) + 1) for inner in anchored)
        cuts = [Replacement(at, at + size + (text[start + at + size] == " "), "") for at, size in places]
        is_spaced = len(spans) == 1 or spans[0].end < spans[1].start
        copy = newline_of(text) * (is_spaced and node.children[position].is_block) + splice(text[start:end], cuts)[0]
        wanted = [*node.value[: position + 1], *node.value[position:]]
        return own._checked(text[:end] + copy + text[end:], path, wanted)

    def _node(self, path: KeyPath) -> Written:
        node = self._root
        for part in path:
            node = node.child(part)
        return node

    def _item_spans(self, node: Written) -> list[Span]:
        """Return the text that belongs to each item of a list."""
        text, spans = self._lines, entry_spans(self._lines, node)
        if not node.is_block:
            return spans
        ends = [(node.key or node).start, *(span.end for span in spans)]
        return [whole_lines(text, span, next_line_start(text, end)) for span, end in zip(spans, ends, strict=False)]

    def _opened(self, path: KeyPath) -> "YamlText":
        """Return a text in which no alias lies on a path, so that a change there changes nothing else."""
        for length in range(1, len(path) + 1):
            if (node := self._node(path[:length])).target:
                return self._spelled_out([node])
        return self

    def _unshared(self, path: KeyPath) -> "YamlText":
        """Return an opened text in which no alias stands for the node at a path, or for one around it."""
        own = self._opened(path)
        around = {own._node(path[:length]) for length in range(len(path) + 1)}
        aliases = [node for node in own._root.walk() if node.target in around]
        return own._spelled_out(aliases) if aliases else own

    def _spelled_out(self, aliases: Iterable[Written]) -> "YamlText":
        replacements = [Replacement(alias.start, alias.end, inline(alias.value)) for alias in aliases]
        return self._checked(splice(self._lines, replacements)[0], (), self.get())

    def _patched(self, path: KeyPath, wanted: Any, change: Callable[[Patch, Written], None]) -> "YamlText":
        patch = Patch(self._lines, self._root)
        change(patch, self._node(path))
        return self._checked(patch.result(), path, wanted)

    def _checked(self, text: str, path: KeyPath, wanted: Any) -> "YamlText":
        try:
            changed = YamlText(self._ending_as_before(text), self._file)
        except InputError:
            changed = None
        if changed is None or changed.get() != with_value(self.get(), path, wanted):
            raise InputError("The way this is written allows no safe change here. Make it in the YAML.", self._file)
        return changed


def value_at(data: Any, path: KeyPath) -> Any:
    for part in path:
        data = data[part]
    return data


def with_value(data: Any, path: Sequence[str | int], value: Any) -> Any:
    """Return a copy of some data with another value at a path. The parts beside the path are shared."""
    if not path:
        return value
    copy = data.copy()
    copy[path[0]] = with_value(data[path[0]], path[1:], value)
    return copy
