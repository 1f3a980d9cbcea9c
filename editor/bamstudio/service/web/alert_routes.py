"""These are the routes of the inbox: alerts, what people do about them, and mutes."""

from enum import StrEnum
from functools import partial
from typing import TypeVar

from flask import request

from bamstudio.service import long_reads
from bamstudio.service.alerts import commands, queries
from bamstudio.service.alerts.api import (
    Action,
    ActionRequest,
    AlertChoice,
    AlertRecord,
    AlertState,
    Changed,
    MuteRecord,
    MuteRequest,
    NoteRequest,
    Resolution,
)
from bamstudio.service.api import Page
from bamstudio.service.roles import Role
from bamstudio.service.web.guards import person
from bamstudio.service.web.parameters import PAGING, body_in_request, choice_in, number_in, page_in_request
from bamstudio.service.web.routing import route
from bamstudio.service.writer import Writer

_Member = TypeVar("_Member", bound=StrEnum)
_CHOICES = {
    "state": f"{', '.join(AlertState)}.",
    "rule": "A rule's id.",
    "type": "A type of alert.",
    "instance": "The number of the alerts' case.",
    "resolution": f"{', '.join(Resolution)}.",
}
_EFFECTS = {
    Action.ACKNOWLEDGE: "Acknowledges",
    Action.RESOLVE: "Resolves",
    Action.REOPEN: "Reopens",
    Action.NOTE: "Writes a note on",
}


@route("GET /alerts", "A page of alerts, with their states.", PAGING | _CHOICES, settles=True, role=Role.VIEW)
def alerts(writer: Writer) -> Page[AlertRecord]:
    choice = AlertChoice(
        state=_member("state", AlertState),
        rule=request.args.get("rule", ""),
        type=request.args.get("type", ""),
        instance=number_in("instance", 0, range(2**62)) if "instance" in request.args else None,
        resolution=_member("resolution", Resolution),
    )
    with long_reads.viewing(writer) as view:
        return queries.alerts(view, page_in_request(), choice)


@route("GET /alerts/<int:number>", "One alert.", settles=True, role=Role.VIEW)
def alert(writer: Writer, number: int) -> AlertRecord:
    with long_reads.viewing(writer) as view:
        return queries.alert(view, number)


def _add_routes_of(action: Action) -> None:
    def on_one(writer: Writer, number: int) -> AlertRecord:
        return commands.handle(writer, action, number, person(), body_in_request(NoteRequest).note)

    def on_several(writer: Writer) -> Changed:
        chosen = body_in_request(ActionRequest)
        return commands.handle_all(writer, action, chosen, person(), chosen.note)

    on_one.__name__, on_several.__name__, effect = f"{action}_alert", f"{action}_alerts", _EFFECTS[action]
    one, several = f"POST /alerts/<int:number>/{action}", f"POST /alerts/{action}"
    handling = partial(route, settles=True, role=Role.HANDLE)
    handling(one, f"{effect} an alert.", body="A note, if any.", takes=NoteRequest)(on_one)
    handling(several, f"{effect} several alerts.", body="Which ones.", takes=ActionRequest)(on_several)


for _action in Action:
    _add_routes_of(_action)


@route("GET /mutes", "A page of mutes.", PAGING | {"state": "active, the default, or ended."}, role=Role.VIEW)
def mutes(writer: Writer) -> Page[MuteRecord]:
    with long_reads.viewing(writer) as view:
        return queries.mutes(view, page_in_request(), choice_in("state", ("active", "ended")) == "ended")


@route(
    "POST /mutes",
    "Mutes alerts until a time.",
    body="Which alerts, and for how long.",
    takes=MuteRequest,
    settles=True,
    role=Role.HANDLE,
)
def mute(writer: Writer) -> MuteRecord:
    return commands.mute(writer, body_in_request(MuteRequest), person())


@route("POST /mutes/<int:number>/end", "Ends a mute now.", settles=True, role=Role.HANDLE)
def end_mute(writer: Writer, number: int) -> MuteRecord:
    return commands.end_mute(writer, number, person())


def _member(name: str, members: type[_Member]) -> _Member | None:
    return members(chosen) if (chosen := choice_in(name, ("", *members))) else None
