"""This module erases a case from the store's tables, in one transaction."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct, structs
from sqlalchemy import Connection, delete, select, update

from bamstudio.events.event import Event
from bamstudio.runtime.population import key_text
from bamstudio.service.audit import log_change
from bamstudio.service.processor import Processor
from bamstudio.service.retention.case_key import REMOVED, CaseKey, leaves
from bamstudio.service.retention.dropped import DROPPED
from bamstudio.service.retention.erased_alerts import erase_alerts, erase_mutes, strike_from_notes
from bamstudio.service.retention.finding import Case, Findings
from bamstudio.service.retention.labels import Labels
from bamstudio.service.retention.reducing import in_chunks, reduce_instances
from bamstudio.service.retention.remains import Remains
from bamstudio.service.retention.uses import Use
from bamstudio.service.store import identities
from bamstudio.service.store.archives import ERASING, ArchiveLine, line_digest
from bamstudio.service.store.plain_tables import stored_tables
from bamstudio.service.store.schema import (
    FAILURES,
    IDENTITIES,
    INPUTS,
    RELEASED,
    WAITING,
    read_note,
    storable,
    write_note,
)
from bamstudio.service.store.stored_events import INPUT, identity_of, input_of
from bamstudio.service.store.value_json import decode
from bamstudio.service.typed_json import typed_value


class Erased(Struct):
    """This answer says how much of a case was erased, and how many events and alerts of other cases mention its key."""

    instances: int
    events: int
    archived_events: int
    alerts: int
    mentions_left: int


def erase_from_store(processor: Processor, key: CaseKey, suspects: Sequence[ArchiveLine], who: str) -> Erased:
    """Erase a case, and note what is left to do in files. Raises `InputError`, before any change, if it is active.

    The processor's memory still has the case afterwards, so the writer replaces it.
    """
    connection = processor.connection
    processor.commit()
    case = Case(connection, key)
    processor.publish()  # Summaries count each event before it goes.
    processor.commit()
    found, labels, uses = case.inputs(suspects), Labels(processor, case), processor.losses.uses
    bodies = {(row.id, row.body) for row in found.stored} | {(line.row.id, line.row.body) for line in found.archived}
    events = [event for _, body in bodies if isinstance(event := input_of(body, 0), Event)]
    texts = set(leaves([[event.data for event in events], [decode(row.state) for row in case.instances]]))
    processor.is_outdated = True

    erase_mutes(processor, key, lambda text: text in texts and not labels.is_shared(text), who)
    strike_from_notes(processor, key)
    alerts, mentions = erase_alerts(processor, case)
    labels.relabel_summaries(events)
    _conceal_identities(connection, key, events)
    _erase_waiting(connection, case, found)
    _erase_failures(connection, case, found)
    deleted = _erase_inputs(connection, found)
    remains = Remains(uses, labels.disguise)
    reduce_instances(processor, case.instances, remains)
    for numbers in in_chunks(list(case.numbers)):
        connection.execute(delete(DROPPED).where(DROPPED.c.instance.in_(numbers)))
    if any(uses.get(value) is Use.CONTENT for value in remains.served):  # A KPI's stored totals may have the text.
        processor.recorder.retirer.count_again_at_next_start(connection)

    lines = defaultdict(list, read_note(connection, ERASING, {}))
    for line in found.archived:
        lines[line.archive].append(line_digest(line.text))
    write_note(connection, ERASING, dict(lines))
    erased = Erased(len(case.instances), deleted, len(found.archived), alerts, found.mentions + mentions)
    log_change(connection, who, "erase", context=key.context_id, **structs.asdict(erased))
    connection.commit()
    return erased


def _erase_inputs(connection: Connection, found: Findings) -> int:
    """Delete the inputs and their rows in reporting tables. They count as purged, so a rebuild knows of the loss."""
    tables = [plain.table for plain in stored_tables(connection) if plain.table.name.startswith("event_")]
    archived = [line.row.id for line in found.archived if line.is_noted]
    for numbers in in_chunks([*(row.id for row in found.stored), *archived]):
        for table in tables:
            connection.execute(delete(table).where(table.c.event_id.in_(numbers)))
    for rows in in_chunks(found.stored):
        connection.execute(delete(INPUTS).where(INPUTS.c.id.in_([row.id for row in rows])))
    if count := sum(row.type is not None for row in found.stored):
        write_note(connection, "purged", read_note(connection, "purged", 0) + count)
    return count


def _conceal_identities(connection: Connection, key: CaseKey, events: list[Event]) -> None:
    plain = {identity for event in events if (identity := identity_of(event))}
    if key.is_distinctive:
        passing = select(IDENTITIES.c.identity).where(key.may_be_in(IDENTITIES.c.identity))
        plain.update(filter(key.is_mentioned_in, connection.scalars(passing)))
    identities.conceal(connection, plain)


def _erase_waiting(connection: Connection, case: Case, found: Findings) -> None:
    """Delete the events that are held for reordering or wait for a retry, and the case's place in the sequence."""
    numbers, key = {row.id for row in found.stored}, case.key
    for row in connection.execute(select(WAITING)).all():
        detail = typed_value(row.detail)
        if (detail["file"] == INPUT and detail["line"] in numbers) or case.owns_undelivered(row.event):
            connection.execute(delete(WAITING).where(WAITING.c.arrival == row.arrival))
    for row in connection.execute(select(RELEASED)).all():
        if list(leaves(typed_value(typed_value(row.detail)[0]))) == [key.context_id, *leaves(key.parts)]:
            connection.execute(delete(RELEASED).where(RELEASED.c.sequence == row.sequence))


def _erase_failures(connection: Connection, case: Case, found: Findings) -> None:
    """Blank the texts of the case's failures, which quote its values. Their rows stay, since they are counted."""
    inputs = {*(row.id for row in found.stored), *(line.row.id for line in found.archived if line.is_noted)}
    keys = [(case.key.context_id, case.key.parts), *((row.context, decode(row.state)[0]) for row in case.instances)]
    timers = tuple(storable(f"{context} {key_text(parts)}") for context, parts in keys)
    changes = []
    for row in connection.execute(select(FAILURES), execution_options={"yield_per": 2_000}):
        if row.input in inputs:
            changes.append((row.id, row.source, REMOVED))
        elif row.source.endswith(timers) or case.key.is_mentioned_in(row.source):
            changes.append((row.id, REMOVED, REMOVED))
        elif case.key.is_mentioned_in(row.reason):
            changes.append((row.id, row.source, REMOVED))
    for number, source, reason in changes:
        connection.execute(update(FAILURES).where(FAILURES.c.id == number).values(source=source, reason=reason))
