"""The processor runs inputs through the engine and stores them with their effects, in one database transaction."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, func, select

from bamstudio.connectivity.bindings import inbound_bindings
from bamstudio.events.event import Event
from bamstudio.expressions.local_times import time_with_zone
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.project.formats.service_settings import Purge, ServiceSettings
from bamstudio.project.loading import Project
from bamstudio.runtime.engine import Engine, EngineOptions
from bamstudio.service.batches import Batch, Delivery, Receipt
from bamstudio.service.feeding import Feeder
from bamstudio.service.rebuilding import rebuild, require_all_inputs
from bamstudio.service.store import schema
from bamstudio.service.store.bindings import BindingRegistry
from bamstudio.service.store.compatibility import replace_model, take_over
from bamstudio.service.store.identities import claim
from bamstudio.service.store.outbox import Outbox
from bamstudio.service.store.publisher import Publisher
from bamstudio.service.store.purging import purge
from bamstudio.service.store.recorder import Recorder
from bamstudio.service.store.rows import put_rows
from bamstudio.service.store.schema import FAILURES, INPUTS, read_note, storable, to_microseconds, write_note
from bamstudio.service.store.stored_events import INPUT, body_of_end
from bamstudio.service.throttled_log import ThrottledLog

_log = logging.getLogger(__package__)


@dataclass(frozen=True)
class ServiceOptions:
    """These options say which project a service runs, with which settings and clock, and whether it rebuilds first."""

    project: Project
    settings: ServiceSettings
    gadgets: Sequence[Gadget] = ()
    follows_wall: bool = True
    rebuilds: bool = False
    accepts_loss: bool = False


class Processor:
    """A processor pairs an engine with a connection to the store, and keeps the two in step.

    After any error but `InputError` it must be dropped, since its engine may be ahead of the store.
    """

    def __init__(self, connection: Connection, options: ServiceOptions) -> None:
        self.connection, self.options = connection, options
        self.engine = Engine(options.project, EngineOptions(options.settings.reorder_delay))
        self.recorder = Recorder(self.engine, connection, options.settings.ended_in_memory)
        self._feeder = Feeder(self.recorder, options.settings.horizon)
        schema.migrate(connection)
        self.inbound = BindingRegistry(connection, "inbound", inbound_bindings(options.project))
        self.outbox = Outbox(connection, options.project)
        self.positions: dict[str, Any] = read_note(connection, "positions", {})
        if options.rebuilds:
            if not options.accepts_loss:
                require_all_inputs(connection)
            rebuild(connection, self.recorder, self._feeder, options.follows_wall)
            self.recorder.on_alerts = self.outbox.put  # Set only now, so old alerts are not sent again.
            replace_model(connection, options.project, options.follows_wall)
        else:
            is_same_model = take_over(connection, options.project, options.follows_wall)
            self.recorder.on_alerts = self.outbox.put
            self.recorder.resume(is_same_model=is_same_model)
        self.publisher = Publisher(connection, self.recorder, options.settings.summaries)
        if options.rebuilds:
            self.publisher.clear_instances()
        self.throttled_log = ThrottledLog(options.project.catalog, self.recorder.counts["failures"])
        self.resubmitted: int = connection.scalar(select(func.count(FAILURES.c.resubmitted))) or 0
        self.advance_to_wall_clock()
        if options.follows_wall and self.engine.now > datetime.now(UTC):
            clock = time_with_zone(self.engine.now, self.engine.project.model.zone)
            _log.warning("The stored clock is at %s, and stands still until then.", clock)
        self.commit()
        self.publish()

    def statistics(self) -> dict[str, Any]:
        """Return the clock and the counts that the service's status reports."""
        engine, counts = self.engine, self.recorder.counts
        return {
            "clock": engine.clock,
            "events": {fate.label: count for fate, count in engine.fates.items()},
            "active_instances": sum(len(context.by_key) for context in engine.population.contexts.values()),
            "waiting_events": len(self.recorder.waiting),
            "alerts": counts["alerts"],
            "failures": counts["failures"],
            "resubmitted": self.resubmitted,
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
        self.advance_to_wall_clock()
        rows: list[tuple[Any, ...]] = []
        self._feeder.run(self._new_events(batch, rows), is_at_clock=self.options.follows_wall)
        put_rows(self.connection, INPUTS, rows)
        if batch.delivery:
            self._count_delivery(batch.delivery, len(rows))
        return Receipt(len(rows), len(batch.events) - len(rows))

    def end(self, context_id: str, key: list[Any]) -> None:
        """End an instance by hand, store that as an input, and commit."""
        self.engine.end(context_id, key)
        number = self.recorder.counts["inputs"] = self.recorder.counts["inputs"] + 1
        row = (
            number,
            to_microseconds(self.engine.clock),
            self._wall_microseconds(),
            None,
            None,
            None,
            body_of_end(context_id, key),
        )
        put_rows(self.connection, INPUTS, [row])
        self.commit()

    def advance_to_wall_clock(self) -> bool:
        """Advance the clock to now if it follows the wall clock, and return whether anything fell due on the way."""
        if not self.options.follows_wall:
            return False
        now, due = datetime.now(UTC), self.engine.next_due
        self._feeder.advance(now)
        return due is not None and due <= now

    def commit(self) -> None:
        self.recorder.save()
        self.connection.commit()

    def publish(self) -> None:
        """Bring the reporting tables and the summaries up to date, and commit."""
        self.publisher.publish()
        self.connection.commit()

    def purge(self, what: Purge) -> dict[str, Any]:
        """Delete or archive the raw events that `what` selects, and commit."""
        folder = self.options.project.model.path.resolve().with_name("archive")
        self.publish()
        result = purge(self.connection, self.publisher, what, self.engine.now, folder)
        self.connection.commit()
        return result

    def _wall_microseconds(self) -> int | None:
        return to_microseconds(self.engine.clock) if self.options.follows_wall else None

    def _new_events(self, batch: Batch, rows: list[tuple[Any, ...]]) -> Iterator[Event]:
        """Yield the batch's events that are not duplicates. Number each one, and append its row to `rows`."""
        unseen = claim(self.connection, batch.identities)
        counts, wall, find = self.recorder.counts, self._wall_microseconds(), self.engine.project.catalog.find
        for event, body, identity in zip(self.engine.timed(batch.events), batch.bodies, batch.identities, strict=True):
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
            rows.append((number, to_microseconds(event.time or self.engine.clock), wall, None, type_name, origin, body))
            event.file, event.line = INPUT, number
            yield event

    def _count_delivery(self, delivery: Delivery, accepted: int) -> None:
        """Add a delivery to its binding's counts. A discarded message that is delivered again counts once."""
        new = claim(self.connection, delivery.discarded)
        self.inbound.count(delivery.binding, accepted=accepted, discarded=len(new) + delivery.discarded.count(None))
