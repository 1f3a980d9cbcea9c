"""This module reads the settings of rules, and says what their limits and conditions depend on."""

from decimal import Decimal

from bamstudio import limits
from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.reads import values_read
from bamstudio.errors import quoted
from bamstudio.expressions.terms import Constant, Term
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds, rule_kinds, written_values
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field
from bamstudio.model.written_values import FieldValueError


def limit_field(rule: Element) -> Field:
    return next(field for field in rule.kind.fields if field in rule_kinds.LIMITS)


def limit_of(rule: Element, analysis: Analysis) -> Term | None:
    return analysis.term(rule, limit_field(rule))


def warning_share(rule: Element) -> Decimal | None:
    """Return the share of its limit at which a rule warns, if it does. Raise `FieldValueError` if that is invalid."""
    share: Decimal | None = written_values.typed(rule, rule_kinds.WARN_AT, Type.DECIMAL)
    if share is not None and not 0 < share < 1:
        raise FieldValueError(f"{quoted(share)} is not a share between 0 and 1, such as 0.8", rule, rule_kinds.WARN_AT)
    return share


def allowed_count(rule: Element, analysis: Analysis) -> int:
    """Return how often an at-most rule lets something happen. Raise `FieldValueError` if that is invalid."""
    term = analysis.term(rule, rule_kinds.COUNT)
    count = term.value if isinstance(term, Constant) else None
    if not isinstance(count, int) or count < 0:
        raise FieldValueError("this must be a fixed whole number from 0 up, or a parameter", rule, rule_kinds.COUNT)
    if count > limits.AT_MOST_COUNT and rule.get(rule_kinds.WITHIN).strip():
        raise FieldValueError(f"within a time, this can be {limits.AT_MOST_COUNT:,} at most", rule, rule_kinds.COUNT)
    return count


def alert_types(rule: Element) -> list[str]:
    """Return the types of the alerts that a rule can emit."""
    can_emit = {
        rule_kinds.VIOLATED_ALERT: True,
        rule_kinds.AT_RISK_ALERT: bool(rule.get(rule_kinds.WARN_AT).strip()),
        rule_kinds.CLEARED_ALERT: rule.kind in rule_kinds.TIMED_RULES,
    }
    return [name for name, can in can_emit.items() if can and rule.choice(rule_kinds.ALERTS) == "true"]


def watching_elements(analysis: Analysis) -> list[Element]:
    """Return the stopwatches and rules with a condition or a limit that is worked out anew after each update."""
    candidates = analysis.model.of_kind(kinds.STOPWATCH, *rule_kinds.TIMED_RULES)
    return [
        element
        for element in candidates
        if element.kind is not kinds.STOPWATCH or analysis.term(element, fields.RUNS_WHILE)
    ]


def watched_values(element: Element, analysis: Analysis) -> list[Element]:
    """Return the values that the conditions and the limit of a stopwatch or a timed rule read."""
    terms = (analysis.term(element, field) for field in (*kinds.STEADY_CONDITIONS, *rule_kinds.LIMITS))
    return list(dict.fromkeys(value for term in terms for value in values_read(term)))
