"""This module writes new ids wherever a store names an element outside the states of its instances."""

from collections.abc import Mapping

from sqlalchemy import Connection, select, tuple_, update

from bamstudio.model import kinds
from bamstudio.service.changes.change import ModelChange
from bamstudio.service.changes.record import Role, member_named_in
from bamstudio.service.store import recent, waiting
from bamstudio.service.store.rows import put_rows
from bamstudio.service.store.schema import HISTORY, INPUTS, INSTANCES
from bamstudio.service.store.value_json import decode, encode

_CHUNK = 5_000


def rename_everywhere(change: ModelChange) -> None:
    """Carry a change's renames into histories, manual ends, recent events and waiting events.

    The instances have been converted by now.
    """
    connection, matching = change.connection, change.matching
    contexts = matching.renamed(matching.stored, Role.CONTEXT, Role.KPI_CONTEXT)
    rename_in_inputs(change)
    for entry, element in change.filled_contexts():
        values, triggers = (matching.renamed(entry, role, Role.RULE) for role in (Role.VALUE, Role.TRIGGER))
        if values or triggers:
            _rename_in_histories(connection, element.id, values, triggers)
    events = {}
    for event in change.project.model.of_kind(kinds.INBOUND):
        assert event.context
        old_context = matching.entry_of.get(event.context, event.context)
        events[f"{old_context.id}/{matching.entry_of.get(event, event).id}"] = event.path
    names = {old: "/".join(path.split("/")[-2:]) for old, path in events.items()}
    recent.rename_events(connection, {old: new for old, new in names.items() if old != new})
    waiting.rename(connection, contexts, events)


def rename_in_inputs(change: ModelChange) -> None:
    """Write the new ids of contexts into the stored manual ends, which a rebuild replays."""
    if renamed := change.matching.renamed(change.matching.stored, Role.CONTEXT):
        ends = change.connection.execute(select(INPUTS.c.id, INPUTS.c.body).where(INPUTS.c.type.is_(None))).all()
        for number, body in ends:
            if (end := decode(body)).get("end") in renamed:
                new = encode(end | {"end": renamed[end["end"]]}).decode()
                change.connection.execute(update(INPUTS).where(INPUTS.c.id == number).values(body=new))


def _rename_in_histories(
    connection: Connection, context_id: str, values: Mapping[str, str], triggers: Mapping[str, str]
) -> None:
    causes = {f"timer {old}": f"timer {new}" for old, new in triggers.items()}
    context = select(INSTANCES.c.context).where(INSTANCES.c.number == HISTORY.c.instance).scalar_subquery()
    steps = select(HISTORY, context).order_by(HISTORY.c.instance, HISTORY.c.step).limit(_CHUNK)
    last = 0, 0
    while rows := connection.execute(steps.where(tuple_(HISTORY.c.instance, HISTORY.c.step) > last)).all():
        last, renamed = (rows[-1].instance, rows[-1].step), []
        for *unchanged, cause, text, its_context in rows:
            if its_context == context_id:
                changes = decode(text)
                if cause in causes or not values.keys().isdisjoint(map(member_named_in, changes["values"])):
                    changes["values"] = {_renamed(name, values): value for name, value in changes["values"].items()}
                    renamed.append((*unchanged, causes.get(cause, cause), encode(changes).decode()))
        put_rows(connection, HISTORY, renamed, replacing=True, only=("cause", "changes"))


def _renamed(value_id: str, members: Mapping[str, str]) -> str:
    member = member_named_in(value_id)
    return members.get(member, member) + value_id.removeprefix(member)
