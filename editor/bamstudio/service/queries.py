"""These are the reads that the writer runs for requests. They return only data that will not change afterwards."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Select, select

from bamstudio.errors import InputError, quoted, suggestion
from bamstudio.events.writers.json_text import event_record
from bamstudio.runtime.instances import Instance
from bamstudio.service.processor import Processor
from bamstudio.service.store.schema import ALERTS, FAILURES, HISTORY, INPUTS, INSTANCES, OUTBOX, from_microseconds
from bamstudio.service.store.stored_events import event_of, sendable
from bamstudio.service.store.stored_instances import key_digest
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


def state(processor: Processor) -> dict[str, Any]:
    """Return the whole state, in the form that `run --format json` gives.

    Its lists are iterators, which must be read on the writer's thread.
    """

    def all_rows(query: Select[Any], order: Any) -> Iterator[Any]:
        yield from processor.connection.execute(query.order_by(order).execution_options(yield_per=_CHUNK))

    return {
        "clock": processor.engine.clock,
        "instances": (_instance(processor, row)[1] for row in all_rows(select(INSTANCES), INSTANCES.c.number)),
        "outbound": (event_record(event_of(row.body, 0)) for row in all_rows(select(ALERTS), ALERTS.c.id)),
        "failed": map(_failure, all_rows(FAILURES_WITH_INPUTS, FAILURES.c.id)),
        "kpis": kpis(processor),
    }


def kpis(processor: Processor) -> dict[str, Any]:
    return processor.engine.kpis.read_all(processor.engine.now)


def instances(
    processor: Processor, page: PageRequest, context: str, key: Sequence[str], wanted_state: str
) -> dict[str, Any]:
    """Return a page of instances, filtered by context, key and state where those are given."""
    query, known = select(INSTANCES), processor.recorder.layouts.by_id
    if key and not context:
        raise InputError("To look for a key, name its context too.")
    if context and context not in known:
        raise MissingError(f"The model has no context {quoted(context)}.{suggestion(context, known)}")
    if context:
        query = query.where(INSTANCES.c.context == context)
    if key:
        query = query.where(INSTANCES.c.key == key_digest(processor.engine.population.typed_key(context, key)[1]))
    if wanted_state:
        query = query.where(INSTANCES.c.ended.is_(None) if wanted_state == "active" else INSTANCES.c.ended.is_not(None))
    rows, following = _paged(processor, query, INSTANCES.c.number, page)
    return {"items": [_listed(processor, row) for row in rows], "next": following}


def instance(processor: Processor, number: int) -> dict[str, Any]:
    row = processor.connection.execute(select(INSTANCES).where(INSTANCES.c.number == number)).first()
    if row is None:
        raise MissingError(f"There is no instance {number}.")
    return _listed(processor, row)


def history(processor: Processor, number: int, page: PageRequest) -> dict[str, Any]:
    """Return a page of the steps in an instance's history."""
    record = instance(processor, number)
    rows, following = _paged(processor, select(HISTORY).where(HISTORY.c.instance == number), HISTORY.c.step, page)
    defaults = {"created": False, "ended": False, "emitted": []}
    steps: list[dict[str, Any]] = [
        {"time": from_microseconds(row.time), "cause": row.cause, "event": row.input} | defaults | decode(row.changes)
        for row in rows
    ]
    members = processor.recorder.layouts.by_id[record["context"]].context.members
    types = {member.id: member.value_type for member in members}
    for step in steps:
        step["values"] = {name: typed(types.get(name), value) for name, value in step["values"].items()}
    return {"instance": record, "items": steps, "next": following}


def events_of(processor: Processor, number: int, page: PageRequest) -> dict[str, Any]:
    """Return a page of the unpurged events that reached an instance, its ancestors or its descendants."""
    family, record = {number}, instance(processor, number)
    while record["parent"]:
        record = instance(processor, record["parent"])
        family.add(record["id"])
    below = select(INSTANCES.c.number).where(INSTANCES.c.number == number).cte("below", recursive=True)
    below = below.union_all(select(INSTANCES.c.number).where(INSTANCES.c.parent == below.c.number))
    is_related = HISTORY.c.instance.in_(family) | HISTORY.c.instance.in_(select(below.c.number))
    query = select(INPUTS).where(INPUTS.c.id.in_(select(HISTORY.c.input).where(is_related)))
    rows, following = _paged(processor, query, INPUTS.c.id, page)
    items = [sendable(event_of(row.body, row.id)) | {"time": from_microseconds(row.time)} for row in rows]
    return {"items": items, "next": following}


def alerts(processor: Processor, page: PageRequest) -> dict[str, Any]:
    rows, following = _paged(processor, select(ALERTS), ALERTS.c.id, page)
    return {"items": [{"id": row.id} | event_record(event_of(row.body, 0)) for row in rows], "next": following}


def failed(processor: Processor, page: PageRequest) -> dict[str, Any]:
    """Return a page of failed events and timers."""
    rows, following = _paged(processor, FAILURES_WITH_INPUTS, FAILURES.c.id, page)
    items = [
        {"id": row.id, **_failure(row), "resubmitted": row.resubmitted is not None}
        | {"event": sendable(event_of(row.body, 0)) if row.body else None}
        for row in rows
    ]
    return {"items": items, "next": following}


def outbox(processor: Processor, page: PageRequest, binding: str) -> dict[str, Any]:
    """Return a page of the messages that an outbound binding has not sent."""
    query = select(OUTBOX).where(OUTBOX.c.binding == require_outbound_binding(processor, binding))
    rows, following = _paged(processor, query, OUTBOX.c.id, page)
    items = [
        {"id": row.id, "message_id": row.identity, "refusal": row.refusal, "event": event_record(event_of(row.body, 0))}
        for row in rows
    ]
    return {"items": items, "next": following}


def unread(processor: Processor, number: int) -> tuple[str, bytes] | None:
    """Return the binding and the body of the unreadable message behind a failure, or None for any other failure."""
    row = processor.connection.execute(FAILURES_WITH_INPUTS.where(FAILURES.c.id == number)).first()
    return unread_message(event_of(row.body, 0)) if row and row.body else None


def require_outbound_binding(processor: Processor, binding: str) -> str:
    """Return the binding's id. Raises `MissingError` if neither the model nor the outbox has it."""
    if binding not in (known := processor.outbox.statistics()):
        raise MissingError(f"There is no outbound binding {quoted(binding)}.{suggestion(binding, known)}")
    return binding


def _paged(processor: Processor, query: Select[Any], order: Any, page: PageRequest) -> tuple[list[Any], int | None]:
    if page.after:
        query = query.where(order < page.after if page.newest_first else order > page.after)
    ordered = query.order_by(order.desc() if page.newest_first else order).limit(page.limit + 1)
    rows = list(processor.connection.execute(ordered))
    return rows[: page.limit], getattr(rows[page.limit - 1], order.name) if len(rows) > page.limit else None


def _instance(processor: Processor, row: Any) -> tuple[Instance, dict[str, Any]]:
    stored, key = processor.recorder.layouts.instance(row)
    values = stored.read_all(processor.engine.now)
    return stored, {"context": row.context, "key": key, "state": stored.state, "values": values}


def _listed(processor: Processor, row: Any) -> dict[str, Any]:
    stored, record = _instance(processor, row)
    return {"id": row.number, "parent": row.parent, "created": stored.created, "ended": stored.ended} | record


def _failure(row: Any) -> dict[str, Any]:
    return {"time": from_microseconds(row.time), "source": row.origin or row.source, "reason": row.reason}
