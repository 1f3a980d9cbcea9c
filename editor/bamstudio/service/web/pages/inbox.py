"""These routes show the alerts and the mutes, and take the forms with which people act on them."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from flask import Response, request
from werkzeug.exceptions import Forbidden

from bamstudio import limits
from bamstudio.errors import InputError, quoted
from bamstudio.expressions.display import readable
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.service import long_reads
from bamstudio.service.alerts import commands, queries
from bamstudio.service.alerts.api import Action, AlertChoice, AlertRecord, AlertState, MuteRequest
from bamstudio.service.alerts.wording import alert_text, handling_text, scope_text
from bamstudio.service.queries import PageRequest
from bamstudio.service.roles import Role
from bamstudio.service.web.guards import person
from bamstudio.service.web.pages.addresses import link, number_in_address
from bamstudio.service.web.pages.frame import HTML, local, render
from bamstudio.service.web.parameters import choice_in
from bamstudio.service.web.routing import route
from bamstudio.service.writer import Writer

_ALERTS_ON_A_PAGE = 50
_ALL = "all"
_KINDS = {
    rule_kinds.VIOLATED_ALERT: "Violated",
    rule_kinds.AT_RISK_ALERT: "At risk",
    rule_kinds.CLEARED_ALERT: "Cleared",
}
_MUTE_HOURS = {"1": "1 hour", "4": "4 hours", "24": "1 day", "168": "1 week", "720": "30 days"}


class AlertRow(NamedTuple):
    """An alert row is an alert with the words and the addresses that a page shows for it."""

    alert: AlertRecord
    kind: str
    text: str
    handling: str
    case_address: str
    mute_address: str


def alert_rows(writer: Writer, alerts: Iterable[AlertRecord]) -> list[AlertRow]:
    def row(alert: AlertRecord) -> AlertRow:
        case, type_name = alert.case, alert.type or ""
        values = [("value", part) for part in case.key[-1:]] if case else []
        scope = [
            ("rule", alert.rule) if alert.rule else ("type", type_name),
            *values,
        ]
        return AlertRow(
            alert,
            _KINDS.get(type_name, type_name),
            alert_text(alert),
            handling_text(alert, readable),
            link(f"cases/{case.instance}") if case else "",
            link("inbox/mutes", scope),
        )

    return list(map(row, local(writer, list(alerts))))


@route("GET /inbox", "The inbox of alerts, as a page.", gives=HTML, settles=True, role=Role.VIEW)
def inbox_page(writer: Writer) -> Response:
    choice = _choice()
    with long_reads.viewing(writer) as view:
        page = queries.alerts(view, PageRequest(number_in_address("after"), _ALERTS_ON_A_PAGE, True), choice)
    rows, state = alert_rows(writer, page.items), choice.state or _ALL
    return _render(writer, "inbox.html", state=state, choice=choice, alerts=rows, older=page.next)


@route("POST /inbox", gives=HTML, role=Role.HANDLE)
def handle_listed_alerts(writer: Writer) -> Response:
    """Act on all alerts that the address chooses, up to the newest that the person has seen."""
    choice = _choice()
    choice.up_to = number_in_address("up_to")
    commands.handle_all(writer, _action(), choice, person(), _form().get("note") or None)
    return _back()


@route("POST /inbox/<int:number>", gives=HTML, role=Role.HANDLE)
def handle_listed_alert(writer: Writer, number: int) -> Response:
    action, note = _action(), _form().get("note", "").strip() or None
    if note or action is not Action.NOTE:
        commands.handle(writer, action, number, person(), note)
    return _back(f"#alert-{number}")


@route("GET /inbox/mutes", "The mutes that are in force, as a page.", gives=HTML, role=Role.VIEW)
def mutes_page(writer: Writer) -> Response:
    return _mutes_page(writer, request.args.to_dict())


@route("POST /inbox/mutes", gives=HTML, role=Role.HANDLE)
def add_listed_mute(writer: Writer) -> Response:
    form = _form()
    scope: dict[str, Any] = {name: form.get(name, "").strip() for name in ("rule", "type", "field", "value", "note")}
    try:
        until = _time(form["until"]) if form.get("until") else None
        hours = form.get("hours") in _MUTE_HOURS and not until and timedelta(hours=int(form["hours"]))
        commands.mute(writer, MuteRequest(**scope, until=until, duration=hours or None), person())
    except InputError as error:
        return _mutes_page(writer, form, str(error))
    return _back()


@route("POST /inbox/mutes/<int:number>/end", gives=HTML, role=Role.HANDLE)
def end_listed_mute(writer: Writer, number: int) -> Response:
    _form()
    commands.end_mute(writer, number, person())
    return _back()


def _mutes_page(writer: Writer, given: dict[str, str], problem: str = "") -> Response:
    model = writer.options.project.model
    with long_reads.viewing(writer) as view:
        mutes = local(writer, queries.mutes(view, PageRequest(0, limits.MUTES, True)).items)
    types = {outbound.get(fields.EVENT_TYPE) or outbound.id for outbound in model.of_kind(kinds.OUTBOUND)}
    return _render(
        writer,
        "mutes.html",
        status=400 if problem else 200,
        state="mutes",
        mutes=[(mute, scope_text(mute, _rule_names(writer))) for mute in mutes],
        types=(_KINDS if _rule_names(writer) else {}) | {name: name for name in sorted(types)},
        values={value.id: value.name for value in model.of_kind(kinds.METRIC) if value.context},
        hours=_MUTE_HOURS,
        given=given,
        problem=problem,
    )


def _render(writer: Writer, template: str, **values: Any) -> Response:
    report = writer.status.report()
    counts = report.alerts_by_state | {"mutes": report.mutes}
    return render(writer, template, tab="inbox", counts=counts, rules=_rule_names(writer), **values)


def _rule_names(writer: Writer) -> dict[str, str]:
    return {rule.id: rule.name for rule in writer.options.project.model.of_kind(*rule_kinds.RULES)}


def _choice() -> AlertChoice:
    state = choice_in("state", (*AlertState, _ALL))
    return AlertChoice(
        state=None if state == _ALL else AlertState(state),
        rule=request.args.get("rule", ""),
        instance=number_in_address("instance") or None,
    )


def _form() -> dict[str, str]:
    """Return the posted form, if the browser vouches that it comes from one of these pages.

    The guard has refused any other `Origin`. A browser adds the password by itself, so that proves nothing.
    """
    if "Origin" not in request.headers and request.headers.get("Sec-Fetch-Site") != "same-origin":
        raise Forbidden("This form is taken only from the service's own pages. Programs use the routes under /alerts.")
    return request.form.to_dict()


def _action() -> Action:
    if (name := _form().get("action", "")) not in list(Action):
        raise InputError(f"There is no action {quoted(name)}.")
    return Action(name)


def _time(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError as error:
        raise InputError(f"{quoted(text)} cannot be read. Write it like 2026-03-31 14:30.") from error


def _back(fragment: str = "") -> Response:
    """Lead back to the form's page. The address is relative to the service's root, so it cannot name another site."""
    back = "".join(filter(str.isprintable, request.form.get("back", "inbox")))
    return Response(status=303, headers={"Location": link(back) + fragment})
