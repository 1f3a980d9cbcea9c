"""This module finds the rows and expressions that make an edge of the flow, and plans removing them."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from bamstudio.analysis.mentions import mentions_in
from bamstudio.document.rewriting import remove_node
from bamstudio.document.text import Replacement
from bamstudio.editing.edits.field_values import field_replacements
from bamstudio.editing.edits.schema_order import outermost_emptied
from bamstudio.editing.edits.starting_values import starts_from_its_formula
from bamstudio.editing.rules.conditions import AND, OR, joined_terms
from bamstudio.editing.rules.operands import path_in, syntax_of
from bamstudio.expressions.syntax import Operation, Syntax
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field, FieldKind, Kind

ROW_CONDITIONS = (fields.CONTROL_IF, rule_kinds.ONLY_IF)
_TRUE_IF_BLANK = (fields.FILTER, fields.ACTION_CONDITION, *ROW_CONDITIONS)


class Use(NamedTuple):
    """A use is a field that names a node."""

    holder: Element
    field: Field
    named: Element

    @property
    def row(self) -> Element | None:
        """Return the row that is there only for the sake of the node, if there is one."""
        holder = self.holder
        if holder.kind.is_listed or holder.kind in (kinds.AGGREGATION, kinds.CALCULATION):
            return None
        if holder.kind is kinds.EMISSION:  # An only map stays, with its fields, for the next trigger.
            return holder if holder.owner.of_kind(kinds.EMISSION)[1:] else None
        if self.field.kind is FieldKind.REFERENCE:
            is_only_level = holder.kind is kinds.LEVEL and holder.parent and len(holder.parent.children) == 1
            return holder.parent if is_only_level else holder
        is_whole = self.field in (fields.MAP_VALUE, fields.ASSIGNED_VALUE, fields.DUE_TIME, fields.SHARE_CONDITION)
        is_driven_by_other = bool(holder.get(fields.MAP_TRIGGER).strip())
        return holder if is_whole and not is_driven_by_other and self._reads_no_other(None) else None

    @property
    def meaning(self) -> Kind | Field:
        return self.holder.kind if self.row or self.holder.kind in (kinds.AGGREGATION, kinds.EMISSION) else self.field

    def text_without(self) -> str | None:
        """Return the field's text without the node, or None if that cannot be taken out of it."""
        text = self.holder.get(self.field)
        if self.field.kind is FieldKind.REFERENCE:
            return ""
        if (tree := syntax_of(text)) is None:
            return None
        if self.field not in kinds.CONDITIONS:
            return "" if path_in(tree) else None
        junction = OR if isinstance(tree, Operation) and tree.operator == OR else AND
        terms = list(joined_terms(tree, junction))
        kept = [term for term in terms if self.named not in self._nodes_read(term)]
        if not all(term in kept or self._reads_no_other(term) for term in terms):
            return None
        shorter = f" {junction} ".join(text[term.start : term.end] for term in kept)
        return shorter if not shorter or syntax_of(shorter) else None

    def _reads_no_other(self, part: Syntax | None) -> bool:
        return self._nodes_read(part) <= {self.named}

    def _nodes_read(self, part: Syntax | None) -> set[Element]:
        inside = (
            mention.subject
            for mention in mentions_in(self.holder, self.field)
            if part is None or part.start <= mention.part.start < part.end
        )
        others = (subject for subject in inside if isinstance(subject, Element) and subject is not self.holder.owner)
        return {other for other in others if other.kind.is_listed and other.context not in (None, other)}


class Removal(NamedTuple):
    """A removal takes an edge out of the text, as far as that can be done without the user."""

    uses: list[Use]
    rows: list[Element]
    replacements: list[Replacement]
    blanks: list[Use]
    """These fields are needed, and are left blank."""
    staying: list[Use]
    """These expressions stay, since they need the node, or since their element would act every time without them."""


@lru_cache(maxsize=1)  # While an end of an edge is dragged, every node is tried for the same edge.
def removal_of(source: Element, target: Element) -> Removal:
    # An agent and an outbound binding name their targets, unlike all other nodes.
    uses = _uses_in(target, source) or _uses_in(source, target)
    rows = [row for use in uses if (row := use.row)]
    found = Removal(uses, rows, removals(rows), [], [])
    for use in (use for use in uses if not any(map(use.holder.is_within, rows))):
        text = use.text_without()
        if text is None or (not text and _would_act_every_time(use, rows)):
            found.staying.append(use)
            continue
        found.replacements.extend(field_replacements(use.holder, use.field, text))
        if not text and (use.field.is_required or use.field in (fields.SHARE_CONDITION, fields.RUNS_WHILE)):
            found.blanks.append(use)
    return found


def _would_act_every_time(use: Use, gone: list[Element]) -> bool:
    if use.field is fields.CONDITION:
        return any(source not in gone for source in use.holder.children)
    return use.field in _TRUE_IF_BLANK


def _uses_in(node: Element, named: Element) -> list[Use]:
    """Return the uses of one node in another, but for the conditions of rows that are themselves uses."""
    found = [
        Use(holder, field, named)
        for holder in node.walk()
        if holder is node or holder.kind not in kinds.TIMERS
        for field in holder.texts
        if field is not fields.CORRELATION and any(mention.subject is named for mention in mentions_in(holder, field))
        if not (field is fields.DEFAULT and starts_from_its_formula(holder))
    ]
    rows = {use.holder for use in found if use.field.kind is FieldKind.REFERENCE and use.row}
    return [use for use in found if use.field.kind is FieldKind.REFERENCE or use.holder not in rows]


def removals(elements: Iterable[Element]) -> list[Replacement]:
    """Return the replacements that remove elements, of which some may lie inside others."""
    gone = dict.fromkeys(elements)
    outermost = [element for element in gone if not any(above in gone for above in list(element.lineage())[1:])]
    found = [remove_node(outermost_emptied(element.node, element.parent)) for element in outermost if element.parent]
    for metric in (row.owner for row in outermost if row.kind is kinds.MAP and starts_from_its_formula(row.owner)):
        found += field_replacements(metric, fields.DEFAULT, "")
    for dimension in dict.fromkeys(level.parent for level in outermost if level.kind is kinds.LEVEL and level.parent):
        found += _renumbered([level for level in dimension.children if level not in gone])
    return found


def _renumbered(levels: list[Element]) -> Iterator[Replacement]:
    in_order = sorted(levels, key=lambda level: level.get(fields.LEVEL).strip().zfill(9))
    for number, level in enumerate(in_order, 1):
        yield from field_replacements(level, fields.LEVEL, str(number))
