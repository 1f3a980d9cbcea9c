"""These are the reads of the inbox. Each works on a view, so that it does not hold up the writer."""

from contextlib import suppress
from functools import partial
from typing import Any

from sqlalchemy import ColumnElement, select

from bamstudio.errors import InputError
from bamstudio.model.rule_kinds import ALERT_TYPES
from bamstudio.service.alerts.api import Act, AlertCase, AlertChoice, AlertRecord, AlertState, MuteRecord, Resolution
from bamstudio.service.alerts.entries import entry_in
from bamstudio.service.alerts.mutes import MUTES, mute_of
from bamstudio.service.api import Page
from bamstudio.service.queries import MissingError, PageRequest, View, outbound_members, paged
from bamstudio.service.store.schema import ALERTS, INBOX, INSTANCES, from_microseconds, storable
from bamstudio.service.store.stored_instances import key_digest
from bamstudio.service.store.value_json import decode

_ALERTS = select(INBOX, ALERTS.c.time, ALERTS.c.body).join(ALERTS, ALERTS.c.id == INBOX.c.id)


def conditions(choice: AlertChoice) -> list[ColumnElement[bool]]:
    """Return a choice as conditions on the inbox's table."""
    texts = {"state": choice.state, "rule": choice.rule, "type": choice.type, "resolution": choice.resolution}
    found = [INBOX.c[name] == storable(str(text)) for name, text in texts.items() if text]
    if choice.ids is not None:
        found.append(INBOX.c.id.in_(choice.ids))
    if choice.instance is not None:
        found.append(INBOX.c.instance == choice.instance)
    if choice.up_to is not None:
        found.append(INBOX.c.id <= choice.up_to)
    return found


def alerts(view: View, page: PageRequest, choice: AlertChoice) -> Page[AlertRecord]:
    return paged(view, _ALERTS.where(*conditions(choice)), INBOX.c.id, page, partial(_record, view))


def alert(view: View, number: int) -> AlertRecord:
    row = view.connection.execute(_ALERTS.where(INBOX.c.id == number)).first()
    if row is None:
        raise MissingError(f"There is no alert {number}.")
    return _record(view, row)


def mutes(view: View, page: PageRequest, are_ended: bool = False) -> Page[MuteRecord]:
    """Return a page of the mutes that are in force, or else of those that have ended."""
    query = select(MUTES).where(MUTES.c.is_ended == int(are_ended))
    return paged(view, query, MUTES.c.id, page, lambda row: mute_of(row.body))


def _record(view: View, row: Any) -> AlertRecord:
    entry, members = entry_in(row), outbound_members(row)
    handling, data, case, rule = entry.read_handling(), members[2], None, entry.rule
    if entry.instance and entry.context and entry.key:
        case = AlertCase(entry.instance, entry.context, decode(entry.key))
    elif entry.context is None and entry.type in ALERT_TYPES and {"rule", "context", "key", "message"} <= data.keys():
        case, rule = _case_named_in(view, data, row.time), data["rule"]
    return AlertRecord(
        *members,
        id=entry.id,
        state=AlertState(entry.state),
        case=case,
        rule=rule,
        acknowledged=handling.acknowledged,
        resolved=Act(handling.resolved_by, from_microseconds(entry.resolved)) if entry.resolution else None,
        resolution=Resolution(entry.resolution) if entry.resolution else None,
        reopened=handling.reopened,
        note=handling.note,
    )


def _case_named_in(view: View, data: dict[str, Any], time: int) -> AlertCase | None:
    """Find the case of a rule's alert from before the upgrade, which has only the text of the key."""
    context, text = str(data["context"]), str(data["key"])
    for key in ([text], text.split(", ")):
        with suppress(InputError):
            digest = key_digest(view.population.typed_key(context, key)[1])
            named = select(INSTANCES.c.number).where(INSTANCES.c.context == context, INSTANCES.c.key == digest)
            earlier = named.where(INSTANCES.c.created <= time).order_by(INSTANCES.c.number.desc())
            if number := view.connection.scalar(earlier.limit(1)):
                return AlertCase(number, context, key)
    return None
