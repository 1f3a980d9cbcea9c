"""This module evicts ended instances from memory, without changing any KPI."""

from sqlalchemy import Connection, bindparam, update

from bamstudio.expressions.numeric import exact_arithmetic
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.instances import Instance
from bamstudio.service.store.schema import INSTANCES, read_note, write_note

_MIN_GROWTH = 10
_GROWTH_DIVISOR = 8


class Retirer:
    """A retirer evicts the oldest ended instances once well over `kept` of them are in memory."""

    def __init__(self, engine: Engine, kept: int) -> None:
        self._engine = engine
        self._kept = kept
        self._left = kept

    def save(self, connection: Connection) -> int:
        """Evict instances if it is time to, store what they leave behind, and return how many they were."""
        if leaving := self._retire():
            unloading = update(INSTANCES).where(INSTANCES.c.number == bindparam("gone")).values(is_loaded=0)
            connection.execute(unloading, [{"gone": instance.number} for instance in leaving])
            aggregates = self._engine.kpis.aggregates(self._engine.now)
            write_note(connection, "kpi_digests", {name: aggregate.digest for name, aggregate in aggregates.items()})
        return len(leaving)

    def resume(self, connection: Connection) -> None:
        """Restore what evicted instances contribute to the figures, once the others are loaded."""
        if digests := read_note(connection, "kpi_digests"):
            with exact_arithmetic():
                for name, aggregate in self._engine.kpis.aggregates(self._engine.now).items():
                    aggregate.set_digest(digests[name])

    def recall(self, connection: Connection) -> None:
        """Mark all instances to be loaded again, and forget their contributions, as a new model or a rebuild needs."""
        connection.execute(update(INSTANCES).where(INSTANCES.c.is_loaded == 0).values(is_loaded=1))
        write_note(connection, "kpi_digests", {})

    def _retire(self) -> set[Instance]:
        """Evict the surplus ended instances that no KPI needs, and return them.

        A pass looks at every instance, so it runs only after the ended ones have grown by a fraction of the total.
        """
        engine, population = self._engine, self._engine.population
        ended = len(population.instances) - sum(len(context.by_key) for context in population.contexts.values())
        if ended < self._left + max(_MIN_GROWTH, len(population.instances) // _GROWTH_DIVISOR):
            return set()
        aggregates = engine.kpis.aggregates(engine.now).values()
        oldest = sorted(
            (instance for instance in population.instances if instance.ended),
            key=lambda instance: instance.ended or engine.now,
        )
        leaving = {
            instance
            for instance in oldest[: ended - self._kept]
            if not any(aggregate.needs(instance) for aggregate in aggregates if aggregate.context is instance.context)
        }
        for instance in reversed(population.instances):
            if instance not in leaving and instance.parent:
                leaving.discard(instance.parent)
        with exact_arithmetic():
            for aggregate in aggregates:
                aggregate.keep_share_of(leaving)
        population.evict(leaving)
        engine.kpis.read_all(engine.now)  # Aggregates drop evicted instances only when they are refreshed.
        engine.agenda.drop_timers_of(leaving)
        self._left = ended - len(leaving)
        return leaving
