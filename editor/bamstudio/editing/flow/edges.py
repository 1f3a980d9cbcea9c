"""This module plans deleting an edge of the flow, changing what it means, and moving one of its ends."""

from collections.abc import Iterator
from functools import partial

from bamstudio.analysis.mentions import mentions_in
from bamstudio.document.rewriting import NewNode
from bamstudio.document.text import Replacement, splice
from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits.field_changes import change_field
from bamstudio.editing.edits.field_values import set_field
from bamstudio.editing.flow.link import Link
from bamstudio.editing.flow.links import links
from bamstudio.editing.flow.naming import KEPT_WORDS, kept_name, with_name, with_words_replaced
from bamstudio.editing.flow.ports import fields_of, ways_to_keep
from bamstudio.editing.flow.rows import add_row
from bamstudio.editing.flow.uses import ROW_CONDITIONS, Removal, Use, removal_of, removals
from bamstudio.editing.quick_fix import QuickFix
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import FieldKind, Kind

_SIMPLE_ROWS = (*kinds.COUNTER.child_kinds, *kinds.STOPWATCH.child_kinds, *rule_kinds.ROLES, *kinds.SOURCES)
"""These rows consist of a source and perhaps a condition, so one can be turned into another."""


def delete_edge(snapshot: ProjectSnapshot, source: Element, target: Element) -> Edit:
    """Plan removing an edge. If an expression has to stay, the edit leads there and says why."""
    if source.parent is target:
        return Edit("Delete link", leads_to=Place.of(target)).add(target.file, removals([source]))
    removal = removal_of(source, target)
    edit = Edit("Delete link", leads_to=Place.of(target.owner)).add(target.file, removal.replacements)
    if not removal.uses:
        binding = source if source.context is None else target
        edit.leads_to, edit.remark = Place.of(binding), f"This link follows from the event types of {binding.name}."
    for use in (*removal.staying, *removal.blanks)[:1]:
        edit.leads_to = _after_removing(removal.rows, Place.of(use.holder, use.field))
    for use in removal.staying[:1]:
        owner, label = use.holder.owner.name, use.holder.kind.label_of(use.field)
        if use.text_without() is None:
            edit.remark = f"{owner} reads {use.named.name} in '{label}'. Change that to remove the link."
        else:
            edit.remark = (
                f"Without its '{label}', {owner} would act every time. Change or clear that to remove the link."
            )
    return edit


def _after_removing(rows: list[Element], place: Place) -> Place:
    """Return where a place is once some rows, which may stand before it, have gone."""
    address = list(place.address)
    for row in dict.fromkeys(rows):
        *above, (tag, position) = row.address
        depth = len(above)
        is_beside = len(address) > depth and place.address[:depth] == tuple(above) and address[depth][0] == tag
        if is_beside and position < place.address[depth][1]:
            address[depth] = tag, address[depth][1] - 1
    return place._replace(address=tuple(address))


def meaning_choices(snapshot: ProjectSnapshot, source: Element, target: Element) -> list[QuickFix]:
    """Return the other things that an edge could mean, such as a stop in place of a start."""
    uses, found = removal_of(source, target).uses, []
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
            found += _other_ways_to_keep(holder)
    if any(use.holder.kind is kinds.AGGREGATION for use in uses):
        found += [QuickFix(link.label, link.plan) for link in possible if link.meaning is kinds.AGGREGATION]
    return found


def _other_ways_to_keep(only_map: Element) -> Iterator[QuickFix]:
    metric, place = only_map.owner, Place.of(only_map.owner)
    if metric.flag(fields.IS_KEY) or not metric.value_type:
        return
    # A map that reads its own metric, such as a running total, would count its earlier results again.
    reads_itself = any(mention.subject is metric for mention in mentions_in(only_map, fields.MAP_VALUE))
    is_whole = metric.value_type is Type.INTEGER
    for keep in ("latest", *ways_to_keep(metric.value_type)):
        is_unfit = (reads_itself and keep in ("sum", "average")) or (is_whole and keep == "average")
        if keep != metric.choice(fields.KEEP) and not is_unfit:
            yield QuickFix(f"Keep the {keep}", partial(_keep, keep, place))


def _keep(keep: str, place: Place, snapshot: ProjectSnapshot) -> Edit:
    """Plan keeping another result. A name that says what is kept follows, since it would now mislead."""
    metric = snapshot.require(place)
    edit = change_field(snapshot, metric, fields.KEEP, keep)
    edit.label, edit.leads_to = "Change link", place
    first, _, rest = metric.name.partition(" ")
    is_said = rest and first == KEPT_WORDS[metric.choice(fields.KEEP)]
    return with_name(snapshot, metric, kept_name(keep, rest), edit) if is_said else edit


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
    removal = removal_of(source, target)
    if not removal.uses or (source, target) == (new_source, new_target) or snapshot.project is None:
        return []
    possible = links(snapshot, new_source, new_target)
    is_replaced = new_target is target and _can_replace(snapshot, removal.uses[0], new_source, target, possible)
    if not is_replaced and (removal.staying or not possible):
        return []
    ends = Place.of(source), Place.of(target), Place.of(new_source), Place.of(new_target)
    if is_replaced:
        return [QuickFix("Move link", partial(_replace_source, ends))]
    meanings = {use.meaning for use in removal.uses}
    if new_target is target:
        possible = [link for link in possible if _can_take_over(link, removal)]
    if _condition_in(removal):  # It must not be lost on the way.
        is_readable = source is new_source and target.context is new_target.context
        possible = [link for link in possible if is_readable and _takes_condition(link)]
    values = {use.holder.get(fields.MAP_VALUE).strip() for use in removal.uses} - {""}
    same = [link for link in possible if link.expression in values]
    alike = [link for link in possible if link.meaning in meanings]
    return [QuickFix(link.label, partial(_relink, ends, link)) for link in same or alike or possible]


