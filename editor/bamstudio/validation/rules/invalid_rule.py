"""A rule has a setting that cannot be used. A warning is a share between 0 and 1, a target is a share up to 1, a
count is a whole number, and a limit cannot be negative. A prohibition can have a limit only if it says after what.
Also, a rule's values are columns such as `reply_verdict` in tables, so no other value of the context may have such an
id.
"""

from collections.abc import Iterator
from datetime import timedelta

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.findings import Finding
from bamstudio.analysis.rules import allowed_count, limit_field, limit_of, warning_share
from bamstudio.expressions.temporal import ZERO
from bamstudio.expressions.terms import Choice, Constant, Term
from bamstudio.model import fields, rule_kinds
from bamstudio.model.elements import Element, RuleValue
from bamstudio.model.kpi_scales import target_share
from bamstudio.model.written_values import FieldValueError
from bamstudio.project.loading import Project

CODE = "CWMMV5074E"


def check(project: Project) -> Iterator[Finding]:
    rules = project.model.of_kind(*rule_kinds.RULES)
    for rule in rules:
        try:
            _read(rule, project.analysis)
        except FieldValueError as error:
            yield Finding.of_value(error)
    for context in dict.fromkeys(rule.parent for rule in rules if rule.parent):
        yield from _column_clashes(context)


def _read(rule: Element, analysis: Analysis) -> None:
    warning_share(rule)
    target_share(rule)
    if analysis.term(rule, rule_kinds.COUNT):
        allowed_count(rule, analysis)
    limit = limit_of(rule, analysis)
    if _can_be_negative(limit):
        raise FieldValueError("a limit cannot be negative", rule, limit_field(rule))
    if limit and rule.kind is rule_kinds.FORBIDS and not rule.of_kind(rule_kinds.AFTER):
        raise FieldValueError("say after what this time is counted, or remove the limit", rule, rule_kinds.WITHIN)


def _can_be_negative(limit: Term | None) -> bool:
    if isinstance(limit, Choice):
        return _can_be_negative(limit.then) or _can_be_negative(limit.otherwise)
    return isinstance(limit, Constant) and isinstance(limit.value, timedelta) and limit.value < ZERO


def _column_clashes(context: Element) -> Iterator[Finding]:
    first_with_name: dict[str, Element] = {}
    for value in context.values:
        first = first_with_name.setdefault(value.column_name.casefold(), value)
        if isinstance(value, RuleValue) and first.id.casefold() != value.id.casefold():
            message = f"{value.id} and {first.id} would share the column {value.column_name}. Change one of the ids."
            yield Finding(message, value.rule, fields.ID)
