"""This module reads what happened to one case from the store, with its events named as Explore names them."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import select

from bamstudio.analysis.reads import inbound_events_read
from bamstudio.events.display import flat_fields
from bamstudio.events.event import Event
from bamstudio.expressions.errors import ExpressionError
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.inspection import Inspection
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


def history_of(view: View, engine: Engine, instance: Instance, before: int) -> CaseHistory:
    """Return the latest steps of an instance or, unless `before` is 0, the latest before the step of that number."""
    query = select(HISTORY, INPUTS.c.body).outerjoin(INPUTS, INPUTS.c.id == HISTORY.c.input)
    query = query.where(HISTORY.c.instance == instance.number, HISTORY.c.step < (before or 2**62))
    rows = view.connection.execute(query.order_by(HISTORY.c.step.desc()).limit(MOST_STEPS + 1)).all()
    return CaseHistory(list(_steps(rows[:MOST_STEPS][::-1], engine, instance)), len(rows) > MOST_STEPS, not before)


def _steps(rows: Any, engine: Engine, instance: Instance) -> Iterator[CaseStep]:
    context, names = instance.context, _Names(engine, instance)
    members, values = {member.id: member for member in context.members}, context.initial.copy()
    for row in rows:
        stored, clock = decode(row.changes), from_microseconds(row.time)
        changes = {
            member: context.working_times.marked(member, typed(member.value_type, value))
            for name, value in stored["values"].items()
            if (member := members.get(name))
        }
        for member in changes.keys() - context.stopwatches.keys():
            values[context.slots[member]] = changes[member]
        given = input_of(row.body, 0) if row.body else None
        event = given if isinstance(given, Event) else None
        types, messages = stored.get("emitted", []), stored.get("messages", [])
        yield CaseStep(
            row.step,
            min(event.time, clock) if event and event.time else clock,
            clock,
            names.of_event(row.cause, event, values, clock) if row.input else names.of_other_cause(row.cause),
            bool(row.input),
            [field for field in flat_fields(event.data) if field[1] not in (None, "")] if event else [],
            changes,
            [*(name or "XML event" for name in types[: len(types) - len(messages)]), *messages],
            stored.get("created", False),
            stored.get("ended", False),
        )


class _Names:
    """This class names the causes of one instance's steps."""

    def __init__(self, engine: Engine, instance: Instance) -> None:
        context, self._instance = instance.context.element, instance
        self._inbound = context.of_kind(kinds.INBOUND)
        self._timers = {f"timer {element.id}": element.name for element in context.walk()}
        term = engine.project.analysis.term(context, fields.ACTIVITY)
        self._read = inbound_events_read(term) or self._inbound
        self._activity = term and Inspection(engine, context, term, read_kpi=lambda _kpi, _now: None)

    def of_event(self, type_name: str, event: Event | None, values: list[Any], clock: datetime) -> str:
        receivers = [inbound for inbound in self._inbound if inbound.get(fields.EVENT_TYPE) in (type_name, "")]
        if event and self._activity and (read := [inbound for inbound in receivers if inbound in self._read]):
            with suppress(ExpressionError):
                if activity := self._activity.value(self._instance, clock, values, dict.fromkeys(read, event)):
                    return str(activity)
        return receivers[0].name if len(receivers) == 1 else type_name

    def of_other_cause(self, cause: str) -> str:
        return f"time is up: {self._timers[cause]}" if cause in self._timers else cause
