"""This module makes the tables of instances that gadgets show, whether the instances are in memory or evicted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from bamstudio.dashboard.evicted import Evicted
from bamstudio.dashboard.figures import MOST_ROWS, Figure, Grid
from bamstudio.errors import counted
from bamstudio.runtime.aggregation.aggregates import Aggregate
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.instances import Context, Instance


@dataclass(frozen=True)
class Coverage:
    """A coverage says which instances the figures are about: those created after a time, and any evicted ones."""

    engine: Engine
    since: datetime
    evicted: Evicted | None

    def count(self, context: Context) -> int:
        """Return the number of all instances of a context, whenever they were created."""
        return len(context.instances) + (self.evicted.source.count(context) if self.evicted else 0)

    def numbered(self, numbers: Sequence[int]) -> list[Instance]:
        """Return those of the instances with these numbers that exist, in the same order."""
        found = {number: instance for number in numbers if (instance := self.engine.population.numbered(number))}
        if self.evicted:
            found |= self.evicted.source.numbered([number for number in numbers if number not in found])
        return [found[number] for number in numbers if number in found]

    def newest(
        self, newest_first: Iterator[Instance], evicted: Sequence[int], count: int = MOST_ROWS
    ) -> list[Instance]:
        """Return the newest among some instances in memory and the evicted ones with the given numbers."""
        instances = list(islice(newest_first, count))
        return self.evicted.among(instances, evicted, count) if self.evicted else instances

    def newest_in(self, aggregate: Aggregate, count: int = MOST_ROWS) -> list[Instance]:
        """Return the newest of the instances that counted in an aggregate at its last reading."""
        return self.newest(aggregate.instances(), aggregate.evicted.newest() if aggregate.evicted else [], count)

    def table(self, context: Context, instances: Sequence[Instance], count: int | None) -> Figure:
        """Return a table of the newest of `count` instances."""
        rows = [instance.shown_row(self.engine.now) for instance in instances]
        title, grid = f"{context.element.name} instances", Grid(context.shown_header(), rows)
        return Figure(title, grid, newest_note(len(rows), count, "instance")) if rows else none_figure(title)


def none_figure(title: str) -> Figure:
    return Figure(title, None, "There are none.")


def newest_note(shown: int, count: int | None, noun: str) -> str:
    if shown < MOST_ROWS or shown == count:
        return counted(shown, noun)
    return f"The newest {shown} of {counted(count, noun)}" if count else f"The newest {counted(shown, noun)}"
