"""This module says what an edge of the flow consists of, and plans deleting, moving and changing it."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from bamstudio.analysis.mentions import mentions_in
from bamstudio.document.rewriting import NewNode, remove_node
from bamstudio.document.text import Replacement, splice
from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits.field_changes import change_field
from bamstudio.editing.edits.field_values import field_replacements, set_field
from bamstudio.editing.edits.schema_order import outermost_emptied
from bamstudio.editing.flow.comparisons import path_from
from bamstudio.editing.flow.links import Link, links
from bamstudio.editing.flow.ports import fields_of, ways_to_keep
from bamstudio.editing.flow.rows import add_row
from bamstudio.editing.quick_fix import QuickFix
from bamstudio.editing.rules.operands import path_in, syntax_of
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.expressions.syntax import Operation, Syntax
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field, FieldKind, Kind

_SIMPLE_ROWS = (*kinds.COUNTER.child_kinds, *kinds.STOPWATCH.child_kinds, *rule_kinds.ROLES, *kinds.SOURCES)
"""These rows consist of a source and perhaps a condition, so one can be turned into another."""
_ROW_CONDITIONS = (fields.CONTROL_IF, rule_kinds.ONLY_IF)


class EdgePart(NamedTuple):
    """An edge part is one row or expression by which the edge's target names its source."""

    text: str
    place: Place
    is_read: bool
    """If this is true, the source is only read inside a longer expression."""


class Use(NamedTuple):
    """A use is a field that names a node."""

    holder: Element
    field: Field
    named: Element

    @property
    def row(self) -> Element | None:
        """Return the row that is there only for the sake of the node, if there is one."""
        holder = self.holder
        if holder.kind.is_listed or holder.kind in (kinds.AGGREGATION, kinds.EMISSION, kinds.CALCULATION):
            return None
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
        junction = tree.operator if isinstance(tree, Operation) and tree.operator in ("and", "or") else "and"
        terms = list(_joined(tree, junction))
        kept = [term for term in terms if self.named not in self._nodes_read(term)]
        if not all(term in kept or self._reads_no_other(term) for term in terms):
            return None
        pieces = [text[term.start : term.end] for term in kept]
        if len(kept) > 1:
            pieces = [f"({piece})" if _is_junction(term) else piece for term, piece in zip(kept, pieces, strict=True)]
        shorter = f" {junction} ".join(pieces)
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


def _is_junction(tree: Syntax) -> bool:
    return isinstance(tree, Operation) and tree.operator in ("and", "or")


def _joined(tree: Syntax, junction: str) -> Iterator[Syntax]:
    if isinstance(tree, Operation) and tree.operator == junction:
        for operand in tree.operands:
            yield from _joined(operand, junction)
    else:
        yield tree


def _uses_in(node: Element, named: Element) -> list[Use]:
    """Return the uses of one node in another, but for the conditions of rows that are themselves uses."""
    found = [
        Use(holder, field, named)
        for holder in node.walk()
        if holder is node or holder.kind not in kinds.TIMERS
        for field in holder.texts
        if any(mention.subject is named for mention in mentions_in(holder, field))
    ]
    rows = {use.holder for use in found if use.field.kind is FieldKind.REFERENCE and use.row}
    return [use for use in found if use.field.kind is FieldKind.REFERENCE or use.holder not in rows]


def _uses(source: Element, target: Element) -> list[Use]:
    """Return what makes an edge. An agent and an outbound binding name their targets, unlike all other nodes."""
    return _uses_in(target, source) or _uses_in(source, target)


def edge_parts(snapshot: ProjectSnapshot, source: Element, target: Element) -> list[EdgePart]:
    """Return what an edge consists of."""
    if source.parent is target:
        return [EdgePart(source.kind.label, Place.of(source, source.kind.fields[0]), False)]
    parts = []
    for use in _uses(source, target):
        label, is_read = use.holder.kind.label_of(use.field), use.row is None and use.text_without() is None
        text = f"{use.named.name} is read in '{label}'" if is_read else f"{label}: {use.named.name}"
        parts.append(EdgePart(text, Place.of(use.holder, use.field), is_read))
    return parts


