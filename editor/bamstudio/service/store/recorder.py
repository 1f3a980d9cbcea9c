"""This module writes what an engine has changed since the last commit, and loads stored state into a new engine."""

from collections import deque
from collections.abc import Callable
from typing import Any

from sqlalchemy import Connection, select

from bamstudio.dashboard.figure_builder import FigureBuilder
from bamstudio.dashboard.figures import MOST_ROWS
from bamstudio.events.event import Event
from bamstudio.expressions.numeric import exact_arithmetic
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.population import Journal
from bamstudio.service.alerts.entries import Entry, newest_alerts
from bamstudio.service.alerts.inbox import Inbox
from bamstudio.service.api import ENDED_BY_HAND, MODEL_CHANGED
from bamstudio.service.store.alert_keys import AlertKeys
from bamstudio.service.store.histories import Histories
from bamstudio.service.store.recent import RecentEvents
from bamstudio.service.store.retiring import Retirer
from bamstudio.service.store.rows import put_rows
from bamstudio.service.store.schema import (
    ALERTS,
    FAILURES,
    HISTORY,
    INSTANCES,
    read_note,
    storable,
    to_microseconds,
    write_note,
)
from bamstudio.service.store.stored_events import INPUT, body_of
from bamstudio.service.store.stored_instances import Layouts
from bamstudio.service.store.value_json import decode, encode
from bamstudio.service.store.waiting import Waiting

_MAX_UNWRITTEN = 20_000


