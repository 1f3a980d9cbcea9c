"""What can be asked of a processor. Each function runs on the desk's thread, and returns nothing that may change."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Select, select, update

from bamstudio.errors import InputError, quoted, suggestion
from bamstudio.events.event import Event
from bamstudio.events.writers.json_text import event_record
from bamstudio.runtime.instances import Instance
from bamstudio.service.batches import Batch
from bamstudio.service.processor import Processor
from bamstudio.service.store.schema import ALERTS, FAILURES, HISTORY, INPUTS, INSTANCES, OUTBOX, moment
from bamstudio.service.store.stored_events import event_of, sendable
from bamstudio.service.store.stored_instances import key_digest
from bamstudio.service.store.unread_messages import unread_message
from bamstudio.service.store.value_json import decode, typed

_CHUNK = 1_000
_FAILURES = select(FAILURES, INPUTS.c.origin, INPUTS.c.body, INPUTS.c.replaced_by).outerjoin(
    INPUTS, INPUTS.c.id == FAILURES.c.input
)


class MissingError(InputError):
    """What a request names is not there."""


class PageRequest(NamedTuple):
    after: int = 0
    limit: int = 100
    newest_first: bool = False


def state(processor: Processor) -> dict[str, Any]:
    """That of `run --format json`. Its lists are iterators, which must be read on the desk's thread."""

    def everything(chosen: Select[Any], order: Any) -> Iterator[Any]:
        yield from processor.connection.execute(chosen.order_by(order).execution_options(yield_per=_CHUNK))

    return {
        "clock": processor.engine.clock,
        "instances": (_instance(processor, row)[1] for row in everything(select(INSTANCES), INSTANCES.c.number)),
        "outbound": (event_record(event_of(row.body, 0)) for row in everything(select(ALERTS), ALERTS.c.id)),
        "failed": map(_failure, everything(_FAILURES, FAILURES.c.id)),
        "kpis": kpis(processor),
    }


def kpis(processor: Processor) -> dict[str, Any]:
    return processor.engine.kpis.read_all(processor.engine.now)


def instances(
    processor: Processor, page: PageRequest, context: str, key: Sequence[str], wanted_state: str
) -> dict[str, Any]:
    chosen, known = select(INSTANCES), processor.recorder.layouts.by_id
    if key and not context:
        raise InputError("To look for a key, name its context too.")
    if context and context not in known:
        raise MissingError(f"The model has no context {quoted(context)}.{suggestion(context, known)}")
    if context:
        chosen = chosen.where(INSTANCES.c.context == context)
    if key:
        chosen = chosen.where(INSTANCES.c.key == key_digest(processor.engine.population.typed_key(context, key)[1]))
    if wanted_state:
        chosen = chosen.where(
            INSTANCES.c.ended.is_(None) if wanted_state == "active" else INSTANCES.c.ended.is_not(None)
        )
    rows, following = _paged(processor, chosen, INSTANCES.c.number, page)
    return {"items": [_listed(processor, row) for row in rows], "next": following}


def instance(processor: Processor, number: int) -> dict[str, Any]:
    row = processor.connection.execute(select(INSTANCES).where(INSTANCES.c.number == number)).first()
    if row is None:
        raise MissingError(f"There is no instance {number}.")
    return _listed(processor, row)


def history(processor: Processor, number: int, page: PageRequest) -> dict[str, Any]:
    about = instance(processor, number)
    rows, following = _paged(processor, select(HISTORY).where(HISTORY.c.instance == number), HISTORY.c.step, page)
    usual = {"created": False, "ended": False, "emitted": []}
    steps: list[dict[str, Any]] = [
        {"time": moment(row.time), "cause": row.cause, "event": row.input} | usual | decode(row.changes) for row in rows
    ]
    members = processor.recorder.layouts.by_id[about["context"]].context.members
    types = {each.id: each.value_type for each in members}
    for step in steps:
        step["values"] = {name: typed(types.get(name), value) for name, value in step["values"].items()}
    return {"instance": about, "items": steps, "next": following}


def events_of(processor: Processor, number: int, page: PageRequest) -> dict[str, Any]:
    """Those that reached the instance, its ancestors or its descendants, and are not purged."""
    family, about = {number}, instance(processor, number)
    while about["parent"]:
        about = instance(processor, about["parent"])
        family.add(about["id"])
    below = select(INSTANCES.c.number).where(INSTANCES.c.number == number).cte("below", recursive=True)
    below = below.union_all(select(INSTANCES.c.number).where(INSTANCES.c.parent == below.c.number))
    is_related = HISTORY.c.instance.in_(family) | HISTORY.c.instance.in_(select(below.c.number))
    chosen = select(INPUTS).where(INPUTS.c.id.in_(select(HISTORY.c.input).where(is_related)))
    rows, following = _paged(processor, chosen, INPUTS.c.id, page)
    items = [sendable(event_of(row.body, row.id)) | {"time": moment(row.time)} for row in rows]
    return {"items": items, "next": following}