def _can_take_over(link: Link, removal: Removal) -> bool:
    """Tell whether a link can take the place of an edge to the same node, of which it must overwrite no part."""
    if any(use.holder.kind is kinds.AGGREGATION for use in removal.uses):
        return link.meaning is kinds.AGGREGATION
    is_row = isinstance(link.meaning, Kind) and link.meaning not in (kinds.AGGREGATION, kinds.ASSIGNMENT)
    return is_row and all(use.row for use in removal.uses)


def _condition_in(removal: Removal) -> str:
    return next((text for row in removal.rows for text in map(row.get, ROW_CONDITIONS) if text.strip()), "")


def _takes_condition(link: Link) -> bool:
    return isinstance(link.meaning, Kind) and link.meaning.fields[-1] in ROW_CONDITIONS


def _fields_naming(old: Element, target: Element) -> Iterator[Use]:
    for holder in (part for part in target.walk() if part is target or part.kind not in kinds.TIMERS):
        for field, text in holder.texts.items():
            if old.id in text and any(mention.subject is old for mention in mentions_in(holder, field)):
                yield Use(holder, field, old)


def _can_replace(snapshot: ProjectSnapshot, use: Use, new: Element, target: Element, possible: list[Link]) -> bool:
    """Tell whether another node's id can simply be written over that of an edge's source."""
    assert snapshot.project
    old, offered = use.named, {link.meaning for link in possible}
    if not new.id or old is target or new is target or old.parent is not new.parent:
        return False
    is_creating = new.choice(fields.NO_MATCH) == "createNewContext"
    if target.context is None or target.kind is kinds.KPI or (target.flag(fields.IS_KEY) and not is_creating):
        return False

    def fits(naming: Use) -> bool:
        kind = naming.holder.kind
        is_new = kind in offered or kind not in (*_SIMPLE_ROWS, kinds.EMISSION) or naming.field in ROW_CONDITIONS
        if naming.field.kind is FieldKind.REFERENCE and old.kind not in kinds.VALUES:
            is_of_a_value = "/" in naming.holder.get(naming.field).rpartition(old.id)[2]
            if not is_of_a_value:
                return is_new and new.kind.tag in naming.field.targets
        return is_new and _can_stand_for(snapshot, new, old, naming.holder.get(naming.field))

    return all(map(fits, _fields_naming(old, target))) and new not in snapshot.project.flow.driven_by(target)


def _can_stand_for(snapshot: ProjectSnapshot, new: Element, old: Element, expression: str) -> bool:
    if old.kind is kinds.INBOUND is new.kind:
        own = {(field.name, field.type) for field in fields_of(snapshot, new)}
        read = [field for field in fields_of(snapshot, old) if field.path in expression]
        return all((field.name, field.type) in own for field in read) and not old.of_kind(kinds.EVENT_PART)
    if old.kind in rule_kinds.RULES:
        return new.kind in rule_kinds.RULES and new.by_id.keys() >= old.by_id.keys()
    is_alike = new.kind is old.kind or {new.kind, old.kind} == {kinds.METRIC, kinds.COUNTER}
    return is_alike and bool(old.value_type and new.value_type and old.value_type.accepts(new.value_type))


def _replace_source(ends: tuple[Place, ...], snapshot: ProjectSnapshot) -> Edit:
    old, target, new, _ = map(snapshot.require, ends)
    edit = Edit("Move link", leads_to=Place.of(target.owner))
    for holder, field, _ in _fields_naming(old, target):
        spans = [mention.part for mention in mentions_in(holder, field) if mention.subject is old]
        edit.merge(set_field(holder, field, splice(holder.get(field), [Replacement(*at, new.id) for at in spans])[0]))
    return with_words_replaced(snapshot, target.owner, old.name, new.name, edit)


def _is_overwritten(use: Use, link: Link, node: Element) -> bool:
    """Tell whether a link takes the place of a use in a node that has room for only one, as a KPI has for a figure."""
    return use.holder.owner is node and use.row is None and use.meaning is link.meaning


def _relink(ends: tuple[Place, ...], link: Link, snapshot: ProjectSnapshot) -> Edit:
    """Plan deleting an edge and making another, which takes over the condition of its row."""
    source, target, new_source, new_target = map(snapshot.require, ends)
    removal = removal_of(source, target)
    if (condition := _condition_in(removal)) and isinstance(link.meaning, Kind):
        attributes = {"ref": removal.rows[0].node.get("ref") or "", str(link.meaning.fields[-1].attribute): condition}
        edit = add_row(new_target, link.meaning, NewNode(link.meaning.tag, attributes))
    else:
        edit = link.plan(snapshot)
    edit.label = "Move link"
    holder = target if link.meaning is kinds.AGGREGATION else source
    if holder in (new_source, new_target) and any(_is_overwritten(use, link, holder) for use in removal.uses):
        return edit
    edit.add(target.file, removal.replacements)
    edit.leads_to = edit.leads_to and _after_removing(removal.rows, edit.leads_to)
    return with_words_replaced(snapshot, target, source.name, new_source.name, edit) if new_target is target else edit
