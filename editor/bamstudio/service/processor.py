"""The processor runs inputs through the engine and stores them with their effects, in one database transaction."""

from collections.abc import Iterator
from datetime import datetime
from operator import itemgetter
from typing import Any

from sqlalchemy import Connection, func, select

from bamstudio.connectivity.bindings import inbound_bindings
from bamstudio.errors import ErrorCode
from bamstudio.events.event import Event
from bamstudio.runtime.engine import Engine, EngineOptions
from bamstudio.service import audit  # noqa: F401 - it declares a table
from bamstudio.service.batches import Batch, Delivery, Receipt
from bamstudio.service.changes.record import stale_values
from bamstudio.service.feeding import Feeder
from bamstudio.service.opening import open_state
from bamstudio.service.options import ServiceOptions
from bamstudio.service.retention.losses import Losses
from bamstudio.service.store import schema
from bamstudio.service.store.bindings import BindingRegistry
from bamstudio.service.store.identities import claim
from bamstudio.service.store.outbox import Outbox
from bamstudio.service.store.publisher import Publisher
from bamstudio.service.store.recorder import Recorder
from bamstudio.service.store.rows import put_rows
from bamstudio.service.store.schema import FAILURES, INPUTS, read_note, storable, to_microseconds, write_note
from bamstudio.service.store.stored_events import INPUT, body_of_end, with_problem
from bamstudio.service.throttled_log import ThrottledLog
from bamstudio.service.timing.plausible_times import PlausibleTimes
from bamstudio.service.timing.scheduler import Scheduler
from bamstudio.service.timing.watermark import Watermark

_EVENTS_PER_COMMIT, _EVENTS_WHEN_FULL = 5_000, 100


