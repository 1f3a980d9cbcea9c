"""These routes show one case: its verdicts, its timeline, its alerts, its values and its relatives."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from flask import Response, request
from sqlalchemy import ColumnElement, select

from bamstudio.errors import quoted
from bamstudio.expressions.display import in_hours, readable
from bamstudio.model.elements import RuleValue
from bamstudio.project.loading import Project
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.rules.rule import Rule
from bamstudio.runtime.rules.timed_rules import Promise, TimedRule
from bamstudio.sentences.elements import summary
from bamstudio.service import long_reads
from bamstudio.service.alerts import queries as alert_queries
from bamstudio.service.alerts.api import AlertChoice
from bamstudio.service.queries import MissingError, PageRequest, View
from bamstudio.service.roles import Role
from bamstudio.service.store.schema import HAS_KEY, INSTANCES
from bamstudio.service.store.stored_instances import key_digest
from bamstudio.service.web.pages.addresses import case_query, here, link, number_in_address
from bamstudio.service.web.pages.case_history import history_of
from bamstudio.service.web.pages.frame import HTML, local, render
from bamstudio.service.web.pages.inbox import alert_rows
from bamstudio.service.web.pages.rule_rounds import due_time
from bamstudio.service.web.pages.timeline import timeline_of
from bamstudio.service.web.routing import route
from bamstudio.service.writer import Writer

_MOST_RELATIVES, _MOST_ALERTS = 50, 10
_MAY_BE_GONE = "It may have been erased, or dropped because of its age."


class _Case(NamedTuple):
    """This is what a page says of a case in one line."""

    title: str
    state: str
    started: datetime
    closed: datetime | None
    address: str


class _Verdict(NamedTuple):
    """This is a rule in words, with what became of it in one case."""

    name: str
    verdict: str | None
    sentence: str
    facts: list[tuple[str, Any]]
    counts_working_time: bool


class _Relatives(NamedTuple):
    """These are the cases that are related to another in one way, with the address of any further ones."""

    heading: str
    cases: list[_Case]
    more: str = ""


@route("GET /cases/<int:number>", "The page of instance number N.", gives=HTML, settles=True, role=Role.VIEW)
def case_page(writer: Writer, number: int) -> Response:
    return _page(writer, number)


@route(
    "GET /case",
    "The page of the newest case with a key. This address outlives a rebuild.",
    {"context": "A context's id.", "key": "Once for each part of the key."},
    gives=HTML,
    settles=True,
    role=Role.VIEW,
)
def case_page_by_key(writer: Writer) -> Response:
    written = request.args.getlist("key")
    with long_reads.viewing(writer) as view:
        context, key = view.population.typed_key(request.args.get("context", ""), written)
        numbers = _numbers(view, _has_key(context.id, key))
    if not numbers:
        raise MissingError(f"There is no {context.element.name} {quoted(', '.join(written))}. {_MAY_BE_GONE}")
    return _page(writer, numbers[0])


def _page(writer: Writer, number: int) -> Response:
    with long_reads.viewing(writer) as view:
        instance = _stored(view, number)
        history = history_of(view, instance, number_in_address("before"))
        relatives = list(_relatives(view, instance))
        alerts = alert_queries.alerts(view, PageRequest(0, _MOST_ALERTS, True), AlertChoice(instance=number))
    context, now = instance.context, view.now
    shown = (value for value in context.columns.shown if not isinstance(value, RuleValue))
    parts = {
        "case": _described(instance, now)._replace(address=link("case", case_query(context.id, instance.key))),
        "verdicts": [_verdict(rule, instance, now, writer.options.project) for rule in context.rules.values()],
        "history": history,
        "values": [(value.name, instance.shown(value, now)) for value in shown],
        "relatives": relatives,
        "alerts": alert_rows(writer, alerts.items),
        "more_alerts": alerts.next and link("inbox", [("state", "all"), ("instance", str(number))]),
    }
    timeline = timeline_of(instance, history, now)
    return render(writer, "case.html", tab="cases", timeline=timeline, **local(writer, parts))


def _stored(view: View, number: int, parent: Instance | None = None) -> Instance:
    """Return a copy of an instance, and of its ancestors, from the store."""
    row = view.connection.execute(select(INSTANCES).where(INSTANCES.c.number == number, HAS_KEY)).first()
    if row is None:
        raise MissingError(f"There is no case number {number}. {_MAY_BE_GONE}")
    if row.parent and not (parent and parent.number == row.parent):
        parent = _stored(view, row.parent)
    return view.layouts.instance(row, parent if row.parent else None)[0]


def _has_key(context: str, key: list[Any]) -> ColumnElement[bool]:
    return (INSTANCES.c.context == context) & (INSTANCES.c.key == key_digest(key))


def _numbers(view: View, condition: ColumnElement[bool]) -> list[int]:
    """Return the numbers of the newest instances that meet a condition, with one more than a page lists."""
    query = select(INSTANCES.c.number).where(condition, HAS_KEY).order_by(INSTANCES.c.number.desc())
    return list(view.connection.scalars(query.limit(_MOST_RELATIVES + 1)))


def _described(instance: Instance, now: datetime) -> _Case:
    title, address = f"{instance.context.element.name} {instance.label}", link(f"cases/{instance.number}")
    return _Case(title, instance.shown_state(now), instance.created, instance.closed_at(now), address)


def _relatives(view: View, instance: Instance) -> Iterator[_Relatives]:
    def described(numbers: list[int]) -> list[_Case]:
        return [_described(_stored(view, number, instance), view.now) for number in numbers[:_MOST_RELATIVES]]

    ancestors, inner = [], instance
    while inner.parent:
        inner = inner.parent
        ancestors.append(_described(inner, view.now))
    yield _Relatives("Part of", ancestors)
    is_older = INSTANCES.c.number < (number_in_address("parts") or 2**62)
    children = _numbers(view, (INSTANCES.c.parent == instance.number) & is_older)
    more = here(parts=children[-2]) if len(children) > _MOST_RELATIVES else ""
    yield _Relatives("Its parts", described(children), more)
    namesakes = _numbers(view, _has_key(instance.context.id, instance.key) & (INSTANCES.c.number != instance.number))
    yield _Relatives("Other cases with this key", described(namesakes))


def _verdict(rule: Rule, instance: Instance, now: datetime, project: Project) -> _Verdict:
    values, facts = instance.values, dict[str, Any]()
    length = in_hours if rule.calendar else lambda duration: duration
    facts["Limit"] = length(values[rule.limit])
    if isinstance(rule, TimedRule) and instance.is_active and values[rule.stage]:
        is_paused = values[rule.stopwatch.open] is None
        facts["Paused at" if is_paused else "Counted so far"] = length(rule.stopwatch.read(values, now))
        facts["Due"] = due_time(rule, instance)
    elif isinstance(rule, Promise):
        facts["Latest round" if values[rule.rounds] > 1 else "Took"] = length(values[rule.took])
    if isinstance(rule, Promise) and values[rule.rounds] > 1:
        facts["Rounds kept"] = f"{readable(values[rule.kept])} of {readable(values[rule.rounds])}"
    if (values[rule.violations] or 0) > 1:
        facts["Violations"] = values[rule.violations]
    known = [(name, fact) for name, fact in facts.items() if fact is not None]
    sentence = summary(rule.element, project.causes)
    return _Verdict(rule.element.name, values[rule.verdict], sentence, known, bool(rule.calendar and known))
