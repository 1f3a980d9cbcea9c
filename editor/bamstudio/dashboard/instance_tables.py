"""This module makes the tables of instances that gadgets show, whether the instances are in memory or evicted."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from bamstudio.dashboard.evicted import Evicted
from bamstudio.dashboard.figures import MOST_ROWS, Figure, Grid, case_name
from bamstudio.dashboard.selection import EVERYTHING, Selection
from bamstudio.errors import counted
from bamstudio.model.elements import Element
from bamstudio.runtime.aggregation.aggregates import Aggregate
from bamstudio.runtime.aggregation.kpis import Kpis
from bamstudio.runtime.aggregation.verdicts import Verdicts
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.instances import Context, Instance


@dataclass(frozen=True)
class Coverage:
    """A coverage says which instances the figures are about: the selected ones, and any evicted ones."""

    engine: Engine
    kpis: Kpis
    verdicts: Verdicts
    selection: Selection = EVERYTHING
    evicted: Evicted | None = None

    def count(self, context: Context) -> int:
        """Return the number of covered instances of a context."""
        if (selected := self.selection.of(context)) is not None:
            return len(selected)
        return len(context.instances) + (self.evicted.source.count(context) if self.evicted else 0)

    def in_words(self, element: Element) -> str:
        """Say how many instances of a context are covered, and whether the filter reaches them."""
        contexts, selection = self.engine.population.contexts, self.selection
        context, of_context = contexts[element], f" of {element.name}" * (len(contexts) > 1)
        if selection.of(context) is None:
            everything = f"{counted(self.count(context), 'case')}{of_context}"
            return everything if selection.reaches(context) else f"{everything}, which the filter does not reach"
        part = f"{self.count(context):,} of {counted(len(context.instances), 'case')}{of_context}"
        return part if selection.reaches(context) else f"{part}, which only the filter's dates reach"

    def starts(self, element: Element) -> tuple[datetime, ...]:
        """Return when the first and the last covered instance of a context were created, or nothing if there is none.

        Without a filter, the first is taken to be the start of the run.
        """
        context = self.engine.population.contexts[element]
        if not (newest := self.newest_of(context, 1)):
            return ()
        is_filtered = self.selection.of(context) is not None
        first = next(self.among(context, context.instances)).created if is_filtered else self.engine.started
        return first or newest[0].created, newest[0].created

    def among(self, context: Context, instances: Iterable[Instance]) -> Iterator[Instance]:
        """Yield those of a context's instances that are selected."""
        selected = self.selection.of(context)
        return iter(instances) if selected is None else filter(selected.__contains__, instances)

    def newest_of(self, context: Context, count: int = MOST_ROWS) -> list[Instance]:
        """Return the newest covered instances of a context."""
        evicted = self.evicted.source.newest(context) if self.evicted else []
        return self.newest(self.among(context, reversed(context.instances)), evicted, count)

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

    def table(self, context: Context, instances: Sequence[Instance], count: int) -> Figure:
        """Return a table of the newest of `count` instances."""
        rows = [instance.shown_row(self.engine.now) for instance in instances]
        title = f"{context.element.name} instances"
        grid = Grid(context.shown_header(), rows, cases=list(map(case_name, instances)))
        return Figure(title, grid, newest_note(len(rows), count, "instance")) if rows else none_figure(title)


def none_figure(title: str) -> Figure:
    return Figure(title, None, "There are none.")


def newest_note(shown: int, count: int, noun: str) -> str:
    if shown < MOST_ROWS or shown == count:
        return counted(shown, noun)
    return f"The newest {shown} of {counted(count, noun)}"