class Processor:
    """A processor pairs an engine with a connection to the store, and keeps the two in step.

    After any error but `InputError` it must be dropped, since its engine may be ahead of the store.
    """

    def __init__(self, connection: Connection, options: ServiceOptions, watermark: Watermark | None = None) -> None:
        self.connection, self.options, settings = connection, options, options.settings
        self._watermark = watermark or Watermark(settings)
        self._corrections = 0
        self.is_ahead = False
        """This is true while the publisher has got further than the store."""
        self.is_outdated = False
        """This is true once the store has changed in a way that only a new processor takes in, as by an erasure."""
        engine_options = EngineOptions(settings.reorder_delay, notes_raisers=True, records_steps=True)
        self.engine = Engine(options.project, engine_options)
        self.recorder = Recorder(self.engine, connection, settings.ended_in_memory)
        self._feeder = Feeder(self.recorder, settings)
        schema.migrate(connection)
        self.inbound = BindingRegistry(connection, "inbound", inbound_bindings(options.project))
        self.outbox = Outbox(connection, options.project)
        self.positions: dict[str, Any] = read_note(connection, "positions", {})
        renames = open_state(connection, options, self.recorder, self._feeder, self.outbox)
        self._stale = stale_values(connection)
        self.losses = Losses(connection, options)
        self.recorder.figure_builder.is_incomplete = self.losses.affect
        self.scheduler = Scheduler(connection, self.recorder, self._feeder, options)
        self._plausible = PlausibleTimes(
            connection, settings.horizon, self._feeder, options.project.catalog.definitions, options.rebuilds
        )
        self.publisher = Publisher(connection, self.recorder, settings.summaries, renames)
        if options.rebuilds:
            self.publisher.clear_instances()
        self.throttled_log = ThrottledLog(options.project.catalog, self.recorder.counts["failures"])
        self.resubmitted: int = connection.scalar(select(func.count(FAILURES.c.resubmitted))) or 0
        self.commit()
        self._watermark.resume(self.engine.clock)

    @property
    def purging_clock(self) -> datetime:
        """Return the time from which a purge counts back, which a model's clock that has run ahead must not be."""
        return min(self.engine.now, self._watermark.clock.now()) if self.options.follows_wall else self.engine.now

    def statistics(self) -> dict[str, Any]:
        """Return the clock and the counts that the service's status reports."""
        engine, counts = self.engine, self.recorder.counts
        return {
            "clock": engine.clock,
            "events": {fate.label: count for fate, count in engine.fates.items()},
            "active_instances": sum(len(context.by_key) for context in engine.population.contexts.values()),
            "waiting_events": len(self.recorder.waiting),
            "held_events": len(self.scheduler.held),
            "late_events": self.scheduler.late,
            "alerts": counts["alerts"],
            "alerts_by_state": self.recorder.inbox.counts,
            "mutes": len(self.recorder.inbox.mutes.active),
            "failures": counts["failures"],
            "resubmitted": self.resubmitted,
            "stale_values": self._stale,
            "incomplete_figures": self.losses.incomplete_figures,
            "rules": engine.verdicts.read_all(engine.now),
            "unpublished": self.publisher.backlog,
            "bindings": self.inbound.statistics() | self.outbox.statistics(),
        }

    def take(self, batch: Batch) -> Receipt:
        """Run a batch through the engine, skipping duplicates. Nothing is durable before `commit`."""
        if batch.position_change:
            if self.positions.get(batch.position_change.source) != batch.position_change.old:
                return Receipt(0, 0)
            self.positions[batch.position_change.source] = batch.position_change.new
            write_note(self.connection, "positions", self.positions)
        rows: list[tuple[Any, ...]] = []
        events = self._new_events(batch, rows)
        if self.options.follows_wall:
            for event, due in events:
                self.scheduler.take(event, due)
        else:
            self._feeder.run(map(itemgetter(0), events), is_at_clock=False)
        put_rows(self.connection, INPUTS, rows)
        if batch.delivery:
            self._count_delivery(batch.delivery, len(rows))
        return Receipt(len(rows), len(batch.events) - len(rows))

    def end(self, context_id: str, key: list[Any]) -> None:
        """End an instance by hand, and store that as an input. The caller commits."""
        self.engine.end(context_id, key)
        number = self.recorder.counts["inputs"] = self.recorder.counts["inputs"] + 1
        row = (
            number,
            to_microseconds(self.engine.clock),
            to_microseconds(self.engine.clock) if self.options.follows_wall else None,
            None,
            None,
            None,
            body_of_end(context_id, key),
        )
        put_rows(self.connection, INPUTS, [row])

    def follow_watermark(self, queue_seconds: float, only_held: bool = False) -> bool:
        """Under the wall clock, process the events and timers that are due, and tell whether there were any.

        Mutes end here under either clock. With `only_held`, a few held events are processed, and the clock stops at
        the last, as a full store needs.
        """
        if not only_held and self.recorder.inbox.end_due_mutes():
            self.commit()
        if not self.options.follows_wall:
            return False
        limit = self._watermark.limit(queue_seconds)
        clock = self._watermark.clock
        if is_corrected := self._corrections != clock.corrections:
            self._corrections = clock.corrections
            self.scheduler.pull_back(clock.now())
        if only_held and limit:
            latest = self.scheduler.held.last_due
            return latest is not None and self.scheduler.advance(min(limit, latest), _EVENTS_WHEN_FULL)
        return (limit is not None and self.scheduler.advance(limit, _EVENTS_PER_COMMIT)) or is_corrected

    def commit(self) -> None:
        self.recorder.save()
        self.scheduler.save()
        self._plausible.save()
        self.connection.commit()

    def publish(self, seconds: float | None = None) -> bool:
        """Bring the reporting tables and the summaries up to date, and commit.

        With `seconds`, only go on with the publisher's round for that long, and tell whether it has more to do.
        """
        self.is_ahead = True
        has_more = seconds is not None and self.publisher.go_on(seconds)
        if seconds is None:
            self.publisher.publish()
        self.connection.commit()
        self.is_ahead = False
        return has_more

    def _new_events(self, batch: Batch, rows: list[tuple[Any, ...]]) -> Iterator[tuple[Event, Any]]:
        """Number the batch's new events, and append their rows to `rows`.

        Yield each with the time at which it is to be processed, which is None under the event clock.
        """
        unseen = claim(self.connection, batch.identities)
        counts, find, now = self.recorder.counts, self.engine.project.catalog.find, self._watermark.clock.now()
        latest = max(now, self.engine.now) if self.options.follows_wall else now  # The machine's clock may be behind.
        events = self._plausible.checked(self.engine.timed(batch.events), latest)
        for event, body, identity in zip(events, batch.bodies, batch.identities, strict=True):
            if identity in unseen:
                unseen.remove(identity)
            elif identity and not batch.is_correction:
                continue
            number = counts["inputs"] = counts["inputs"] + 1
            origin = storable(event.source) if batch.position_change or batch.delivery else None
            definition = find(event.type)
            type_name = "" if event.problem else definition.name if definition else storable(event.type or "")
            if type_name and not definition:
                self.throttled_log.note_undefined_type(type_name)
            if event.problem and event.problem_code is ErrorCode.FAR_TIME:
                body = with_problem(body, event.problem)
            due = self.scheduler.due_time(event, now, batch) if self.options.follows_wall else None
            time = to_microseconds(event.time or due or self.engine.clock)
            rows.append((number, time, due and to_microseconds(due), None, type_name, origin, body))
            event.file, event.line = INPUT, number
            yield event, due

    def _count_delivery(self, delivery: Delivery, accepted: int) -> None:
        """Add a delivery to its binding's counts. A discarded message that is delivered again counts once."""
        new = claim(self.connection, delivery.discarded)
        self.inbound.count(delivery.binding, accepted=accepted, discarded=len(new) + delivery.discarded.count(None))
