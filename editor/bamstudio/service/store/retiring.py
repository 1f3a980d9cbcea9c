"""Takes ended instances out of memory, without changing any KPI."""

from bamstudio.expressions.numeric import exact_arithmetic
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.instances import Instance

_LEAST_GROWTH = 10
_GROWTH = 8


class Retirer:
    def __init__(self, engine: Engine, kept: int) -> None:
        self._engine = engine
        self._kept = kept
        self._left = kept

    def retire(self) -> set[Instance]:
        """A round looks at every instance, so there is one only after their number has grown by a part."""
        engine, population = self._engine, self._engine.population
        ended = len(population.instances) - sum(len(each.by_key) for each in population.contexts.values())
        if ended < self._left + max(_LEAST_GROWTH, len(population.instances) // _GROWTH):
            return set()
        aggregates = engine.kpis.aggregates(engine.now).values()
        oldest = sorted(
            (each for each in population.instances if each.ended), key=lambda each: each.ended or engine.now
        )
        leaving = {
            instance
            for instance in oldest[: ended - self._kept]
            if not any(each.needs(instance) for each in aggregates if each.context is instance.context)
        }
        for instance in reversed(population.instances):
            if instance not in leaving and instance.parent:
                leaving.discard(instance.parent)
        with exact_arithmetic():
            for aggregate in aggregates:
                aggregate.keep_share_of(leaving)
        population.evict(leaving)
        engine.kpis.read_all(engine.now)  # Only a refresh makes them let go.
        engine.agenda.drop_timers_of(leaving)
        self._left = ended - len(leaving)
        return leaving
