"""These are the reads for requests. Each works on a view, so that it does not hold up the writer."""

from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, select

from bamstudio.errors import InputError, quoted, suggestion
from bamstudio.events.fields import PREDEFINED_DATA, PROPERTY_DATA
from bamstudio.events.writers.json_text import event_record
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.population import Population
from bamstudio.service.api import (
    Events,
    FailureRecord,
    HistoryEntry,
    InstanceHistory,
    InstanceRecord,
    Item,
    OutboundEvent,
    Page,
    UnsentMessage,
)
from bamstudio.service.processor import Processor
from bamstudio.service.store.schema import (
    ALERTS,
    FAILURES,
    HAS_KEY,
    HISTORY,
    INPUTS,
    INSTANCES,
    NO_KEY,
    OUTBOX,
    from_microseconds,
    read_note,
)
from bamstudio.service.store.stored_events import as_sent, event_of, sendable
from bamstudio.service.store.stored_instances import Layouts, key_digest
from bamstudio.service.store.unread_messages import unread_message
from bamstudio.service.store.value_json import decode, typed

_CHUNK = 1_000
FAILURES_WITH_INPUTS = select(FAILURES, INPUTS.c.origin, INPUTS.c.body, INPUTS.c.replaced_by).outerjoin(
    INPUTS, INPUTS.c.id == FAILURES.c.input
)


class MissingError(InputError):
    """This error means that what a request names does not exist. It becomes the status 404."""


class PageRequest(NamedTuple):
    """A page request says where a page of a list starts, how long it is, and in which order it runs."""

    after: int = 0
    limit: int = 100
    newest_first: bool = False


class View(NamedTuple):
    """A view is a connection that sees one state of the store, with what the engine knew in that state."""

    connection: Connection
    layouts: Layouts
    population: Population
    clock: datetime | None
    now: datetime
    outbound_bindings: list[str]
    kpis: dict[str, Any]
    rules: dict[str, dict[str, int]]


def view_of(processor: Processor, connection: Connection | None = None, with_kpis: bool = True) -> View:
    """Return a view through a new snapshot or else the writer's own connection. Call this on the writer's thread."""
    engine, connection = processor.engine, connection or processor.connection
    read_note(connection, "version")  # A snapshot begins with its first read.
    bindings, values = list(processor.outbox.statistics()), kpis(processor) if with_kpis else {}
    layouts, rules = processor.recorder.layouts, engine.verdicts.read_all(engine.now) if with_kpis else {}
    return View(connection, layouts, engine.population, engine.clock, engine.now, bindings, values, rules)


def state(view: View) -> dict[str, Any]:
    """Return the members of a `WholeState`. Its lists are iterators, so that a large state is never held in memory."""

    def all_rows(query: Select[Any], order: Any) -> Iterator[Any]:
        yield from view.connection.execute(query.order_by(order).execution_options(yield_per=_CHUNK))

    return {
        "clock": view.clock,
        "instances": (
            _instance(view, row)[1] for row in all_rows(select(INSTANCES).where(HAS_KEY), INSTANCES.c.number)
        ),
        "outbound": (event_record(event_of(row.body, 0)) for row in all_rows(select(ALERTS), ALERTS.c.id)),
        "failed": map(_failure, all_rows(FAILURES_WITH_INPUTS, FAILURES.c.id)),
        "kpis": view.kpis,
        "rules": view.rules,
    }


def kpis(processor: Processor) -> dict[str, Any]:
    return processor.engine.kpis.read_all(processor.engine.now)


def instances(
    view: View, page: PageRequest, context: str, key: Sequence[str], wanted_state: str
) -> Page[InstanceRecord]:
    """Return a page of instances, filtered by context, key and state where those are given."""
    query, known = select(INSTANCES).where(HAS_KEY), view.layouts.by_id
    if key and not context:
        raise InputError("To look for a key, name its context too.")
    if context and context not in known:
        raise MissingError(f"The model has no context {quoted(context)}.{suggestion(context, known)}")
    if context:
        query = query.where(INSTANCES.c.context == context)
    if key:
        query = query.where(INSTANCES.c.key == key_digest(view.population.typed_key(context, key)[1]))
    if wanted_state:
        query = query.where(INSTANCES.c.ended.is_(None) if wanted_state == "active" else INSTANCES.c.ended.is_not(None))
    return paged(view, query, INSTANCES.c.number, page, partial(_listed, view))


def instance(view: View, number: int) -> InstanceRecord:
    row = view.connection.execute(select(INSTANCES).where(INSTANCES.c.number == number)).first()
    if row is None:
        raise MissingError(f"There is no instance {number}.")
    if row.key == NO_KEY:
        raise MissingError(f"Instance {number} has been dropped or erased. Only its part in the totals is left.")
    return _listed(view, row)


