"""This module takes an erased case out of the alerts, the outbox, and what people have written."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import select

from bamstudio.model.rule_kinds import ALERT_TYPES
from bamstudio.service.alerts.api import Act
from bamstudio.service.alerts.mutes import MUTES, mute_of
from bamstudio.service.processor import Processor
from bamstudio.service.retention.case_key import REMOVED, CaseKey
from bamstudio.service.retention.finding import Case
from bamstudio.service.retention.reducing import in_chunks
from bamstudio.service.store.outbox import CASES
from bamstudio.service.store.rows import put_rows
from bamstudio.service.store.schema import ALERTS, INBOX, OUTBOX
from bamstudio.service.store.stored_events import event_of
from bamstudio.service.store.value_json import decode, encode

_ALERTS = select(INBOX.c.id, INBOX.c.instance, ALERTS.c.body).join(ALERTS, ALERTS.c.id == INBOX.c.id)


def erase_alerts(processor: Processor, case: Case) -> tuple[int, int]:
    """Delete a case's alerts and their unsent messages. Return their number, and that of others that mention it."""
    connection, key, mentions = processor.connection, case.key, 0
    own: dict[int, str] = {}
    for numbers in in_chunks(list(case.numbers)):
        own |= {row.id: row.body for row in connection.execute(_ALERTS.where(INBOX.c.instance.in_(numbers)))}
    for row in connection.execute(_ALERTS.where(key.may_be_in(ALERTS.c.body)), execution_options={"yield_per": 2_000}):
        if row.id not in own and _is_about(key, row.body):
            if row.instance is None:
                own[row.id] = row.body
            else:
                mentions += 1
    for numbers in in_chunks(list(own)):
        processor.recorder.inbox.delete(INBOX.c.id.in_(numbers))
    _discard_messages(processor, case, set(own.values()))
    return len(own), mentions


def strike_from_notes(processor: Processor, key: CaseKey) -> None:
    """Take the key out of the notes on other alerts."""
    written = select(INBOX.c.id).where(INBOX.c.handling.is_not(None), key.may_be_in(INBOX.c.handling))
    for entry in processor.recorder.inbox.changing(processor.connection.scalars(written).all()):
        handling = entry.read_handling()
        if handling.note and key.is_mentioned_in(handling.note.text):
            handling.note.text = key.struck_from(handling.note.text)
            entry.write_handling(handling)


def erase_mutes(processor: Processor, key: CaseKey, is_own: Callable[[str], bool], who: str) -> None:
    """End and blank the mutes for the key or for a text of the case's own."""
    connection = processor.connection
    key_fields = ("", "key", key.columns[-1].id)
    for body in connection.scalars(select(MUTES.c.body)).all():
        mute = mute_of(body)
        is_for_key = mute.value == ", ".join(key.texts) and mute.field in key_fields
        if is_for_key or key.is_mentioned_in(mute.value) or (mute.value and is_own(mute.value)):
            mute.value, mute.note, mute.ended = REMOVED, "", mute.ended or Act(who, datetime.now(UTC))
            if active := processor.recorder.inbox.mutes.active.get(mute.id):
                processor.recorder.inbox.end_mute(active, mute.ended)
        mute.note = key.struck_from(mute.note)
        if mute != mute_of(body):
            put_rows(connection, MUTES, [(mute.id, int(bool(mute.ended)), encode(mute).decode())], replacing=True)


def _discard_messages(processor: Processor, case: Case, bodies: set[str]) -> None:
    """Delete a case's unsent messages. Those that name no case are known by their bodies."""
    key, contexts = case.key, {case.key.context_id, *(row.context for row in case.instances)}

    def is_own(row: Any) -> bool:
        if row.key and (parts := decode(row.key)):
            return row.context in contexts and parts[: len(key.texts)] == key.texts
        return row.body in bodies or _is_about(key, row.body)

    query = select(OUTBOX, CASES.c.context, CASES.c.key).outerjoin(CASES, CASES.c.id == OUTBOX.c.id)
    for row in list(filter(is_own, processor.connection.execute(query, execution_options={"yield_per": 2_000}))):
        # A message that another case's alert has word for word reveals nothing, and may be that case's.
        if row.key or not processor.connection.scalar(select(ALERTS.c.id).where(ALERTS.c.body == row.body).limit(1)):
            processor.outbox.discard(row.binding, row.id)


def _is_about(key: CaseKey, body: str) -> bool:
    if not key.may_be_in_body(body):
        return False
    alert = event_of(body, 0)
    named = alert.data.get("context"), alert.data.get("key")
    is_of_rule = alert.type in ALERT_TYPES and named == (key.context_id, ", ".join(key.texts))
    return is_of_rule or key.is_carried_by(alert) or key.is_mentioned_in_body(body)
