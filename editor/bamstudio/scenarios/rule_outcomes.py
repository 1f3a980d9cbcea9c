"""This module names the outcomes that a rule can have, for coverage."""

from collections.abc import Iterator

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.rules import limit_of
from bamstudio.expressions.terms import Constant
from bamstudio.model import rule_kinds
from bamstudio.model.elements import Element
from bamstudio.runtime.rules import changes as bits

_WARNS = {bits.AT_RISK: "it warns"}
_BY_EVENT = {bits.ALLOWED: "it is kept", bits.VIOLATED: "it is violated"}
_OUTCOMES = {
    rule_kinds.PROMISE: {
        bits.KEPT: "it is kept",
        bits.VIOLATED: "it is violated",
        bits.CANCELLED: "it is cancelled",
        bits.PAUSED: "it is paused",
        bits.RESUMED: "it resumes",
        **_WARNS,
        bits.CLEARED: "a violated round closes",
    },
    rule_kinds.SUSTAINED: {
        bits.KEPT: "its condition becomes false in time",
        bits.VIOLATED: "it is violated",
        **_WARNS,
        bits.CLEARED: "its violation clears",
    },
    rule_kinds.HEARTBEAT: {
        bits.KEPT: "it is kept",
        bits.VIOLATED: "it is violated",
        **_WARNS,
        bits.CLEARED: "its violation clears",
    },
    **dict.fromkeys((rule_kinds.REQUIRES, rule_kinds.FORBIDS, rule_kinds.AT_MOST), _BY_EVENT),
}


def outcomes_of(rule: Element, changes: int) -> Iterator[str]:
    """Yield the outcomes that the bits of a rule's changes stand for."""
    return (outcome for bit, outcome in _OUTCOMES[rule.kind].items() if changes & bit)


def possible_outcomes(rule: Element, analysis: Analysis) -> Iterator[str]:
    """Yield just the outcomes that a rule's settings allow."""
    has_limit = limit_of(rule, analysis) is not None
    count = analysis.term(rule, rule_kinds.COUNT)
    is_outright = rule.kind is rule_kinds.FORBIDS and not rule.of_kind(rule_kinds.AFTER)
    allows_nothing = is_outright or (isinstance(count, Constant) and not count.value)
    can_happen = {
        bits.KEPT: True,
        bits.VIOLATED: True,
        bits.ALLOWED: not allows_nothing,
        bits.CANCELLED: rule.of_kind(rule_kinds.CANCELLED_BY),
        bits.PAUSED | bits.RESUMED: analysis.term(rule, rule_kinds.PAUSED_WHILE),
        bits.AT_RISK: has_limit and rule.get(rule_kinds.WARN_AT).strip(),
        bits.CLEARED: has_limit,
    }
    return outcomes_of(rule, sum(bit for bit, can in can_happen.items() if can))
