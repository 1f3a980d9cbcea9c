"""This module works out the values of new metrics for instances that already exist, as far as their state tells."""

from collections.abc import Callable, Collection
from contextlib import suppress
from graphlib import TopologicalSorter
from typing import Any

from bamstudio.analysis.causes import Causes
from bamstudio.analysis.plans import plan_for
from bamstudio.analysis.reads import PythonCall, TableLookup, ValueRead
from bamstudio.analysis.rules import watched_values
from bamstudio.expressions.errors import EVALUATION_ERRORS
from bamstudio.expressions.terms import Clock, Read, Term
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.runtime.compiler.frames import compiled
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.instances import Context, Instance


def is_derived(member: Element, causes: Causes) -> bool:
    """Return whether this is a metric whose one map computes it from other stored values, whenever they change."""
    maps = member.of_kind(kinds.MAP) if member.kind is kinds.METRIC and member.choice(fields.KEEP) == "latest" else []
    if len(maps) != 1 or maps[0].get(fields.MAP_TRIGGER) or member in causes.agents_of or not causes.causes[maps[0]]:
        return False
    return all(_is_known_later(term, member) for term in causes.analysis.terms[maps[0], fields.MAP_VALUE].walk())


def runs_on_a_timer(member: Element, causes: Causes) -> bool:
    """Return whether the passing of time alone can lead to an update of the member."""
    seen, pending, driven_by = {member}, [member], causes.driven_by()
    while pending:
        element = pending.pop()
        if element.of_kind(*kinds.TIMERS) or (element.kind in rule_kinds.TIMED_RULES and element is not member):
            return True
        fresh = {*driven_by.get(element, ()), *watched_values(element, causes.analysis)} - seen
        seen |= fresh
        pending += fresh
    return False


def _is_known_later(term: Term, metric: Element) -> bool:
    if isinstance(term, ValueRead):
        is_stored = term.element.kind in (kinds.METRIC, kinds.COUNTER) and term.element is not metric
        return is_stored and metric.is_within(term.element.context)
    return isinstance(term, TableLookup | PythonCall) or not isinstance(term, Read | Clock)


class WorkableValues:
    """This class computes the defaults of one context, and the derived metrics that it is given."""

    def __init__(self, engine: Engine, context: Context, derived: Collection[Element]) -> None:
        causes, analysis = engine.project.causes, engine.project.analysis

        def function(term: Term) -> Callable[..., Any]:
            return compiled(term, engine.population, context.element, engine.kpis.read, as_stored=True)

        self._slots = context.slots
        defaults = ((metric, analysis.term(metric, fields.DEFAULT)) for metric in context.element.of_kind(kinds.METRIC))
        self._defaults = [(context.slots[metric], function(term)) for metric, term in defaults if term]
        maps = {metric: metric.of_kind(kinds.MAP)[0] for metric in derived}
        self._inputs = {metric: causes.causes[its_map] for metric, its_map in maps.items()}
        self._functions = {metric: function(analysis.terms[maps[metric], fields.MAP_VALUE]) for metric in maps}
        self.derived = [metric for metric in TopologicalSorter(self._inputs).static_order() if metric in maps]
        """These are the derived metrics, each after those that it reads."""
        plans = [set(plan_for(event, causes).written) for event in context.element.creating_events]
        self.written_at_creation = set.intersection(*plans) if plans else set()

    def initial_values(self, instance: Instance) -> list[Any]:
        """Return the values that this model would have given the instance before its first event."""
        new = Instance(instance.context, instance.parent, instance.created)
        for slot, default in self._defaults:
            with suppress(*EVALUATION_ERRORS):
                new.values[slot] = default(new, new.values, new.created, new.created)
        return new.values

    def work_out(self, metric: Element, instance: Instance, was_updated: Callable[[Element], bool]) -> bool:
        """Run the metric's map if any of its inputs was ever updated, as a replay would have, and tell if it ran."""
        if not any(value in self.written_at_creation or was_updated(value) for value in self._inputs[metric]):
            return False
        time = instance.ended or instance.created
        instance.values[self._slots[metric]] = self._functions[metric](instance, instance.values, time, time)
        return True