def delete_edge(snapshot: ProjectSnapshot, source: Element, target: Element) -> Edit:
    """Plan removing an edge. For a read that cannot be taken out, the edit only leads to the expression."""
    if source.parent is target:
        return Edit("Delete link", leads_to=Place.of(target)).add(target.file, removals([source]))
    uses = _uses(source, target)
    if not uses:
        binding = source if source.context is None else target
        return Edit(f"This link follows from the event types of {binding.name}.", leads_to=Place.of(binding))
    rows = [use.row for use in uses if use.row]
    edit = Edit("Delete link", leads_to=Place.of(target.owner)).add(target.file, removals(rows))
    for use in uses:
        if any(map(use.holder.is_within, rows)):
            continue
        text = use.text_without()
        if text is not None:
            edit.add(target.file, field_replacements(use.holder, use.field, text))
        is_needed = use.field.is_required or use.field in (fields.SHARE_CONDITION, fields.RUNS_WHILE)
        if (text is None or (is_needed and not text)) and not rows:
            edit.leads_to = Place.of(use.holder, use.field)
    if not edit.changes:
        edit.label = f"{edge_parts(snapshot, source, target)[0].text}. Change the expression to remove this link."
    return edit


def removals(elements: Iterable[Element]) -> list[Replacement]:
    """Return the replacements that remove elements, of which some may lie inside others."""
    gone = dict.fromkeys(elements)
    outermost = (element for element in gone if not any(above in gone for above in list(element.lineage())[1:]))
    return [remove_node(outermost_emptied(element.node, element.parent)) for element in outermost if element.parent]


def meaning_choices(snapshot: ProjectSnapshot, source: Element, target: Element) -> list[QuickFix]:
    """Return the other things that an edge could mean, such as a stop in place of a start."""
    uses, found = _uses(source, target), []
    possible = links(snapshot, source, target)
    for use in uses:
        holder, old = use.holder, f" in place of '{use.holder.kind.label}'" if len(uses) > 1 else ""
        if holder.kind in _SIMPLE_ROWS and use.row:
            found += [
                QuickFix(link.label + old, partial(_change_row, Place.of(holder), link.meaning))
                for link in possible
                if isinstance(link.meaning, Kind) and link.meaning in _SIMPLE_ROWS
            ]
        elif holder.kind is kinds.MAP and use.row and len(target.of_kind(kinds.MAP)) == 1:
            found += _other_ways_to_keep(target)
    if any(use.holder.kind is kinds.AGGREGATION for use in uses):
        found += [QuickFix(link.label, link.plan) for link in possible if link.meaning is kinds.AGGREGATION]
    return found


def _other_ways_to_keep(metric: Element) -> Iterator[QuickFix]:
    place = Place.of(metric)

    def plan(keep: str, snapshot: ProjectSnapshot) -> Edit:
        return change_field(snapshot, snapshot.require(place), fields.KEEP, "" if keep == "latest" else keep)

    for keep in () if metric.flag(fields.IS_KEY) or not metric.value_type else ways_to_keep(metric.value_type):
        if keep != metric.choice(fields.KEEP) and (keep != "average" or metric.value_type is not Type.INTEGER):
            yield QuickFix(f"Keep the {keep}", partial(plan, keep))


def _change_row(place: Place, kind: Kind, snapshot: ProjectSnapshot) -> Edit:
    old = snapshot.require(place)
    new = NewNode(kind.tag, {name: value.text for name, value in old.node.attributes.items()})
    edit = add_row(old.owner, kind, new).add(old.file, removals([old]))
    edit.label = "Change link"
    return edit


