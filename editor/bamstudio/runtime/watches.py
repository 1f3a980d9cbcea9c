"""This module works out conditions and limits anew at the end of each transaction that updates what they read."""

from collections.abc import Callable
from datetime import datetime

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.rules import watched_values, watching_elements
from bamstudio.model.elements import Element
from bamstudio.runtime.instances import Instance, active_within
from bamstudio.runtime.population import Population
from bamstudio.runtime.rules.timed_rules import Heartbeat, Promise


class Watch:
    """A watch keeps a timed rule, or a stopwatch that runs while a condition is true, in step with what it reads."""

    def __init__(self, element: Element, analysis: Analysis, population: Population) -> None:
        self.element, self.context = element, population.context_of(element)
        self.inputs = set(watched_values(element, analysis))
        rule = self.context.rules.get(element)
        self.needed_slot = rule.stage if isinstance(rule, Promise | Heartbeat) else None
        """While this slot is empty, no round is open, and the watch has nothing to do."""
        self.follow: Callable[[Instance, datetime, datetime], None]


class Watches:
    """This class holds the watches of a model, and those that the present transaction has made stale."""

    def __init__(self, analysis: Analysis, population: Population) -> None:
        self._population = population
        self.by_element = {element: Watch(element, analysis, population) for element in watching_elements(analysis)}
        self.stale: list[tuple[Watch, Instance]] = []
        """The instance may be an ancestor of those that the watch is about."""

    def of(self, context: Element) -> list[Watch]:
        return [watch for element, watch in self.by_element.items() if element.context is context]

    def update_stale(self, at: datetime, now: datetime) -> None:
        """Run the stale watches in document order. A promise's new due time is an update, and can make others stale."""
        while stale := self.stale:
            batch = sorted(dict.fromkeys(stale), key=_document_order) if len(stale) > 1 else stale[:]
            stale.clear()
            for watch, touched in batch:
                if touched.context is not watch.context:
                    for instance in active_within(touched, watch.element):
                        self._population.remember(instance)
                        watch.follow(instance, at, now)
                elif touched.is_active:
                    watch.follow(touched, at, now)


def _document_order(stale: tuple[Watch, Instance]) -> int:
    return stale[0].element.node.start
