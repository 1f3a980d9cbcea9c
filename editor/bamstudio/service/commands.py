"""These are the changes, other than new events, that the writer makes for requests."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import select, update

from bamstudio.errors import InputError
from bamstudio.events.event import Event
from bamstudio.service.api import Discarded, InstanceRecord, Resent, Resubmission
from bamstudio.service.audit import log_change
from bamstudio.service.batches import Batch
from bamstudio.service.processor import Processor
from bamstudio.service.queries import FAILURES_WITH_INPUTS, MissingError, instance, require_outbound_binding, view_of
from bamstudio.service.store.schema import FAILURES, HISTORY
from bamstudio.service.store.stored_events import as_sent


def resend(processor: Processor, who: str, binding: str) -> Resent:
    """Queue the refused messages of an outbound binding again, and return how many there were."""
    if not processor.outbox.has_binding(require_outbound_binding(processor.outbox.statistics(), binding)):
        raise InputError(f"The binding {binding} is no longer in the model. Put it back to send its messages.")
    count = processor.outbox.resend(binding)
    log_change(processor.connection, who, "resend", binding=binding, messages=count)
    processor.connection.commit()
    return Resent(count)


def discard(processor: Processor, who: str, binding: str, number: int | None) -> Discarded:
    """Delete one message from a binding's outbox or, without a number, all that would never be sent."""
    count = processor.outbox.discard(require_outbound_binding(processor.outbox.statistics(), binding), number)
    log_change(processor.connection, who, "discard", binding=binding, message=number, messages=count)
    processor.connection.commit()
    return Discarded(count)


def resubmit(processor: Processor, who: str, number: int, corrected: Sequence[Event]) -> Resubmission:
    """Process a failed event again, or its correction. This works only once, so a repeated request does no harm."""
    row = processor.connection.execute(FAILURES_WITH_INPUTS.where(FAILURES.c.id == number)).first()
    if row is None:
        raise MissingError(f"There is no failure {number}.")
    if earlier := row.resubmitted or row.replaced_by:
        raise InputError(f"Failure {number} has been resubmitted already, as event {earlier}.")
    if row.input is not None:
        _refuse_counting_twice(processor, number, row)
    events = corrected or ([as_sent(row.body)] if row.body else [])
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
    log_change(processor.connection, who, "resubmit", failure=number, event=counts["inputs"], corrected=bool(corrected))
    processor.commit()
    again = select(FAILURES.c.reason).where(FAILURES.c.id > number, FAILURES.c.input > before)
    return Resubmission(counts["inputs"], processor.connection.scalar(again.limit(1)))


def end(processor: Processor, who: str, number: int) -> InstanceRecord:
    """End an active instance by hand, and return its record."""
    record = instance(view_of(processor, with_kpis=False), number)
    if record.state != "active":
        raise InputError(f"Instance {number} has ended already.")
    processor.end(record.context, record.key)
    log_change(processor.connection, who, "end", context=record.context, instance=number)
    processor.commit()
    return instance(view_of(processor, with_kpis=False), number)


def _refuse_counting_twice(processor: Processor, number: int, failure: Any) -> None:
    advice = "To have it count again all the same, send it as a new event."
    if failure.body is None:
        raise InputError(f"The event of failure {number} is purged, and summaries keep its count. {advice}")
    reached = processor.connection.scalar(select(HISTORY.c.instance).where(HISTORY.c.input == failure.input).limit(1))
    if reached:
        raise InputError(
            f"The event of failure {number} did reach instance {reached}, and failed only in part. {advice}"
        )
