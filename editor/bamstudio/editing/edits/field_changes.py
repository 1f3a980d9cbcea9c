"""This module plans a change made in a form: the field itself, and whatever has to change with it."""

from collections.abc import Iterator

from bamstudio.analysis.aggregates import result_type
from bamstudio.analysis.names import legal_targets, named_by
from bamstudio.document.rewriting import remove_node
from bamstudio.editing.edit import Edit
from bamstudio.editing.edits.field_values import set_field
from bamstudio.editing.edits.typed_durations import as_written
from bamstudio.editing.identifiers import id_from
from bamstudio.editing.refactorings.rename import rename, rename_after
from bamstudio.editing.saved_ids import id_follows_name
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.expressions.types import Type
from bamstudio.model import fields
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field, FieldKind
from bamstudio.model.relevance import TESTS_WITHOUT_OPERANDS

_CHOICES_OF_AN_AGGREGATE = (fields.KPI_FUNCTION, fields.AGGREGATED_CONTEXT, fields.AGGREGATED_VALUE)


def change_field(snapshot: ProjectSnapshot, element: Element, field: Field, text: str) -> Edit:
    """Plan setting a field together with its consequences, such as a rename or a KPI's new type."""
    if field is element.kind.identifier:
        return rename(snapshot, element, text)
    if field.kind is FieldKind.EXPRESSION and snapshot.project:
        text = as_written(text, element, field, snapshot.project.analysis)
    edit = set_field(element, field, text)
    for consequence in _consequences_for_a_kpi(element, field, text):
        edit.merge(consequence)
    if field is fields.NAME and id_from(text) and id_follows_name(element):
        edit.merge(rename_after(snapshot, element, text))
    return edit


def _consequences_for_a_kpi(element: Element, field: Field, text: str) -> Iterator[Edit]:
    if field is fields.OPERATOR and text in TESTS_WITHOUT_OPERANDS:
        yield Edit("").add(element.file, [remove_node(operand.node) for operand in element.children])
    if field not in _CHOICES_OF_AN_AGGREGATE:
        return
    function, value = element.get(fields.KPI_FUNCTION), named_by(element, fields.AGGREGATED_VALUE)
    if field is fields.KPI_FUNCTION:
        function = text
        if text == "bs:percentile" and not element.get(fields.PERCENTILE):
            yield set_field(element, fields.PERCENTILE, fields.PERCENTILE.hint)
    elif chosen := legal_targets(element, field).get(text):
        value = chosen if field is fields.AGGREGATED_VALUE else next(iter(chosen.keys), None)
        if value and value is not chosen:
            yield set_field(element, fields.AGGREGATED_VALUE, value.path)
    result = result_type(function, value.value_type) if value and value.value_type else None
    if result and not (element.owner.value_type or Type.EMPTY).accepts(result):
        yield set_field(element.owner, fields.VALUE_TYPE, Type.DECIMAL if result is Type.INTEGER else result)
