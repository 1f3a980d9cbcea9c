"""Runs inputs through the engine and into the store, in one transaction of the database."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, func, select

from bamstudio.connectivity.bindings import inbound_bindings
from bamstudio.events.event import Event
from bamstudio.expressions.display import readable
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
from bamstudio.service.store.schema import FAILURES, INPUTS, read_note, stamp, storable, write_note
from bamstudio.service.store.stored_events import INPUT, body_of_end
from bamstudio.service.throttled_log import ThrottledLog

_log = logging.getLogger(__package__)


@dataclass(frozen=True)
class ServiceOptions:
    project: Project
    settings: ServiceSettings
    gadgets: Sequence[Gadget] = ()
    follows_wall: bool = True
    rebuilds: bool = False
    accepts_loss: bool = False


class Processor:
    """After any error but `InputError` it must be dropped, since its engine may be ahead of the store."""

    def __init__(self, connection: Connection, setup: ServiceOptions) -> None:
        self.connection, self.setup = connection, setup
        self.engine = Engine(setup.project, EngineOptions(setup.settings.reorder_delay))
        self.recorder = Recorder(self.engine, connection, setup.settings.ended_in_memory)
        self._feeder = Feeder(self.recorder, setup.settings.horizon)
        schema.migrate(connection)
        self.inbound = BindingRegistry(connection, "inbound", inbound_bindings(setup.project))
        self.outbox = Outbox(connection, setup.project)
        self.positions: dict[str, Any] = read_note(connection, "positions", {})
        if setup.rebuilds:
            if not setup.accepts_loss:
                require_all_inputs(connection)
            rebuild(connection, self.recorder, self._feeder, setup.follows_wall)
            self.recorder.on_alerts = self.outbox.put  # Not before, since the past has been sent already.
            replace_model(connection, setup.project, setup.follows_wall)
        else:
            is_same_model = take_over(connection, setup.project, setup.follows_wall)
            self.recorder.on_alerts = self.outbox.put
            self.recorder.resume(is_same_model=is_same_model)
        self.publisher = Publisher(connection, self.recorder, setup.settings.summaries)
        if setup.rebuilds:
            self.publisher.clear_instances()
        self.remarks = ThrottledLog(setup.project.catalog, self.recorder.counts["failures"])
        self.resubmitted: int = connection.scalar(select(func.count(FAILURES.c.resubmitted))) or 0
        self.follow_wall()
        if setup.follows_wall and self.engine.now > datetime.now(UTC):
            _log.warning("The stored clock is at %s, and stands still until then.", readable(self.engine.now))
        self.commit()
        self.publish()

    def figures(self) -> dict[str, Any]:
        engine, counts = self.engine, self.recorder.counts
        return {
            "clock": engine.clock,
            "events": {fate.label: count for fate, count in engine.fates.items()},
            "active_instances": sum(len(each.by_key) for each in engine.population.contexts.values()),
            "waiting_events": len(self.recorder.waiting),
            "alerts": counts["alerts"],
            "failures": counts["failures"],
            "resubmitted": self.resubmitted,
            "unpublished": self.publisher.backlog,
            "bindings": self.inbound.figures() | self.outbox.figures(),
        }

    def take(self, batch: Batch) -> Receipt:
        """Not durable before `commit`."""
        if batch.move:
            if self.positions.get(batch.move.source) != batch.move.old:
                return Receipt(0, 0)
            self.positions[batch.move.source] = batch.move.new
            write_note(self.connection, "positions", self.positions)
        self.follow_wall()
        rows: list[tuple[Any, ...]] = []
        self._feeder.run(self._new_events(batch, rows), is_at_clock=self.setup.follows_wall)
        put_rows(self.connection, INPUTS, rows)
        if batch.delivery:
            self._count_delivery(batch.delivery, len(rows))
        return Receipt(len(rows), len(batch.events) - len(rows))

    def end(self, context_id: str, key: list[Any]) -> None:
        self.engine.end(context_id, key)
        number = self.recorder.counts["inputs"] = self.recorder.counts["inputs"] + 1
        row = number, stamp(self.engine.clock), self._wall_stamp(), None, None, None, body_of_end(context_id, key)
        put_rows(self.connection, INPUTS, [row])
        self.commit()

    def follow_wall(self) -> bool:
        """Whether something fell due on the way."""
        if not self.setup.follows_wall:
            return False
        now, due = datetime.now(UTC), self.engine.next_due
        self._feeder.advance(now)
        return due is not None and due <= now

    def commit(self) -> None:
        self.recorder.save()
        self.connection.commit()

    def publish(self) -> None:
        self.publisher.publish()
        self.connection.commit()

    def purge(self, what: Purge) -> dict[str, Any]:
        folder = self.setup.project.model.path.resolve().with_name("archive")
        self.publish()
        outcome = purge(self.connection, self.publisher, what, self.engine.now, folder)
        self.connection.commit()
        return outcome

    def _wall_stamp(self) -> int | None:
        return stamp(self.engine.clock) if self.setup.follows_wall else None

    def _new_events(self, batch: Batch, rows: list[tuple[Any, ...]]) -> Iterator[Event]:
        """Each gets its number, and a row among `rows`."""
        unseen = claim(self.connection, batch.identities)
        counts, wall, find = self.recorder.counts, self._wall_stamp(), self.engine.project.catalog.find
        for event, body, identity in zip(self.engine.timed(batch.events), batch.bodies, batch.identities, strict=True):
            if identity in unseen:
                unseen.remove(identity)
            elif identity and not batch.is_correction:
                continue
            number = counts["inputs"] = counts["inputs"] + 1
            origin = storable(event.source) if batch.move or batch.delivery else None
            definition = find(event.type)
            type_name = "" if event.problem else definition.name if definition else storable(event.type or "")
            if type_name and not definition:
                self.remarks.note_undefined_type(type_name)
            rows.append((number, stamp(event.time or self.engine.clock), wall, None, type_name, origin, body))
            event.file, event.line = INPUT, number
            yield event

    def _count_delivery(self, delivery: Delivery, accepted: int) -> None:
        """A discarded message that is delivered again counts once."""
        new = claim(self.connection, delivery.discarded)
        self.inbound.count(delivery.binding, accepted=accepted, discarded=len(new) + delivery.discarded.count(None))