def alerts(processor: Processor, page: PageRequest) -> dict[str, Any]:
    rows, following = _paged(processor, select(ALERTS), ALERTS.c.id, page)
    return {"items": [{"id": row.id} | event_record(event_of(row.body, 0)) for row in rows], "next": following}


def failed(processor: Processor, page: PageRequest) -> dict[str, Any]:
    rows, following = _paged(processor, _FAILURES, FAILURES.c.id, page)
    items = [
        {"id": row.id, **_failure(row), "resubmitted": row.resubmitted is not None}
        | {"event": sendable(event_of(row.body, 0)) if row.body else None}
        for row in rows
    ]
    return {"items": items, "next": following}


def outbox(processor: Processor, page: PageRequest, binding: str) -> dict[str, Any]:
    chosen = select(OUTBOX).where(OUTBOX.c.binding == _sending(processor, binding))
    rows, following = _paged(processor, chosen, OUTBOX.c.id, page)
    items = [
        {"id": row.id, "message_id": row.identity, "refusal": row.refusal, "event": event_record(event_of(row.body, 0))}
        for row in rows
    ]
    return {"items": items, "next": following}


def resend(processor: Processor, binding: str) -> dict[str, Any]:
    if not processor.outbox.has_binding(_sending(processor, binding)):
        raise InputError(f"The binding {binding} is no longer in the model. Put it back to send its messages.")
    count = processor.outbox.resend(binding)
    processor.connection.commit()
    return {"queued": count}


def discard(processor: Processor, binding: str, number: int | None) -> dict[str, Any]:
    count = processor.outbox.discard(_sending(processor, binding), number)
    processor.connection.commit()
    return {"discarded": count}


def unread(processor: Processor, number: int) -> tuple[str, bytes] | None:
    """The binding and the body, if the failure is of a message that could not be read."""
    row = processor.connection.execute(_FAILURES.where(FAILURES.c.id == number)).first()
    return unread_message(event_of(row.body, 0)) if row and row.body else None


def resubmit(processor: Processor, number: int, corrected: Sequence[Event]) -> dict[str, Any]:
    """Once only, so that a repeated request does not repeat the event."""
    row = processor.connection.execute(_FAILURES.where(FAILURES.c.id == number)).first()
    if row is None:
        raise MissingError(f"There is no failure {number}.")
    if earlier := row.resubmitted or row.replaced_by:
        raise InputError(f"Failure {number} has been resubmitted already, as event {earlier}.")
    if row.input is not None:
        _refuse_counting_twice(processor, number, row)
    events = corrected or ([event_of(row.body, 0)] if row.body else [])
    if not events or events[0].problem:
        raise InputError(f"Failure {number} has no event that can be sent as it is. Send a corrected one as the body.")
    counts = processor.recorder.counts
    before = counts["inputs"]
    processor.take(Batch(events, is_correction=True))
    # An event may have failed in several places, and its correction answers them all.
    answered = FAILURES.c.id == number if row.input is None else FAILURES.c.input == row.input
    marking = update(FAILURES).where(answered).values(resubmitted=counts["inputs"])
    processor.resubmitted += processor.connection.execute(marking).rowcount
    if row.input is not None:
        processor.publisher.replace(row.input, counts["inputs"])
    processor.commit()
    again = select(FAILURES.c.reason).where(FAILURES.c.id > number, FAILURES.c.input > before)
    return {"event": counts["inputs"], "failed_again": processor.connection.scalar(again.limit(1))}


def end(processor: Processor, number: int) -> dict[str, Any]:
    about = instance(processor, number)
    if about["state"] != "active":
        raise InputError(f"Instance {number} has ended already.")
    processor.end(about["context"], about["key"])
    return instance(processor, number)


def _sending(processor: Processor, binding: str) -> str:
    if binding not in (known := processor.outbox.figures()):
        raise MissingError(f"There is no outbound binding {quoted(binding)}.{suggestion(binding, known)}")
    return binding


def _refuse_counting_twice(processor: Processor, number: int, failure: Any) -> None:
    advice = "To have it count again all the same, send it as a new event."
    if failure.body is None:
        raise InputError(f"The event of failure {number} is purged, and summaries keep its count. {advice}")
    reached = processor.connection.scalar(select(HISTORY.c.instance).where(HISTORY.c.input == failure.input).limit(1))
    if reached:
        raise InputError(
            f"The event of failure {number} did reach instance {reached}, and failed only in part. {advice}"
        )


def _paged(processor: Processor, chosen: Select[Any], order: Any, page: PageRequest) -> tuple[list[Any], int | None]:
    if page.after:
        chosen = chosen.where(order < page.after if page.newest_first else order > page.after)
    ordered = chosen.order_by(order.desc() if page.newest_first else order).limit(page.limit + 1)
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
    return {"time": moment(row.time), "source": row.origin or row.source, "reason": row.reason}
