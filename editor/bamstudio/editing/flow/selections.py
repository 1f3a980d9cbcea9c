"""This module plans deleting, copying, pasting and duplicating several nodes at once."""

from collections.abc import Sequence

from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits import copy_paste
from bamstudio.editing.edits.field_values import field_replacements
from bamstudio.editing.edits.structure import is_movable
from bamstudio.editing.flow.uses import Use, removals
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import InputError, counted
from bamstudio.model import connectivity_kinds, fields, kinds, rule_kinds
from bamstudio.model.elements import Element, document_order


def delete_nodes(snapshot: ProjectSnapshot, nodes: Sequence[Element]) -> Edit:
    """Plan removing nodes together with the rows that link them. An expression that reads one stays, to be mended."""
    gone = _outermost([node for node in nodes if is_movable(node)])
    if not gone or snapshot.project is None:
        raise InputError("Select something that can be deleted.")
    mentions = (mention for node in gone for mention in snapshot.project.mentions.from_outside(node))
    uses = [
        Use(mention.element, mention.field, node)
        for mention in mentions
        if isinstance(node := mention.subject, Element)
    ]
    removed = {*gone, *(use.row for use in uses if use.row and not _is_essential(use.row))}
    edit = Edit(f"Delete {gone[0].name if len(gone) == 1 else counted(len(gone), 'element')}")
    edit.leads_to = Place.of(gone[0].parent.owner) if gone[0].parent else None
    for use in uses:
        if use.field is fields.EMIT_TRIGGER and removed.isdisjoint(use.holder.lineage()):
            edit.add(snapshot.path, field_replacements(use.holder, use.field, ""))
    return edit.add(snapshot.path, removals(sorted(removed, key=document_order)))


def _is_essential(row: Element) -> bool:
    """Tell whether a figure or a rule would change unnoticed without a row, which therefore stays and is reported."""
    is_only = len(row.owner.of_kind(row.kind)) == 1
    if row.kind is connectivity_kinds.SENDS_RULE:  # Without its last rule, a binding would send the alerts of all.
        return is_only
    is_optional_role = row.kind is rule_kinds.FROM or (row.kind, row.owner.kind) == (
        rule_kinds.AFTER,
        rule_kinds.FORBIDS,
    )
    return row.kind in (kinds.METRIC_FILTER, kinds.TIME_FILTER, kinds.SCORING_INPUT) or (is_only and is_optional_role)


def copied_nodes(nodes: Sequence[Element]) -> str:
    """Return the nodes' XML for the clipboard. A timer is copied with its trigger."""
    return "\n".join(map(copy_paste.copied, _outermost([node.owner for node in nodes])))


def holds_nodes(text: str) -> bool:
    """Tell whether the clipboard's text is elements of a model, as opposed to sample events."""
    return copy_paste.kind_in(text) is not None


def paste_nodes(snapshot: ProjectSnapshot, near: Element, text: str) -> Edit:
    """Plan inserting copied nodes in the context of `near`. The copies are linked to each other as the originals."""
    return copy_paste.paste(snapshot, near, text)


def duplicate_nodes(snapshot: ProjectSnapshot, nodes: Sequence[Element]) -> Edit:
    """Plan a copy of each node beside its original."""
    # A context can have only one cube and one diagram.
    originals = _outermost([node.owner for node in nodes if node.kind not in (kinds.CUBE, kinds.VISUALIZATION)])
    if not originals:
        raise InputError("Select something that can be duplicated.")
    return copy_paste.duplicate(snapshot, *originals)


def _outermost(nodes: Sequence[Element]) -> list[Element]:
    chosen = set(nodes)
    return sorted((node for node in chosen if chosen.isdisjoint(list(node.lineage())[1:])), key=document_order)
