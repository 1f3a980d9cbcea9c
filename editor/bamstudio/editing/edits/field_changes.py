"""This module plans a change made in a form: the field itself, and whatever has to change with it."""

from bamstudio.editing.edit import Edit
from bamstudio.editing.edits.aggregate_changes import consequences_for_an_aggregate
from bamstudio.editing.edits.field_values import set_field
from bamstudio.editing.edits.metric_types import consequences_of_typing, default_for_keeping, type_change
from bamstudio.editing.edits.structure import remove_blank_rows
from bamstudio.editing.edits.typed_durations import as_written
from bamstudio.editing.flow.kpi_alerts import LIMIT_FIELDS, with_alerts_following
from bamstudio.editing.identifiers import id_from
from bamstudio.editing.refactorings.rename import rename, rename_after
from bamstudio.editing.saved_ids import id_follows_name, is_saved
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field, FieldKind


def change_field(snapshot: ProjectSnapshot, element: Element, field: Field, text: str) -> Edit:
    """Plan setting a field together with its consequences, such as a rename or a KPI's new type."""
    if field is element.kind.identifier:
        return rename(snapshot, element, text)
    if field.kind is FieldKind.EXPRESSION and snapshot.project:
        text = as_written(text, element, field, snapshot.project.analysis)
    edit = set_field(element, field, text)
    for consequence in consequences_for_an_aggregate(element, field, text):
        edit.merge(consequence)
    if field is fields.MAP_VALUE and snapshot.project:
        edit.merge(consequences_of_typing(element, text, snapshot.project.analysis))
    if field is fields.KEEP:
        edit.merge(default_for_keeping(element, text))
    if field is fields.KEEP and text == "average" and element.value_type is Type.INTEGER and not is_saved(element):
        edit.merge(type_change(element, Type.DECIMAL))
    if field is fields.IS_KEY and text == "true" and element.get(fields.KEEP) == fields.LATEST_KNOWN:
        edit.merge(set_field(element, fields.KEEP, ""))
    if field is fields.CORRELATION and text.strip() and not (element.get(field) or element.get(fields.ONE_MATCH)):
        edit.merge(set_field(element, fields.ONE_MATCH, "deliverEvent"))
    if field is fields.RUNS_WHILE and text.strip():
        edit.merge(remove_blank_rows(element))
    if field is fields.NAME and id_from(text) and id_follows_name(element):
        edit.merge(rename_after(snapshot, element, text))
    if field in LIMIT_FIELDS and element.owner.kind is kinds.KPI and snapshot.project:
        return with_alerts_following(snapshot, element.owner, edit)
    return edit