class Recorder:
    """A recorder watches an engine and saves its instances, history, alerts and failures to the store."""

    def __init__(self, engine: Engine, connection: Connection, ended_in_memory: int) -> None:
        self.engine = engine
        self.figure_builder = FigureBuilder(engine)
        self.layouts = Layouts(engine.population)
        self.waiting = Waiting(engine)
        self.inbox = Inbox(engine, connection)
        self.counts = dict.fromkeys(("inputs", "commits", "steps", "alerts", "failures"), 0)
        self.latest_alerts: deque[Event] = deque(maxlen=MOST_ROWS)
        """These are the latest outbound events, newest first."""
        self.on_alerts: Callable[[list[tuple[Entry, str, str]]], None] | None = None
        """This callback gets the entry, the body and the key of each new alert that is not muted, as it is stored."""
        self._connection = connection
        self._histories = Histories(engine)
        self._alert_keys = AlertKeys(engine, connection)
        self._recent = RecentEvents(engine.population)
        self.retirer = Retirer(engine, ended_in_memory)
        self._steps: list[tuple[Any, ...]] = []
        self._changed: set[Instance] = set()
        self._watchers = {context: context.watch() for context in engine.population.contexts.values()}
        self._last_sample: object = None
        self._is_sealed = True
        engine.on_commit = self._note

    def save(self) -> None:
        """Write all changes since the last save. The caller commits."""
        engine, connection, now = self.engine, self._connection, self.engine.now
        if self._is_sealed:
            self.counts["commits"] += 1
            self._is_sealed = False
        self._write_output()
        changed = self._take_changed()
        rows = [self.layouts.row(instance, now, self.counts["commits"]) for instance in changed if instance.exists]
        put_rows(connection, INSTANCES, rows, replacing=True, only=("ended", "changed", "state"))
        self.retirer.save(connection)
        self.waiting.save(connection)
        implicit = {
            instance.context.id: self.layouts.of[instance.context].state(instance, now) for instance in self._implicit
        }
        progress = {"clock": engine.clock, "started": engine.started, "admitted": engine.population.admitted}
        write_note(connection, "engine", progress | {"tally": engine.tally, "kpi_contexts": encode(implicit).decode()})
        write_note(connection, "counts", self.counts)
        if (samples := self.figure_builder.history.samples) and samples[-1] is not self._last_sample:
            write_note(connection, "kpi_history", samples)
            self._last_sample = samples[-1]

    def seal(self) -> int:
        """Return the mark of the instances saved so far. Those saved from now on get a higher one.

        Commits share a mark until then, because changing an indexed column doubles PostgreSQL's work for a row.
        """
        self._is_sealed = True
        return self.counts["commits"]

    def resume(self, is_same_model: bool) -> None:
        """Load the stored state into the engine. If the model has changed, compute its KPIs and deadlines again."""
        engine, connection = self.engine, self._connection
        self.counts |= read_note(connection, "counts", {})
        self.load_latest_alerts()
        stored = read_note(connection, "engine")
        if stored is not None:
            engine.tally[:] = stored["tally"]
        if stored is None or stored["clock"] is None:
            self.inbox.resume()
            return
        engine.started = stored["started"]
        self.waiting.resume(connection, stored["clock"])
        self.figure_builder.history.samples += map(tuple, read_note(connection, "kpi_history", []))
        is_evicted = INSTANCES.c.is_loaded == 0
        if not is_same_model and connection.scalar(select(INSTANCES.c.number).where(is_evicted).limit(1)):
            self.retirer.recount(connection)  # Stored values can have moved even if the model's text is the same.
        self.retirer.resume(connection)
        self._load_instances(stored)
        self.inbox.resume()
        active = [*(instance for instance in engine.population.instances if instance.is_active), *self._implicit]
        self._recent.resume(connection, {instance.number: instance for instance in active}, engine.now)
        for instance in active:
            engine.timers.resume(instance)
            engine.deadlines.resume(instance)
        self._take_changed()
        if not is_same_model:
            self._histories.outside_cause = MODEL_CHANGED
            with exact_arithmetic():
                for instance in active:
                    engine.work_out_deadlines(instance)
            self._histories.outside_cause = ENDED_BY_HAND
            self._changed.update(active)
            engine.advance(engine.now)

    def load_latest_alerts(self) -> None:
        self.latest_alerts.clear()
        self.latest_alerts += newest_alerts(self._connection, self.engine.population, limit=MOST_ROWS)

    @property
    def _implicit(self) -> list[Instance]:
        return list(self.engine.population.implicit.values())

    def _load_instances(self, stored: dict[str, Any]) -> None:
        loaded: dict[int, Instance] = {}
        query = select(INSTANCES).where(INSTANCES.c.is_loaded == 1).order_by(INSTANCES.c.number)
        for row in self._connection.execute(query):
            loaded[row.number] = self.layouts.instance(row, loaded.get(row.parent))[0]
        self.engine.population.refill(list(loaded.values()), stored["admitted"])
        implicit = decode(stored["kpi_contexts"])
        for instance in self._implicit:
            instance.created = stored["started"]
            self.layouts.of[instance.context].fill(instance, implicit.get(instance.context.id, {}))

    def _note(self, journal: Journal) -> None:
        self._alert_keys.note(journal)
        self.inbox.note(journal, self.counts["alerts"] + len(self.engine.outbound) + 1)
        if journal:
            self.counts["steps"] += 1
            self._steps += self._histories.steps(journal, self.counts["steps"])
            if self._recent.is_used:
                self._recent.note(journal, self.counts["steps"])
            self._changed.update([instance for instance, _ in journal])
            if len(self._steps) + len(self.engine.outbound) > _MAX_UNWRITTEN:  # One move of the clock can do much.
                self._write_output()

    def _take_changed(self) -> set[Instance]:
        changed, self._changed = self._changed, set()
        for context, watcher in self._watchers.items():
            context.notify_watchers()
            changed |= watcher
            watcher.clear()
        return changed

    def _write_output(self) -> None:
        engine, counts = self.engine, self.counts
        alerts = [
            (number, to_microseconds(alert.time), alert.type, body_of(alert))
            for number, alert in enumerate(engine.outbound, counts["alerts"] + 1)
        ]
        failures = [
            (
                number,
                to_microseconds(failure.time),
                _input_named(failure.source),
                None,
                storable(failure.source),
                storable(failure.reason),
            )
            for number, failure in enumerate(engine.failures, counts["failures"] + 1)
        ]
        for table, rows in ((ALERTS, alerts), (FAILURES, failures), (HISTORY, self._steps)):
            put_rows(self._connection, table, rows)
        keys, entries = self._alert_keys.take(engine.outbound), self.inbox.write()
        if alerts and self.on_alerts:
            each = zip(alerts, keys, entries, strict=True)
            self.on_alerts([(entry, body, key) for (*_, body), key, entry in each if not entry.mute])
        self._recent.write(self._connection, engine.now)
        counts["alerts"] += len(alerts)
        counts["failures"] += len(failures)
        self.latest_alerts.extendleft(engine.outbound)
        for written in (engine.outbound, engine.failures, self._steps):
            written.clear()


def _input_named(source: str) -> int | None:
    file, _, number = source.partition(":")
    return int(number) if file == INPUT else None
