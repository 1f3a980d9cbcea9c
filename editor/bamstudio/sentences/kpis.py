"""This module writes the sentence that says how a KPI is computed."""

from bamstudio.analysis.causes import Causes
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.sentences.expressions import Wording, expression_text


def kpi_sentence(kpi: Element, causes: Causes) -> str | None:
    analysis = causes.analysis
    for calculation in kpi.of_kind(kinds.CALCULATION):
        return (formula := expression_text(calculation, fields.CALCULATION, causes)) and f"worked out as {formula}"
    for aggregation in kpi.of_kind(kinds.AGGREGATION):
        context, value = (
            analysis.target(aggregation, field) for field in (fields.AGGREGATED_CONTEXT, fields.AGGREGATED_VALUE)
        )
        if context and value:
            filters = [_kpi_filter(child, causes) for child in aggregation.children]
            aggregate = _aggregate(aggregation, context, value, causes)
            return f"{aggregate}, where {' and '.join(filters)}" if filters else aggregate
    return None


def kpi_phrase(kpi: Element, causes: Causes, wording: Wording) -> str:
    """Return how a KPI is computed in fewer words than its sentence has."""
    for calculation in kpi.of_kind(kinds.CALCULATION):
        return (formula := wording(calculation, fields.CALCULATION, causes)) and f"= {formula}"
    for aggregation in kpi.of_kind(kinds.AGGREGATION):
        if value := causes.analysis.target(aggregation, fields.AGGREGATED_VALUE):
            function = aggregation.choice(fields.KPI_FUNCTION)
            filters = " and ".join(_kpi_filter(child, causes, wording) for child in aggregation.children)
            if function == "bs:share":
                share = f"share where {wording(aggregation, fields.SHARE_CONDITION, causes)}"
                return f"{share}, if {filters}" if filters else share
            subject = value.context.name if value.context and value.flag(fields.IS_KEY) else value.name
            return f"{_function_word(aggregation)} of {subject}{filters and f' where {filters}'}"
    return ""


def _function_word(aggregation: Element) -> str:
    function = aggregation.choice(fields.KPI_FUNCTION)
    word = fields.KPI_FUNCTION.choices.get(function, function).lower()
    return f"{word} {aggregation.get(fields.PERCENTILE)}" if function == "bs:percentile" else word


def _aggregate(aggregation: Element, context: Element, value: Element, causes: Causes) -> str:
    function = aggregation.choice(fields.KPI_FUNCTION)
    instances = f"instances of {context.name}"
    state = "was stopped" if aggregation.flag(fields.ONLY_STOPPED) else "has started"
    if value.kind is kinds.STOPWATCH and any(map(aggregation.flag, (fields.ONLY_STARTED, fields.ONLY_STOPPED))):
        instances += f" in which {value.name if function in ('count', 'bs:share') else 'it'} {state}"
    if function in ("count", "bs:share"):
        is_never_empty = value.flag(fields.IS_KEY) or value.kind in (kinds.COUNTER, kinds.STOPWATCH)
        instances += "" if is_never_empty else f" with a value for {value.name}"
        condition = expression_text(aggregation, fields.SHARE_CONDITION, causes)
        return (
            f"the number of {instances}"
            if function == "count"
            else f"of the {instances}, the share in which {condition}"
        )
    return f"the {_function_word(aggregation)} of {value.name} over the {instances}"


def _kpi_filter(element: Element, causes: Causes, wording: Wording = expression_text) -> str:
    value = causes.analysis.target(element)
    if element.kind is kinds.TIME_FILTER:
        test = f"is {' '.join(map(_period, element.children))}"
    else:
        operands = ", ".join(wording(operand, fields.OPERAND, causes) for operand in element.children)
        test = f"{fields.OPERATOR.choices.get(element.choice(fields.OPERATOR), '…')} {operands}"
    return f"{value.name if value else '…'} {test}".strip()


def _period(period: Element) -> str:
    if period.kind is kinds.ROLLING_PERIOD:
        count, unit = period.get(fields.PERIOD_COUNT), period.get(fields.PERIOD_UNIT)
        return f"in the last {unit[:-1] if count == '1' else f'{count} {unit}'}"
    if period.kind is kinds.REPEATING_PERIOD:
        which = "previous" if period.get(fields.PERIOD_BASIS) == "previousPeriod" else "present"
        return f"in the {which} {fields.CALENDAR_UNIT.choices.get(period.choice(fields.CALENDAR_UNIT), '…')}"
    ends = {"from": period.get(fields.PERIOD_START), "before": period.get(fields.PERIOD_END)}
    return " and ".join(f"{word} {end}" for word, end in ends.items() if end) or "any time"
