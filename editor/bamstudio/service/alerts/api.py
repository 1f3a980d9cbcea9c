"""This module declares the types of the inbox's requests and responses."""

from datetime import datetime, timedelta
from enum import StrEnum

import msgspec
from msgspec import Struct

from bamstudio.service.api import OutboundEvent


class AlertState(StrEnum):
    """The state of an alert says whether somebody still has to act on it."""

    OPEN = "open"
    ACKNOWLEDGED = "acknowledged"
    RESOLVED = "resolved"


class Resolution(StrEnum):
    """A resolution says why an alert is resolved."""

    BY_HAND = "by hand"
    CLEARED = "cleared"
    NO_LONGER_AT_RISK = "no longer at risk"
    VIOLATED = "violated"
    NOTICE = "notice"
    MUTED = "muted"
    UPGRADE = "upgrade"
    REBUILD = "rebuild"


class Action(StrEnum):
    """An action is what a person does to alerts. Any of them can bring a note, and the last does nothing else."""

    ACKNOWLEDGE = "acknowledge"
    RESOLVE = "resolve"
    REOPEN = "reopen"
    NOTE = "note"


class Act(Struct):
    """An act says when something was done, and by whom. What the service did by itself has no `by`."""

    by: str | None
    time: datetime | None


class Note(Act):
    """A note is what a person has written on an alert."""

    text: str


class AlertCase(Struct):
    """An alert's case is the instance that raised it. A rebuild may change its number, but not its context and key."""

    instance: int
    context: str
    key: list[str]


class AlertRecord(OutboundEvent, kw_only=True):
    """An alert record is an outbound event with its number, its case, its state and what has been done about it."""

    id: int
    state: AlertState
    case: AlertCase | None
    rule: str | None
    acknowledged: Act | None
    resolved: Act | None
    resolution: Resolution | None
    reopened: Act | None
    note: Note | None


class AlertChoice(Struct, forbid_unknown_fields=True):
    """An alert choice selects the alerts that meet all of its conditions."""

    ids: list[int] | None = None
    state: AlertState | None = None
    rule: str = ""
    type: str = ""
    instance: int | None = None
    resolution: Resolution | None = None
    up_to: int | None = None
    """This is the highest id. It keeps an action away from alerts that have come since the person looked."""


class NoteRequest(Struct, forbid_unknown_fields=True):
    """A note request may come with an action. Its note replaces the alert's, and an empty one removes it."""

    note: str | None = None


class ActionRequest(AlertChoice):
    """An action request chooses several alerts, and may give them all a note."""

    note: str | None = None


class Changed(Struct):
    """This answer says how many alerts an action has changed."""

    changed: int


class MuteScope(Struct):
    """A mute's scope is the alerts that meet all of its conditions."""

    rule: str = ""
    type: str = ""
    field: str = ""
    """This names a field of the alert or a value of its case. Without it, any field or part of the key counts."""
    value: str = ""
    note: str = ""


class MuteRequest(MuteScope, forbid_unknown_fields=True):
    """A mute request gives a scope, and either the time at which the mute ends or how long it lasts."""

    until: datetime | None = None
    duration: timedelta | None = msgspec.field(name="for", default=None)


class MuteRecord(MuteScope, kw_only=True):
    """A mute record is a mute as the service lists it, with the number of alerts that it has muted."""

    id: int
    until: datetime
    created: Act
    ended: Act | None = None
    muted: int = 0
