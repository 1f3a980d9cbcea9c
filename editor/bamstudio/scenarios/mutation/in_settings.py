"""This module lists the mistakes that can be planted in fields that are not expressions, and what can be dropped."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal

from bamstudio.analysis.causes import CONTROLS
from bamstudio.document.rewriting import remove_attribute, remove_node, set_attribute
from bamstudio.document.text import Replacement
from bamstudio.expressions import lexical
from bamstudio.expressions.types import NUMBERS, Type
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.calendars import time_of_day
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field
from bamstudio.model.relevance import is_relevant
from bamstudio.model.schedules import Period, schedule_of
from bamstudio.scenarios.mutation.changes import Change, MutantKind, cited
from bamstudio.scenarios.mutation.neighbours import becomes, duration_neighbours, neighbours

_DROPPED_KINDS = (
    *CONTROLS,
    *kinds.SOURCES,
    *kinds.TIMERS,
    *rule_kinds.ROLES,
    kinds.MAP,
    kinds.EMISSION,
    kinds.ASSIGNMENT,
    kinds.METRIC_FILTER,
    kinds.TIME_FILTER,
    kinds.HOLIDAY,
    kinds.PUBLIC_HOLIDAYS,
    kinds.SPECIAL_HOURS,
)
_DROPPED_FIELDS = {
    fields.CONDITION: "the condition",
    fields.FILTER: "the filter",
    fields.CORRELATION: "the correlation",
    fields.CONTROL_IF: "the condition",
    fields.RUNS_WHILE: "the condition",
    fields.STOPWATCH_CALENDAR: "the calendar",
    rule_kinds.ONLY_IF: "the condition",
    rule_kinds.CLEARS_WHEN: "the condition for clearing",
    rule_kinds.PAUSED_WHILE: "the condition for pausing",
    rule_kinds.CALENDAR: "the calendar",
}
_FLAGS = (fields.IS_REPEATABLE, fields.TERMINATES, fields.IS_ACCUMULATED, rule_kinds.REPEATS)
_FLAGS_ONLY_CLEARED = (fields.ONLY_STARTED, fields.ONLY_STOPPED)
_NUMBERS = {
    rule_kinds.WARN_AT: "the warning at",
    fields.PERCENTILE: "the percentile",
    fields.PERIOD_COUNT: "the length of",
}


def _both_ways(*pairs: tuple[str, str]) -> dict[str, str]:
    return {old: new for pair in pairs for old, new in (pair, pair[::-1])}


_RAISE = "raiseException"
_OTHER_CHOICES = {
    fields.NO_MATCH: _both_ways(("ignore", _RAISE)) | dict.fromkeys(("createNewContext", "retry"), "ignore"),
    fields.ONE_MATCH: _both_ways(("ignore", "deliverEvent")) | {_RAISE: "ignore"},
    fields.MANY_MATCHES: _both_ways(("deliverToAny", "deliverToAll"), ("ignore", _RAISE)),
    fields.KEEP: _both_ways(("highest", "lowest"), ("sum", "average"))
    | dict.fromkeys(("first", fields.LATEST_KNOWN), "latest"),
    fields.KPI_FUNCTION: dict.fromkeys(("min", "sum", "avg", "median", "stddev", "bs:percentile"), "max")
    | {"max": "min", "count": "sum", "bs:share": "count"},
    fields.OPERATOR: _both_ways(
        ("equals", "notEquals"),
        ("lessThan", "lessThanOrEquals"),
        ("greaterThan", "greaterThanOrEquals"),
        ("in", "notIn"),
        ("isNull", "isNotNull"),
        ("like", "notLike"),
    ),
    fields.PERIOD_BASIS: _both_ways(("periodInProgress", "previousPeriod")),
}
"""For each choice, this gives the one other choice for which it is most easily mistaken."""
_KINDS_OF_CHOICES = {fields.KPI_FUNCTION: MutantKind.FUNCTION, fields.OPERATOR: MutantKind.COMPARISON}
_MINUTE, _DAY = timedelta(minutes=1), timedelta(days=1)


def element_changes(element: Element) -> Iterator[Change]:
    """Yield the changes to an element as a whole."""
    if element.kind in _DROPPED_KINDS:
        yield Change(MutantKind.DROPPED, None, "is dropped", (remove_node(element.node),))
    if element.kind is kinds.PERIOD and isinstance(schedule := schedule_of(element), Period):
        smallest = "M" if int(element.get(fields.MINUTES) or 0) else "H" if int(element.get(fields.HOURS) or 0) else ""
        for new in duration_neighbours(schedule.length, smallest):
            if not new.seconds % 60:
                counts = {
                    fields.DAYS: new.days,
                    fields.HOURS: new.seconds // 3600,
                    fields.MINUTES: new.seconds // 60 % 60,
                }
                texts = tuple(_set(element, unit, str(count)) for unit, count in counts.items())
                clause = f"the period of {becomes(schedule.length, new)}"
                yield Change(MutantKind.LIMIT, None, clause, texts, (schedule.length, new))


def setting_changes(element: Element, field: Field) -> Iterator[Change]:
    """Yield the changes to a field, except for those inside an expression."""
    if not is_relevant(element, field):
        return
    text = element.get(field).strip()
    if field in _FLAGS or (field in _FLAGS_ONLY_CLEARED and element.flag(field)):
        is_set = element.flag(field)
        clause = f"{cited(field.label)} is turned {'off' if is_set else 'on'}"
        yield Change(MutantKind.POLICY, field, clause, (_set(element, field, "false" if is_set else "true"),))
    elif field in _OTHER_CHOICES:
        if new := _OTHER_CHOICES[field].get(old := element.choice(field)):
            clause = f"{cited(field.label)} changes from {cited(field.choices[old])} to {cited(field.choices[new])}"
            yield Change(_KINDS_OF_CHOICES.get(field, MutantKind.POLICY), field, clause, (_set(element, field, new),))
    elif text and field in _DROPPED_FIELDS:
        holder = element.node.find(*field.within) if field.within else None
        removal = remove_node(holder) if holder else remove_attribute(element.node, field.attribute or "")
        yield Change(MutantKind.DROPPED, field, f"{_DROPPED_FIELDS[field]} is dropped", (removal,))
    elif text:
        yield from _moved(element, field, text)


def _moved(element: Element, field: Field, text: str) -> Iterator[Change]:
    if field is fields.PARAMETER_VALUE and element.value_type in (*NUMBERS, Type.DURATION):
        assert element.value_type
        old = lexical.parse(element.value_type, text)
        for new in neighbours(old, text):
            written = _set(element, field, lexical.to_text(new))
            yield Change(MutantKind.LIMIT, field, becomes(old, new, text), (written,), (old, new))
    elif field is fields.PARAMETER_VALUE and element.value_type is Type.BOOLEAN:
        was, now = ("true", "false") if lexical.parse(Type.BOOLEAN, text) else ("false", "true")
        yield Change(MutantKind.POLICY, field, f"{was} becomes {now}", (_set(element, field, now),))
    elif field in _NUMBERS:
        old = Decimal(text)
        for new in neighbours(old):
            clause = f"{_NUMBERS[field]} {becomes(old, new)}"
            yield Change(MutantKind.LIMIT, field, clause, (_set(element, field, lexical.to_text(new)),), (old, new))
    elif field in (fields.OPENS, fields.CLOSES, fields.SPECIAL_CLOSES):
        yield from _moved_hours(element, field, text)
    elif field in (fields.TIME_OF_DAY, fields.MOMENT):
        yield from _moved_moments(element, field, text)


def _moved_hours(element: Element, field: Field, text: str) -> Iterator[Change]:
    old = time_of_day(text)
    step = _MINUTE if old.seconds % 3600 else 60 * _MINUTE
    for new in (moved for moved in (old - step, old + step) if timedelta() <= moved <= _DAY):
        written = "{:02}:{:02}".format(*divmod(new // _MINUTE, 60))
        yield Change(MutantKind.LIMIT, field, f"{text} becomes {written}", (_set(element, field, written),), (old, new))


def _moved_moments(element: Element, field: Field, text: str) -> Iterator[Change]:
    old = lexical.parse(Type.DATE_TIME if field is fields.MOMENT else Type.TIME, text)
    moment = old if field is fields.MOMENT else datetime.combine(datetime(2000, 1, 2), old)
    for step in (-_MINUTE, _MINUTE):
        with suppress(OverflowError):
            new = moment + step if field is fields.MOMENT else (moment + step).timetz()
            written = _set(element, field, lexical.to_text(new))
            yield Change(MutantKind.LIMIT, field, f"{old:%H:%M} becomes {new:%H:%M}", (written,), (old, new))


def _set(element: Element, field: Field, text: str) -> Replacement:
    assert field.attribute
    return set_attribute(element.node, field.attribute, text)
