"""This module plans adding the row that makes a link, in place of the blank one that a new element begins with."""

from bamstudio.document.rewriting import NewNode
from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits.field_values import set_field
from bamstudio.editing.edits.metric_types import type_change
from bamstudio.editing.edits.structure import add_child, is_blank, remove_blank_rows
from bamstudio.editing.templates.elements import declare_prefixes_of, new_map
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field, Kind


def add_row(target: Element, kind: Kind, new: NewNode, blank: Field | None = None) -> Edit:
    """Plan adding a row. The edit leads to the row's field `blank`, or else to the target."""
    label = f"Link to {target.owner.name}"
    if fields.CONTROL_IF in kind.fields and new.attributes.keys() == {"ref"}:
        # A control that has its condition already only waits to be told when it acts.
        for row in target.of_kind(kind):
            if not (is_blank(row) or row.get(fields.CONTROL)):
                edit = Edit(label, leads_to=Place.of(target))
                edit.merge(set_field(row, fields.CONTROL, new.attributes["ref"]))
                return edit
    edit = add_child(target, kind, new, Edit(label))
    declare_prefixes_of(new, target, edit)
    position = sum(not is_blank(row) for row in target.of_kind(kind))
    in_row = Place(target.file, (*target.address, (kind.tag, position)), blank)
    edit.leads_to = in_row if blank else Place.of(target.owner)
    if target.kind is kinds.TRIGGER and kind in (kinds.ON_EVENT, kinds.ON_TRIGGER):
        edit.merge(repeating_if_new(target))
    unstarted = [row for row in target.of_kind(kinds.START) if is_blank(row) and kind is not kinds.START]
    if unstarted and len(unstarted) == len(target.of_kind(kinds.START)):
        edit.leads_to = Place.of(unstarted[0], fields.CONTROL)
    else:
        edit.merge(remove_blank_rows(target))
    return edit


def repeating_if_new(trigger: Element) -> Edit:
    """Plan making a blank trigger fire on each occurrence that it is being linked to, and not only on the first."""
    is_set_up = trigger.get(fields.CONDITION).strip() or trigger.flag(fields.TERMINATES)
    if is_set_up or not all(map(is_blank, trigger.children)):
        return Edit("")
    return set_field(trigger, fields.IS_REPEATABLE, "true")


def add_map(
    metric: Element, expression: str, type_: Type | None = None, when: str = "", blank: Field | None = None
) -> Edit:
    """Plan a map, and the type that follows from it."""
    edit = add_row(metric, kinds.MAP, new_map(expression, when), blank)
    edit.merge(type_change(metric, type_))
    return edit


def add_field_map(metric: Element, path: str, type_: Type | None) -> Edit:
    """Plan a map that copies an event's field. If it is the metric's first, an event that lacks it changes nothing."""
    edit = add_map(metric, path, type_)
    if all(map(is_blank, metric.of_kind(kinds.MAP))) and not (metric.get(fields.KEEP) or metric.flag(fields.IS_KEY)):
        edit.merge(set_field(metric, fields.KEEP, fields.LATEST_KNOWN))
    return edit
