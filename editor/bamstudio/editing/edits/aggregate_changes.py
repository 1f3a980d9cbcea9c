"""This module plans what has to follow when a choice is made in the aggregate of a KPI or in a cube's measure."""

from collections.abc import Iterator

from bamstudio.analysis.aggregates import PERCENTILE, SHARE, result_type
from bamstudio.analysis.names import legal_targets, named_by
from bamstudio.document.rewriting import remove_node
from bamstudio.editing.edit import Edit
from bamstudio.editing.edits.field_values import set_field
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field
from bamstudio.model.relevance import TESTS_WITHOUT_OPERANDS


def consequences_for_an_aggregate(element: Element, field: Field, text: str) -> Iterator[Edit]:
    """Yield the edits that go with setting a field, if it belongs to an aggregate or to one of its filters."""
    if field is fields.OPERATOR and text in TESTS_WITHOUT_OPERANDS:
        yield Edit("").add(element.file, [remove_node(operand.node) for operand in element.children])
    if element.kind not in kinds.AGGREGATING:
        return
    function_field, value_field = kinds.AGGREGATING[element.kind]
    if field not in (function_field, value_field, fields.AGGREGATED_CONTEXT):
        return
    function, value = before = element.get(function_field), named_by(element, value_field)
    if field is function_field:
        function = text
        if function == PERCENTILE and not element.get(fields.PERCENTILE):
            yield set_field(element, fields.PERCENTILE, fields.PERCENTILE.hint)
        elif function == SHARE and value and value.context:
            if value.value_type is Type.BOOLEAN and not element.get(fields.SHARE_CONDITION):
                yield set_field(element, fields.SHARE_CONDITION, value.id)
            value = next(iter(value.context.keys), value)  # Any other value could be empty, and leave instances out.
            yield set_field(element, value_field, value.path)
    elif chosen := legal_targets(element, field).get(text):
        value = chosen if field is value_field else next(iter(chosen.keys), None)
        if value and value is not chosen:
            yield set_field(element, value_field, value.path)
    if (is_skewed := _is_skewed_by_zeros(function, value)) != _is_skewed_by_zeros(*before):
        yield set_field(element, fields.ONLY_STARTED, "true" if is_skewed else "")
        yield set_field(element, fields.ONLY_STOPPED, "")
    result = result_type(function, value.value_type) if value and value.value_type else None
    if result and element.kind is kinds.AGGREGATION and not (element.owner.value_type or Type.EMPTY).accepts(result):
        yield set_field(element.owner, fields.VALUE_TYPE, Type.DECIMAL if result is Type.INTEGER else result)


def _is_skewed_by_zeros(function: str, value: Element | None) -> bool:
    """Tell whether the zeros of stopwatches that never started would make an aggregate misleading."""
    return value is not None and value.kind is kinds.STOPWATCH and function not in ("count", "sum", SHARE)
