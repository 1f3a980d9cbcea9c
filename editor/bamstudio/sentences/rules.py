"""This module says in words what a rule demands, and what its limit is."""

from contextlib import suppress
from datetime import timedelta

from bamstudio.analysis.causes import Causes
from bamstudio.analysis.reads import ParameterRead
from bamstudio.analysis.rules import limit_field, limit_of, warning_share
from bamstudio.expressions.calendars import Calendar
from bamstudio.expressions.terms import Choice, Constant, Term
from bamstudio.model import fields, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.kpi_scales import target_share
from bamstudio.model.written_values import FieldValueError
from bamstudio.sentences.durations import exact_duration
from bamstudio.sentences.expressions import Wording, expression_text, in_words
from bamstudio.sentences.rule_roles import roles_text

_UNSET = "\N{HORIZONTAL ELLIPSIS}"
_VARYING = "a limit"


def rule_sentence(rule: Element, causes: Causes) -> str:
    """Describe a rule: first what it demands, and then its limits, its calendar, its warning and its target."""
    details = [f"The limit is {limit_text(rule, causes)}"] if _varies(rule, causes) else []
    if rule.kind is rule_kinds.PROMISE:
        details += _promise_details(rule, causes)
    if clears := expression_text(rule, rule_kinds.CLEARS_WHEN, causes):
        details.append(f"A violation clears when {clears}")
    if calendar := causes.analysis.target(rule, rule_kinds.CALENDAR):
        details.append(f"It counts only the opening hours of {calendar.name}")
    if share := warning_text(rule):
        details.append(f"It warns at {share} of the limit")
    if share := target_text(rule):
        details.append(f"The target is to keep it in {share} of cases")
    if rule.get(rule_kinds.ALERTS) == "false":
        details.append("It emits no alerts")
    return ". ".join([demand_text(rule, causes), *details])


def limit_text(rule: Element, causes: Causes) -> str:
    """Return a rule's limit in words, or as it is written if it is too intricate. It is blank if there is none."""
    term, named = limit_of(rule, causes.analysis), causes.analysis.target(rule, rule_kinds.CALENDAR)
    calendar = causes.analysis.calendars.get(named.id) if named else None
    return (term and _limit_in_words(term, calendar)) or " ".join(rule.get(limit_field(rule)).split())


def warning_text(rule: Element) -> str:
    """Return the share of its limit at which a rule warns, as a percentage. It is blank if there is none."""
    with suppress(FieldValueError):
        if share := warning_share(rule):
            return f"{(share * 100).normalize():f}%"
    return ""


def target_text(rule: Element) -> str:
    """Return the share of cases in which a rule is to be kept, as a percentage. It is blank if there is none."""
    with suppress(FieldValueError):
        if share := target_share(rule):
            return f"{(share * 100).normalize():f}%"
    return ""


def _varies(rule: Element, causes: Causes) -> bool:
    return isinstance(limit_of(rule, causes.analysis), Choice)


def demand_text(rule: Element, causes: Causes, wording: Wording = expression_text) -> str:
    """Return the clause that says what a rule demands, such as "expects Replied within 4 h of Asked"."""
    limit = _VARYING if _varies(rule, causes) else limit_text(rule, causes)
    start, until, on, after = (
        roles_text(rule, kind, causes) for kind in (rule_kinds.FROM, rule_kinds.UNTIL, rule_kinds.ON, rule_kinds.AFTER)
    )
    on, within = on or _UNSET, limit and f" within {limit}"
    match rule.kind:
        case rule_kinds.PROMISE if limit:
            joint = "after" if limit == _VARYING else "of"
            is_case = rule.context and rule.context.get(fields.ACTIVITY).strip()
            start = start or ("the start of the case" if is_case else "the creation of the instance")
            return f"expects {until or _UNSET}{within} {joint} {start}"
        case rule_kinds.PROMISE:
            return f"expects {until or _UNSET}{start and f' after {start} and'} before the instance ends"
        case rule_kinds.SUSTAINED:
            condition = wording(rule, rule_kinds.CONDITION, causes)
            return f"is violated when {condition or _UNSET} for longer than {limit or _UNSET}"
        case rule_kinds.HEARTBEAT if limit == _VARYING:
            return f"expects {on} again and again, each time{within}"
        case rule_kinds.HEARTBEAT:
            return f"expects {on} at least every {limit or _UNSET}"
        case rule_kinds.REQUIRES:
            return f"allows {on} only{within} after {after or _UNSET}"
        case rule_kinds.FORBIDS:
            return f"forbids {on}{within} after {after}" if after else f"forbids {on}"
    return f"allows {on} at most {_count_text(rule, causes)}{within}"


def _promise_details(rule: Element, causes: Causes) -> list[str]:
    paused = expression_text(rule, rule_kinds.PAUSED_WHILE, causes)
    cancelled = roles_text(rule, rule_kinds.CANCELLED_BY, causes)
    repeats = rule.flag(rule_kinds.REPEATS) and rule.of_kind(rule_kinds.FROM)
    details = (
        paused and f"It is paused while {paused}",
        cancelled and f"It is cancelled by {cancelled}",
        "It applies anew each time" if repeats else "",
    )
    return list(filter(None, details))


def _count_text(rule: Element, causes: Causes) -> str:
    term = causes.analysis.term(rule, rule_kinds.COUNT)
    if not (isinstance(term, Constant) and isinstance(term.value, int)):
        return f"{rule.get(rule_kinds.COUNT).strip() or _UNSET} times"
    times = {1: "once", 2: "twice"}.get(term.value, f"{term.value:,} times")
    return f"{times} ({term.element.name})" if isinstance(term, ParameterRead) else times


def _limit_in_words(term: Term, calendar: Calendar | None) -> str | None:
    cases = []
    while isinstance(term, Choice):
        cases.append((_one_limit(term.then, calendar), in_words(term.test)))
        term = term.otherwise
    last = _one_limit(term, calendar)
    if last is None or not all(limit and condition for limit, condition in cases):
        return None
    listed = "; ".join(f"{limit} if {condition}" for limit, condition in cases)
    return f"{listed}; otherwise {last}" if cases else last


def _one_limit(term: Term, calendar: Calendar | None) -> str | None:
    match term:
        case ParameterRead(value=timedelta() as duration):
            return f"{exact_duration(duration, calendar)} ({term.element.name})"
        case Constant(value=timedelta() as duration):
            return exact_duration(duration, calendar)
        case Constant(value=None):
            return "none"
    return in_words(term)
