"""This module evicts ended instances from memory, without changing any figure."""

from collections import defaultdict
from typing import Any

from sqlalchemy import Connection, delete, select, update

from bamstudio.dashboard.evicted import Evicted
from bamstudio.expressions.numeric import exact_arithmetic
from bamstudio.project.digest import digest_of
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.instances import Context, Instance
from bamstudio.service.store.evicted_instances import CHUNK, EVICTIONS, IS_LISTED, EvictedInstances
from bamstudio.service.store.evicted_shares import Share, State, share_of
from bamstudio.service.store.kpi_entries import KPI_ENTRIES
from bamstudio.service.store.rows import put_rows
from bamstudio.service.store.schema import INSTANCES, NOTES, internal_table, read_note, write_note
from bamstudio.service.typed_json import typed_text, typed_value

SHARES = internal_table("kpi_shares", "kpi", "kpi", "state")
"""This table holds the totals of the evicted instances for each of the model's aggregates, which `kpi` numbers."""
_NOTE = "evicted"
_VERSION_2_NOTE = "kpi_digests"
_MIN_GROWTH = 10
_GROWTH_DIVISOR = 8


class Retirer:
    """A retirer evicts the oldest ended instances once well over `kept` of them are in memory."""

    def __init__(self, engine: Engine, kept: int) -> None:
        self._engine = engine
        self._kept = kept
        self._left = kept
        self._model = digest_of(engine.project)
        self.evicted: Evicted | None = None
        """This lets a dashboard cover the evicted instances. It is None until there are any."""
        self._instances: EvictedInstances | None = None
        self._shares: list[Share] = []
        self._saved: dict[int, State] = {}

    def save(self, connection: Connection) -> None:
        """Evict instances if it is time to, and store what they leave behind."""
        with exact_arithmetic():
            self._retire(connection)
        self._save_shares(connection)
        if self.evicted:
            self.evicted.drop_idle()

    def resume(self, connection: Connection) -> None:
        """Restore what evicted instances contribute to the figures. Call this before the others are loaded."""
        if self._instances:
            return
        note = read_note(connection, _NOTE)
        if note and note["model"] == self._model:
            self._saved = {row.kpi: typed_value(row.state) for row in connection.execute(select(SHARES))}
            self._open(connection, note)
        elif note or read_note(connection, _VERSION_2_NOTE) is not None:
            self.recount(connection)

    def recount(self, connection: Connection) -> None:
        """Work out again what evicted instances contribute, as a changed model needs. Few are in memory at a time.

        Call this before the others are loaded, since it marks those to be loaded that the model cannot do without.
        """
        self._forget(connection)
        instances = self._open(connection, {})
        needed_parents: set[int] = set()
        with exact_arithmetic():
            for chunk in instances.unloaded():
                leaving, staying, needed = [], [], self._needed(chunk)
                for instance in chunk:
                    if instance.number not in needed_parents and instance not in needed:
                        leaving.append(instance)
                        continue
                    staying.append(instance)
                    if instance.parent:
                        needed_parents.add(instance.parent.number)
                _mark(connection, staying, is_loaded=1)
                self._take(connection, leaving)
        self._save_shares(connection)

    def recall(self, connection: Connection) -> None:
        """Mark all instances to be loaded again, and forget their contributions, as a rebuild needs."""
        connection.execute(update(INSTANCES).where(INSTANCES.c.is_loaded == 0).values(is_loaded=1))
        self._forget(connection)

    def count_again_at_next_start(self, connection: Connection) -> None:
        if note := read_note(connection, _NOTE):
            write_note(connection, _NOTE, note | {"model": None})

    def _forget(self, connection: Connection) -> None:
        for table in (EVICTIONS, KPI_ENTRIES, SHARES):
            connection.execute(delete(table))
        connection.execute(delete(NOTES).where(NOTES.c.name.in_((_NOTE, _VERSION_2_NOTE))))
        for share in self._shares:
            share.aggregate.evicted = None
        self.evicted, self._instances, self._shares, self._saved = None, None, [], {}

    def _open(self, connection: Connection, note: dict[str, Any]) -> EvictedInstances:
        """Give each aggregate the share of the evicted instances."""
        engine = self._engine
        aggregates = engine.kpis.aggregates(engine.now) | engine.verdicts.aggregates(engine.now)
        with exact_arithmetic():
            for number, name in enumerate(sorted(aggregates)):
                aggregates[name].evicted = share = share_of(
                    aggregates[name], number, self._saved.get(number, {}), connection
                )
                self._shares.append(share)
        self._instances = EvictedInstances(connection, engine.population, note)
        self.evicted = Evicted(self._instances)
        return self._instances

    def _save_shares(self, connection: Connection) -> None:
        states = enumerate(share.state() for share in self._shares)
        changed = {number: state for number, state in states if state != self._saved.get(number)}
        put_rows(connection, SHARES, [(number, typed_text(state)) for number, state in changed.items()], replacing=True)
        self._saved |= changed

    def _retire(self, connection: Connection) -> None:
        """Evict the surplus ended instances that no KPI needs.

        A pass looks at every instance, so it runs only after the ended ones have grown by a fraction of the total.
        """
        engine, population = self._engine, self._engine.population
        ended = len(population.instances) - sum(len(context.by_key) for context in population.contexts.values())
        if ended < self._left + max(_MIN_GROWTH, len(population.instances) // _GROWTH_DIVISOR):
            return
        if not self._instances:
            self._open(connection, {})
        oldest = sorted(
            (instance for instance in population.instances if instance.ended),
            key=lambda instance: instance.ended or engine.now,
        )
        leaving = set(surplus := oldest[: ended - self._kept]) - self._needed(surplus)
        for instance in reversed(population.instances):
            if instance not in leaving and instance.parent:
                leaving.discard(instance.parent)
        in_order = [instance for instance in population.instances if instance in leaving]
        _mark(connection, in_order, is_loaded=0)
        self._take(connection, in_order)
        population.evict(leaving)
        for share in self._shares:  # Aggregates let go of evicted instances only when they are refreshed.
            share.aggregate.refresh(engine.now)
        engine.agenda.drop_timers_of(leaving)
        self._left = ended - len(leaving)

    def _needed(self, ended: list[Instance]) -> set[Instance]:
        by_context, now = _by_context(ended), self._engine.now
        return {
            instance for share in self._shares for instance in share.needed(by_context[share.aggregate.context], now)
        }

    def _take(self, connection: Connection, leaving: list[Instance]) -> None:
        """Add instances to the list of the evicted ones, and to the shares of the KPIs."""
        assert self._instances
        assert self.evicted
        by_context = _by_context(leaving)
        for context, instances in by_context.items():
            self.evicted.take(context, instances)
            self._instances.add(context, [instance.number for instance in instances])
        for share in self._shares:
            share.take(by_context[share.aggregate.context], self._engine.now)
        write_note(connection, _NOTE, self._instances.state() | {"model": self._model})


def _by_context(instances: list[Instance]) -> dict[Context, list[Instance]]:
    grouped = defaultdict(list)
    for instance in instances:
        grouped[instance.context].append(instance)
    return grouped


def _mark(connection: Connection, instances: list[Instance], is_loaded: int) -> None:
    for first in range(0, len(instances), CHUNK):
        numbers = [instance.number for instance in instances[first : first + CHUNK]]
        connection.execute(update(INSTANCES).where(IS_LISTED).values(is_loaded=is_loaded), {"numbers": numbers})
