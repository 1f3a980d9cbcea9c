"""This module works out which elements of a model cause which others to run."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter

from bamstudio.analysis.agents import events_emitted_by, metrics_set_by
from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.reads import inbound_events_read, values_read
from bamstudio.analysis.rules import watched_values
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element

CONTROLS = (kinds.SET_TO_ZERO, kinds.INCREMENT, kinds.DECREMENT, kinds.STOP, kinds.RESET, kinds.START)
"""These are the controls of counters and stopwatches, in the order in which they run."""
_LINKS = (kinds.TRIGGER, *kinds.AGENTS)


class Causes:
    """This class maps each effect in a model to its causes, and each cause to its effects.

    An *effect* is a map, a control of a counter or stopwatch, a source of a trigger or an agent, or a role of a rule.
    Its *causes* are inbound events, triggers, rules, and values other than stopwatches.
    """

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self.causes: dict[Element, list[Element]] = {}
        self._effects: dict[Element, list[Element]] = defaultdict(list)
        for effect in analysis.model.of_kind(kinds.MAP, kinds.EMISSION, *CONTROLS, *kinds.SOURCES, *rule_kinds.ROLES):
            self.causes[effect] = self._causes_of(effect)
            for cause in self.causes[effect]:
                self._effects[cause].append(effect)
        self.agents_of: dict[Element, list[Element]] = {}
        """This maps a metric or an outbound event to the agents that may set or emit it."""
        for agent in analysis.model.of_kind(*kinds.AGENTS):
            for element in (*metrics_set_by(agent), *events_emitted_by(agent)):
                self.agents_of.setdefault(element, []).append(agent)

    def effects(self, cause: Element) -> list[Element]:
        """Return the effects of a cause, in document order."""
        return self._effects.get(cause, [])

    def _causes_of(self, effect: Element) -> list[Element]:
        if effect.kind is not kinds.MAP or effect.get(fields.MAP_TRIGGER):
            target = self.analysis.target(effect)
            return [target] if target else []
        term = self.analysis.term(effect, fields.MAP_VALUE)
        return inbound_events_read(term)[:1] or [
            value
            for value in values_read(term)
            if value.kind not in kinds.RUNNING_VALUES and value is not effect.owner and value.is_within(effect.context)
        ]

    def driven_by(self) -> dict[Element, dict[Element, None]]:
        """Return, for each element that something else sets off or updates, those others."""
        driven_by: dict[Element, dict[Element, None]] = defaultdict(dict)
        for effect, causes in self.causes.items():
            driven_by[effect.owner].update(dict.fromkeys(causes))
        for element, agents in self.agents_of.items():
            driven_by[element].update(dict.fromkeys(agents))
        for rule in self.analysis.model.of_kind(*rule_kinds.RULES):
            for value in rule.by_id.values():
                driven_by[value][rule] = None
            if due := rule.by_id.get("due"):
                driven_by[due].update(dict.fromkeys(watched_values(rule, self.analysis)))
        return driven_by

    def depths(self) -> dict[Element, int]:
        """Return the length of the longest chain of triggers and agents that ends at each. A loop gives none."""
        driven_by, depths = self.driven_by(), dict[Element, int]()
        with suppress(CycleError):
            for element in TopologicalSorter(driven_by).static_order():
                before = max((depths[cause] for cause in driven_by.get(element, ())), default=0)
                depths[element] = before + (element.kind in _LINKS)
        return {element: depth for element, depth in depths.items() if element.kind in _LINKS}

    def loops(self) -> Iterator[list[Element]]:
        """Yield each loop as a list in which every element drives the next, and the last drives the first."""
        driven_by = self.driven_by()
        # An element that has no cause, or that causes nothing, cannot be in a loop.
        driving = {cause for causes in driven_by.values() for cause in causes}
        driven_by = {
            driven: {cause: None for cause in causes if cause in driven_by}
            for driven, causes in driven_by.items()
            if driven in driving
        }
        while True:
            try:
                TopologicalSorter(driven_by).prepare()
            except CycleError as error:
                loop = error.args[1][:-1]
                yield loop
                for member in loop:
                    del driven_by[member]
            else:
                return
