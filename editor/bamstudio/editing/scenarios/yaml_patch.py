"""This module collects the smallest replacements that give the nodes of a YAML text new values."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any

from bamstudio.document.text import Replacement, Span, newline_of, splice
from bamstudio.editing.scenarios.yaml_spelling import entry_lines, in_quotes, inline, item_lines
from bamstudio.editing.scenarios.yaml_tree import (
    Written,
    content_start,
    entry_spans,
    line_start,
    next_line_start,
    next_sign,
    whole_lines,
)

Additions = Mapping[int, list[Any]]
"""This maps a position in a collection to the items, or the pairs of key and value, that go before it."""


class Patch:
    """A patch changes one YAML text, which must end with a line break.

    An alias keeps its meaning: if what it stands for changes or goes, the old value is written in its place.
    """

    def __init__(self, text: str, root: Written) -> None:
        self._text, self._root, self._newline = text, root, newline_of(text)
        self._replacements: list[Replacement] = []
        self._changed: set[Written] = set()
        self._gone: set[Written] = set()

    def result(self) -> str:
        outdated = self._changed | self._gone
        spelled_out = (
            Replacement(node.start, node.end, inline(node.value))
            for node in self._root.walk()
            if node.target in outdated and node not in self._gone
        )
        return splice(self._text, [*self._replacements, *spelled_out])[0]

    def put(self, node: Written, value: Any) -> None:
        """Give a node a value, and leave as they are those parts of it that stay the same."""
        if node.value == value:
            return
        has_braces = node.is_block or self._text.startswith("{", content_start(self._text, node))
        if node.is_mapping and isinstance(value, dict) and has_braces:
            old = list(node.value)
            for name in old:
                if name in value:
                    self.put(node.child(name), value[name])
            removed = [at for at, name in enumerate(old) if name not in value]
            self.change_entries(node, removed, {len(old): [pair for pair in value.items() if pair[0] not in old]})
        elif node.is_list and isinstance(value, list):
            self._put_items(node, value)
        else:
            self._replace(node, value)

    def change_entries(self, node: Written, removed: Collection[int], added: Additions) -> None:
        """Remove and add entries of a list or a mapping."""
        self._note_change(node)
        for position in removed:
            self._gone.update(node.children[position].walk())
        added = {position: entries for position, entries in added.items() if entries}
        new = [entry for _, entries in sorted(added.items()) for entry in entries]
        if len(removed) == len(node.children) and not (new and node.is_list and node.is_block):
            self._replace(node, new if node.is_list else dict(new))
        elif node.is_block:
            self._change_block(node, removed, added)
        else:
            self._change_flow(node, removed, added)

    def remove_text(self, span: Span) -> None:
        self._replacements.append(Replacement(*span, ""))

    def _put_items(self, node: Written, items: list[Any]) -> None:
        partners = dict(_partners(node.value, items, range(len(node.value)), range(len(items)), (inline, _kind)))
        added: dict[int, list[Any]] = {}
        position = 0
        for at, item in enumerate(items):
            if at in partners:
                self.put(node.children[partners[at]], item)
                position = partners[at] + 1
            else:
                added.setdefault(position, []).append(item)
        self.change_entries(node, set(range(len(node.value))) - set(partners.values()), added)

    def _note_change(self, node: Written | None) -> None:
        while node:
            self._changed.add(node)
            node = node.parent

    def _replace(self, node: Written, value: Any) -> None:
        self._note_change(node)
        self._gone.update(inner for inner in node.walk() if inner is not node.key)
        text, key = self._text, node.key
        is_quoted = isinstance(value, str) and getattr(node.event, "style", None) in ("'", '"')
        spelling = in_quotes(value) if is_quoted else inline(value)
        if key and node.parent and node.parent.is_block:
            colon = next_sign(text, key.end) + 1
            head, *below = entry_lines(key.value, value, self._column(key.start))
            if node.is_block and line_start(text, content_start(text, node)) > colon:
                # The comments beside the key and above the first entry stay.
                if node.event.anchor:
                    self.remove_text(Span(node.start, node.start + len(node.event.anchor) + 1))
                lines = whole_lines(text, Span(entry_spans(text, node)[0].start, node.end))
                self._replacements.append(Replacement(colon, colon, "" if below else f" {spelling}"))
                self._replacements.append(Replacement(*lines, self._joined(below)))
                return
            if below and head.endswith(":"):
                self.remove_text(Span(colon, node.end))
                self._insert(next_line_start(text, node.end), self._joined(below))
                return
        if node.start == node.end:
            spelling = f" {spelling}" if text[node.start - 1] in ":-" else f": {spelling}"
        self._replacements.append(Replacement(node.start, node.end, spelling))

    def _change_block(self, node: Written, removed: Collection[int], added: Additions) -> None:
        text, spans = self._text, entry_spans(self._text, node)
        indent = self._column(spans[0].start)
        first_kept = next((at for at in range(len(spans)) if at not in removed), 0)
        shares_line = bool(text[line_start(text, spans[0].start) : spans[0].start].strip())
        if shares_line and first_kept:  # The first entry that stays moves up beside the dash.
            self.remove_text(Span(spans[0].start, spans[first_kept].start))
        for position in removed:
            if not (shares_line and position < first_kept):
                self.remove_text(whole_lines(text, spans[position]))
        for position, entries in added.items():
            at = next_line_start(text, spans[position - 1].end) if position else line_start(text, spans[0].start)
            if node.is_list:
                models = [child for child in node.children if child.is_mapping and len(child.children) > 1]
                prefers_block = bool(models) and all(child.is_block for child in models)
                lines = (line for item in entries for line in item_lines(item, indent, prefers_block))
            else:
                lines = (line for name, value in entries for line in entry_lines(name, value, indent))
            self._insert(at, self._joined(lines))

    def _change_flow(self, node: Written, removed: Collection[int], added: Additions) -> None:
        text, spans = self._text, entry_spans(self._text, node)
        kept = [at for at in range(len(spans)) if at not in removed]
        for position in removed:
            # An entry goes with the comma after it or, at the end of the collection, with the one before it.
            start, end = spans[position]
            is_at_end = position > kept[-1]
            comma = next_sign(text, spans[position - is_at_end].end)
            gap = Span(comma, start) if is_at_end else Span(end, spans[position + 1].start)
            self.remove_text(Span(start, end))
            self.remove_text(Span(comma, comma + 1) if "#" in text[gap.start : gap.end] else gap)
        before = text[line_start(text, spans[kept[-1]].start) : spans[kept[-1]].start]
        separator = ", " if before.strip() else f",{self._newline}{before}"
        for position, entries in sorted(added.items()):
            spelled = [inline(entry) if node.is_list else ": ".join(map(inline, entry)) for entry in entries]
            if (following := next((at for at in kept if at >= position), None)) is None:
                self._insert(spans[kept[-1]].end, separator + separator.join(spelled))
            else:
                self._insert(spans[following].start, separator.join(spelled) + separator)

    def _insert(self, offset: int, text: str) -> None:
        self._replacements.append(Replacement(offset, offset, text))

    def _joined(self, lines: Iterable[str]) -> str:
        return "".join(line + self._newline for line in lines)

    def _column(self, offset: int) -> int:
        return offset - line_start(self._text, offset)


def _partners(
    old: list[Any], new: list[Any], old_part: range, new_part: range, labels: Sequence[Callable[[Any], str]]
) -> Iterator[tuple[int, int]]:
    """Yield the position of each new item with that of the old one whose text it takes over, and so its comments.

    Items are matched by the first way of labelling them, and those that are left over by the next.
    """
    if not (labels and old_part and new_part):
        return
    matcher = SequenceMatcher(None, [labels[0](old[at]) for at in old_part], [labels[0](new[at]) for at in new_part])
    for outcome, start, end, new_start, new_end in matcher.get_opcodes():
        if outcome == "equal":
            yield from zip(new_part[new_start:new_end], old_part[start:end], strict=True)
        else:
            yield from _partners(old, new, old_part[start:end], new_part[new_start:new_end], labels[1:])


def _kind(item: Any) -> str:
    """Return what tells items apart when they are edited: an event's type, and nothing for other items."""
    return inline(item.get("type")) if isinstance(item, dict) else ""