def move_choices(
    snapshot: ProjectSnapshot, source: Element, target: Element, new_source: Element, new_target: Element
) -> list[QuickFix]:
    """Return the ways to move one end of an edge. If the edge can keep its meaning, that is the only way."""
    uses = _uses(source, target)
    if not uses or (source, target) == (new_source, new_target) or snapshot.project is None:
        return []
    possible = links(snapshot, new_source, new_target)
    if new_target is target and (edit := _with_other_source(snapshot, uses, new_source, target, possible)):
        return [QuickFix(edit.label, lambda current: current.unless_changed(snapshot, edit))]
    if any(part.is_read for part in edge_parts(snapshot, source, target)):
        return []
    meanings = {use.meaning for use in uses}
    alike = [link for link in possible if link.meaning in meanings]
    ends = Place.of(source), Place.of(target), Place.of(new_source), Place.of(new_target)
    return [QuickFix(link.label, partial(_relink, ends, link)) for link in alike or possible]


def _with_other_source(
    snapshot: ProjectSnapshot, uses: list[Use], new: Element, target: Element, possible: list[Link]
) -> Edit | None:
    """Plan writing another node's path over each use, or return None if the node does not fit them all."""
    assert snapshot.project
    old, path = uses[0].named, path_from(target.context, new) if target.context and new.id else None
    if path is None or old is target or old.parent is not new.parent or target.kind is kinds.KPI:
        return None
    if new is target or new in snapshot.project.flow.driven_by(target):
        return None
    edit, offered = Edit("Move link", leads_to=Place.of(target.owner)), {link.meaning for link in possible}
    for holder in (target, *(part for part in target.walk() if part.kind not in kinds.TIMERS)):
        for field, text in holder.texts.items():
            spans = [mention.part for mention in mentions_in(holder, field) if mention.subject is old]
            if not spans:
                continue
            if field.kind is FieldKind.REFERENCE:
                is_new = holder.kind in offered or holder.kind not in _SIMPLE_ROWS
                fits = is_new and new.kind.tag in field.targets
            else:
                fits = _can_stand_for(snapshot, new, old, text)
            if not fits:
                return None
            edit.merge(set_field(holder, field, splice(text, [Replacement(*span, new.id) for span in spans])[0]))
    return edit


def _can_stand_for(snapshot: ProjectSnapshot, new: Element, old: Element, expression: str) -> bool:
    if old.kind is kinds.INBOUND is new.kind:
        own = {(field.name, field.type) for field in fields_of(snapshot, new)}
        read = [field for field in fields_of(snapshot, old) if field.path in expression]
        return all((field.name, field.type) in own for field in read)
    if old.kind in rule_kinds.RULES:
        return new.kind in rule_kinds.RULES and new.by_id.keys() >= old.by_id.keys()
    is_alike = new.kind is old.kind or {new.kind, old.kind} == {kinds.METRIC, kinds.COUNTER}
    return is_alike and bool(old.value_type and new.value_type and old.value_type.accepts(new.value_type))


def _relink(ends: tuple[Place, ...], link: Link, snapshot: ProjectSnapshot) -> Edit:
    """Plan deleting an edge and making another. A row's condition goes along if it can still be read."""
    source, target, new_source, new_target = map(snapshot.require, ends)
    deletion = delete_edge(snapshot, source, target)
    old_rows = [use.holder for use in _uses(source, target) if use.holder.kind in _SIMPLE_ROWS]
    condition = next((text for row in old_rows for text in map(row.get, _ROW_CONDITIONS) if text), "")
    meaning, is_readable = link.meaning, source is new_source and target.context is new_target.context
    if isinstance(meaning, Kind) and meaning.fields[-1] in _ROW_CONDITIONS and condition and is_readable:
        attributes = {"ref": old_rows[0].node.get("ref") or "", str(meaning.fields[-1].attribute): condition}
        edit = add_row(new_target, meaning, NewNode(meaning.tag, attributes))
    else:
        edit = link.plan(snapshot)
    # A link that rewrites the same field, such as a KPI's value, has already replaced the old one.
    own = [change for change in edit.changes.get(target.file, []) if change.start < change.end]
    kept = [
        change
        for change in deletion.changes.get(target.file, [])
        if not any(change.start < other.end and other.start < change.end for other in own)
    ]
    edit.label = "Move link"
    return edit.add(target.file, kept)
