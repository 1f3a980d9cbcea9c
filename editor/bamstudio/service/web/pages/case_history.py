"""This module reads what happened to one case from the store, with its events named as Explore names them."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import select

from bamstudio.events.display import flat_fields
from bamstudio.events.event import Event
from bamstudio.expressions.temporal import MICROSECOND
from bamstudio.model.elements import Element
from bamstudio.runtime.instances import Instance
from bamstudio.service.queries import View
from bamstudio.service.store.schema import HISTORY, INPUTS, from_microseconds
from bamstudio.service.store.stored_events import input_of
from bamstudio.service.store.value_json import decode, typed

MOST_STEPS = 200


class CaseStep(NamedTuple):
    """A case step is what one event, one timer or one person did to a case."""

    number: int
    time: datetime
    """This is the event's own time, or else the clock's."""
    clock: datetime
    name: str
    is_event: bool
    fields: list[tuple[str, Any]]
    """These are the fields of the event. There are none if it has been purged."""
    changes: dict[Element, Any]
    emitted: list[str]
    """These are the sentences of rules' alerts, and the types of other outbound events."""
    created: bool
    ended: bool


class CaseHistory(NamedTuple):
    """A case history is a stretch of a case's steps, oldest first."""

    steps: list[CaseStep]
    has_earlier: bool
    is_latest: bool


def history_of(view: View, instance: Instance, before: int) -> CaseHistory:
    """Return the latest steps of an instance or, unless `before` is 0, the latest before the step of that number."""
    query = select(HISTORY, INPUTS.c.body).outerjoin(INPUTS, INPUTS.c.id == HISTORY.c.input)
    query = query.where(HISTORY.c.instance == instance.number, HISTORY.c.step < (before or 2**62))
    rows = view.connection.execute(query.order_by(HISTORY.c.step.desc()).limit(MOST_STEPS + 1)).all()
    return CaseHistory(list(_steps(rows[:MOST_STEPS][::-1], instance)), len(rows) > MOST_STEPS, not before)


def _steps(rows: Any, instance: Instance) -> Iterator[CaseStep]:
    context = instance.context
    members = {member.id: member for member in context.members}
    timers = {f"timer {element.id}": f"timer of {element.name}" for element in context.element.walk()}
    for row in rows:
        stored, clock = decode(row.changes), from_microseconds(row.time)
        changes = {
            member: context.working_times.marked(member, typed(member.value_type, value))
            for name, value in stored["values"].items()
            if (member := members.get(name))
        }
        activities = stored.get("steps") or []
        names = (", ".join(filter(None, (activity, (stage or "").lower()))) for activity, stage, _ in activities)
        given = input_of(row.body, 0) if row.body else None
        event = given if isinstance(given, Event) else None
        types, messages = stored.get("emitted", []), stored.get("messages", [])
        yield CaseStep(
            row.step,
            clock + activities[0][2] * MICROSECOND if activities else min((event and event.time) or clock, clock),
            clock,
            "; ".join(names) or (row.cause if row.input else timers.get(row.cause, row.cause)),
            bool(row.input),
            [field for field in flat_fields(event.data) if field[1] not in (None, "")] if event else [],
            changes,
            [*(name or "XML event" for name in types[: len(types) - len(messages)]), *messages],
            stored.get("created", False),
            stored.get("ended", False),
        )