def history(view: View, number: int, page: PageRequest) -> InstanceHistory:
    """Return a page of the steps in an instance's history."""
    record = instance(view, number)
    types = {member.id: member.value_type for member in view.layouts.by_id[record.context].context.members}

    def entry(row: Any) -> HistoryEntry:
        changes = {"created": False, "ended": False, "emitted": []} | decode(row.changes)
        changes.pop("steps", None)
        changes["values"] = {name: typed(types.get(name), value) for name, value in changes["values"].items()}
        return HistoryEntry(from_microseconds(row.time), row.cause, row.input, **changes)

    steps = paged(view, select(HISTORY).where(HISTORY.c.instance == number), HISTORY.c.step, page, entry)
    return InstanceHistory(steps.items, steps.next, record)


def events_of(view: View, number: int, page: PageRequest) -> Events:
    """Return a page of the unpurged events that reached an instance, its ancestors or its descendants."""
    family, record = {number}, instance(view, number)
    while record.parent:
        record = instance(view, record.parent)
        family.add(record.id)
    below = select(INSTANCES.c.number).where(INSTANCES.c.number == number).cte("below", recursive=True)
    below = below.union_all(select(INSTANCES.c.number).where(INSTANCES.c.parent == below.c.number))
    is_related = HISTORY.c.instance.in_(family) | HISTORY.c.instance.in_(select(below.c.number))
    query = select(INPUTS).where(INPUTS.c.id.in_(select(HISTORY.c.input).where(is_related)))

    def timed(row: Any) -> dict[str, Any]:
        return sendable(event_of(row.body, row.id)) | {"time": from_microseconds(row.time)}

    return paged(view, query, INPUTS.c.id, page, timed)


def failed(view: View, page: PageRequest) -> Page[FailureRecord]:
    """Return a page of failed events and timers."""

    def record(row: Any) -> FailureRecord:
        event = sendable(as_sent(row.body)) if row.body else None
        return FailureRecord(**_failure(row), id=row.id, resubmitted=row.resubmitted is not None, event=event)

    return paged(view, FAILURES_WITH_INPUTS, FAILURES.c.id, page, record)


def outbox(view: View, page: PageRequest, binding: str) -> Page[UnsentMessage]:
    """Return a page of the messages that an outbound binding has not sent."""

    def message(row: Any) -> UnsentMessage:
        return UnsentMessage(row.id, row.identity, row.refusal, OutboundEvent(*outbound_members(row)))

    query = select(OUTBOX).where(OUTBOX.c.binding == require_outbound_binding(view.outbound_bindings, binding))
    return paged(view, query, OUTBOX.c.id, page, message)


def unread(view: View, number: int) -> tuple[str, bytes] | None:
    """Return the binding and the body of the unreadable message behind a failure, or None for any other failure."""
    row = view.connection.execute(FAILURES_WITH_INPUTS.where(FAILURES.c.id == number)).first()
    return unread_message(event_of(row.body, 0)) if row and row.body else None


def require_outbound_binding(known: Collection[str], binding: str) -> str:
    """Return the binding's id. Raises `MissingError` if it is not among those that the model or the outbox has."""
    if binding not in known:
        raise MissingError(f"There is no outbound binding {quoted(binding)}.{suggestion(binding, known)}")
    return binding


def paged(view: View, query: Select[Any], order: Any, page: PageRequest, item_of: Callable[[Any], Item]) -> Page[Item]:
    if page.after:
        query = query.where(order < page.after if page.newest_first else order > page.after)
    ordered = query.order_by(order.desc() if page.newest_first else order).limit(page.limit + 1)
    rows = view.connection.execute(ordered).all()
    following = getattr(rows[page.limit - 1], order.name) if len(rows) > page.limit else None
    return Page(list(map(item_of, rows[: page.limit])), following)


def _instance(view: View, row: Any) -> tuple[Instance, dict[str, Any]]:
    stored, key = view.layouts.instance(row)
    return stored, {"context": row.context, "key": key, "state": stored.state, "values": stored.read_all(view.now)}


def _listed(view: View, row: Any) -> InstanceRecord:
    stored, members = _instance(view, row)
    if stored.context.closed_at:  # That expression can read the values of ancestors.
        stored.parent = _with_ancestors(view, row.parent)
    times: dict[str, Any] = {"created": stored.created, "ended": stored.ended}
    return InstanceRecord(
        **members, **times, id=row.number, parent=row.parent, shown_state=stored.shown_state(view.now)
    )


def _with_ancestors(view: View, number: int | None) -> Instance | None:
    row = number and view.connection.execute(select(INSTANCES).where(INSTANCES.c.number == number)).first()
    return view.layouts.instance(row, _with_ancestors(view, row.parent))[0] if row else None


def outbound_members(row: Any) -> tuple[Any, Any, Any, Any, Any]:
    event = event_of(row.body, 0)
    extra = event.extra or {}
    return event.type, event.time, event.data, extra.get(PREDEFINED_DATA), extra.get(PROPERTY_DATA)


def _failure(row: Any) -> dict[str, Any]:
    return {"time": from_microseconds(row.time), "source": row.origin or row.source, "reason": row.reason}
