"""This module says which fields and groups have an effect on one particular element."""

from bamstudio.model import connectivity_kinds, fields, kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field, Group

_ONLY_WITH_INSTANCES = (fields.CORRELATION, fields.NO_MATCH, fields.ONE_MATCH, fields.MANY_MATCHES)
FUNCTION_NEEDING = {fields.PERCENTILE: "bs:percentile", fields.SHARE_CONDITION: "bs:share"}
"""This maps a field to the one aggregate function that needs it."""
TESTS_WITHOUT_OPERANDS = ("isNull", "isNotNull")


def is_relevant(element: Element, member: Field | Group) -> bool:
    """Return whether a field or a group has an effect on this element.

    One that is wrong where it stands stays relevant, so that a form can show the problem and let the user remove it.
    """
    if isinstance(member, Group):
        return bool(element.get(fields.OPERATOR) not in TESTS_WITHOUT_OPERANDS or element.children)
    if member in FUNCTION_NEEDING:
        return _function(element) == FUNCTION_NEEDING[member]
    if member in (fields.ONLY_STARTED, fields.ONLY_STOPPED):
        return element.flag(member) or any(value.kind is kinds.STOPWATCH for value in _aggregated(element))
    if member in (fields.AGGREGATED_VALUE, fields.MEASURED_VALUE) and _function(element) == "bs:share":
        # No instance lacks its key, so a share of that is simply a share of all instances.
        return not any(value.flag(fields.IS_KEY) for value in _aggregated(element))
    if member in (connectivity_kinds.TEMPLATE, connectivity_kinds.TEMPLATE_BODY):
        return element.get(connectivity_kinds.OUTBOUND_FORMAT) == "template"
    if member is connectivity_kinds.GROUP_WITHIN:
        is_for_people = element.choice(connectivity_kinds.OUTBOUND_FORMAT) not in connectivity_kinds.EVENT_FORMATS
        return is_for_people or member in element.texts
    if member is fields.RANGE_TYPE:
        return bool(element.of_kind(kinds.RANGE))
    if member is fields.STOPWATCH_CALENDAR:
        return bool(element.get(member) or element.root.of_kind(kinds.CALENDAR))
    if member is fields.FORMER_IDS:
        return member in element.texts
    if member is fields.TERMINATES:
        return element.flag(member) or not element.is_in_kpi_context
    return member not in _ONLY_WITH_INSTANCES or not element.is_in_kpi_context


def _function(element: Element) -> str:
    return element.get(fields.KPI_FUNCTION) or element.get(fields.MEASURE_FUNCTION)


def _aggregated(element: Element) -> list[Element]:
    """Return the value that an aggregate names, if its context has that. A context's id is unique in its model."""
    holder = next(ancestor for ancestor in element.lineage() if ancestor.kind.subject)
    assert holder.kind.subject
    context_id = holder.get(holder.kind.subject).strip().rpartition("/")[2]
    ending = "/" + element.get(kinds.AGGREGATING[element.kind][1]).strip().removeprefix("/")
    contexts = (part for part in element.root.walk() if part.kind is kinds.CONTEXT and part.id == context_id)
    return [value for context in contexts for value in context.values if value.path.endswith(ending)]
