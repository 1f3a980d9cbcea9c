"""This module records what happened to each instance, as one step for each transaction."""

from collections.abc import Iterator
from datetime import datetime
from itertools import compress, count
from operator import is_not
from typing import Any

from bamstudio.events.event import Event
from bamstudio.expressions.lexical import to_output
from bamstudio.expressions.temporal import MICROSECOND
from bamstudio.model import rule_kinds
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.population import Journal, Milestone
from bamstudio.runtime.steps import steps_of
from bamstudio.service.api import ENDED_BY_HAND
from bamstudio.service.store.schema import storable, to_microseconds
from bamstudio.service.store.stored_events import INPUT
from bamstudio.service.store.value_json import encode


class Histories:
    """This class turns the journal of each engine transaction into rows of the history table."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.outside_cause = ENDED_BY_HAND
        """This is the cause of a transaction that neither an event nor a timer began."""
        self._rules = {rule.path for rule in engine.project.model.of_kind(*rule_kinds.RULES)}
        self._names = {
            context: {
                context.slots[member]: member.id for member in context.members if member not in context.stopwatches
            }
            for context in engine.population.contexts.values()
        }

    def steps(self, journal: Journal, step: int) -> Iterator[tuple[Any, ...]]:
        """Yield the history rows for the transaction that is being committed."""
        engine = self._engine
        befores: dict[Instance, list[Any] | Milestone] = {}
        for instance, before in journal:
            befores.setdefault(instance, before)
        event, time = engine.cause, to_microseconds(engine.agenda.clock)
        number = event.line if event and event.file == INPUT else None
        cause = storable(event.type or "XML event") if event else self._timer()
        outbound: list[str | None] = []
        alerts: dict[tuple[str, str], list[Event]] = {}
        for emitted in engine.emitting:
            if emitted.file in self._rules:
                alerts.setdefault((emitted.data["context"], emitted.data["key"]), []).append(emitted)
            else:
                outbound.append(emitted.type)
        for instance, before in befores.items():
            if instance.context not in self._names:
                continue
            is_new = not isinstance(before, list)
            changes: dict[str, Any] = {"values": self._changes(instance, before)}
            if (steps := _taken_steps(instance, engine.agenda.clock)) or is_new:
                changes["steps"] = steps
            if is_new:
                changes["created"] = True
            if not instance.is_active:
                changes["ended"] = True
            own = alerts.get((instance.context.id, ", ".join(map(to_output, instance.key))), []) if alerts else []
            if outbound or own:
                changes["emitted"] = [*outbound, *(alert.type for alert in own)]
            if own:
                changes["messages"] = [storable(alert.data["message"]) for alert in own]
            if event or changes != {"values": {}}:
                yield instance.number, step, time, number, cause, encode(changes).decode()

    def _changes(self, instance: Instance, before: list[Any] | Milestone) -> dict[str, Any]:
        context, values = instance.context, instance.values
        old = before if isinstance(before, list) else context.initial
        names = self._names[context]
        written = compress(count(), map(is_not, values, old))
        changes = {names[slot]: values[slot] for slot in written if slot in names and values[slot] != old[slot]}
        for member, stopwatch in context.stopwatches.items():
            if values[stopwatch.open] != old[stopwatch.open] or values[stopwatch.total] != old[stopwatch.total]:
                changes[member.id] = stopwatch.read(values, self._engine.agenda.clock)
        return changes

    def _timer(self) -> str:
        trigger = self._engine.timers.running_trigger()
        return f"timer {trigger.id}" if trigger else self.outside_cause


def _taken_steps(instance: Instance, clock: datetime) -> list[tuple[str | None, str | None, int]]:
    """Take the new steps out of an instance, since only the store keeps them. Their times count from the clock."""
    if (slot := instance.context.step_slot) is None or instance.values[slot] is None:
        return []
    steps, instance.values[slot] = steps_of(instance), None
    return [(_text(step.activity), _text(step.transition), (step.time - clock) // MICROSECOND) for step in steps]


def _text(value: Any) -> str | None:
    return (value if value is None or type(value) is str else to_output(value)) or None
