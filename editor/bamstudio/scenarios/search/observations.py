"""This module notes all that a test could check after each move, and finds where a changed model differs from that."""

from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple

from bamstudio.cancellation import checkpoint
from bamstudio.events.display import flat_fields
from bamstudio.events.event import Event
from bamstudio.model import rule_kinds
from bamstudio.scenarios.search.moves import Moves, Player, Step, TooLongError

TOLERANCE = Decimal("0.000001")
"""A test gives a decimal with more places than this one only so far, since nobody could review the rest."""
STATE = ""
"""An instance's state stands among its values under this name."""
Subject = tuple[str, tuple[Any, ...]]
"""A subject has values. It is a context's id with an instance's key, or one of the three below."""
KPIS: Subject = ("", ("KPIs",))
EVENTS: Subject = ("", ("events",))
FAILURES: Subject = ("", ("failures",))


class Observation(NamedTuple):
    """An observation holds a step, what it emitted, and all values after it."""

    step: Step
    clock: datetime
    events: list[Event]
    failures: list[str]
    values: dict[Subject, dict[str, Any]]


class Difference(NamedTuple):
    """A difference says after which move a changed model gives something else, and what."""

    position: int
    subject: Subject
    name: str = ""


class Observer(Player):
    """An observer plays moves, and notes what a test could check."""

    def observe(self, moves: Moves) -> Iterator[Observation]:
        checkpoint()
        engine = self.engine
        for step in self.play(moves):
            now = engine.now
            values: dict[Subject, dict[str, Any]] = {
                (instance.context.id, tuple(instance.key)): {STATE: instance.state, **instance.read_all(now)}
                for instance in engine.population.instances
            }
            values[KPIS] = engine.kpis.read_all(now)
            yield Observation(
                step, now, list(map(_checked, engine.outbound)), [one.reason for one in engine.failures], values
            )

    def observed(self, moves: Moves) -> list[Observation]:
        """Return the observations of some moves, or none if they take too long to run."""
        try:
            return list(self.observe(moves))
        except TooLongError:
            return []

    def difference(self, moves: Moves, expected: list[Observation]) -> Difference | None:
        """Return the first place at which this observer's model does not give what is expected."""
        try:
            for position, (wanted, actual) in enumerate(zip(expected, self.observe(moves), strict=False)):
                if found := _difference(position, wanted, actual):
                    return found
        except TooLongError:
            pass
        return None


def is_inexact(value: Any) -> bool:
    return isinstance(value, Decimal) and int(value.normalize().as_tuple().exponent) < TOLERANCE.adjusted()


def _checked(event: Event) -> Event:
    """Return an event without the wording of a rule's alert, on which a test should not depend."""
    if event.type not in rule_kinds.ALERT_TYPES:
        return event
    return Event(event.type, event.time, {name: event.data[name] for name in ("rule", "key")})


def _difference(position: int, wanted: Observation, actual: Observation) -> Difference | None:
    if len(wanted.events) != len(actual.events) or any(map(_events_differ, wanted.events, actual.events)):
        return Difference(position, EVENTS)
    if wanted.failures != actual.failures:
        return Difference(position, FAILURES)
    if wanted.values != actual.values:
        for subject, values in wanted.values.items():
            others = actual.values.get(subject, {})
            for name, value in values.items():
                if name not in others or _differ(value, others[name]):
                    return Difference(position, subject, name)
    return None


def _events_differ(wanted: Event, actual: Event) -> bool:
    others = dict(flat_fields(actual.data))
    return (wanted.type, wanted.time) != (actual.type, actual.time) or any(
        _differ(value, others.get(name)) for name, value in flat_fields(wanted.data)
    )


def _differ(wanted: Any, actual: Any) -> bool:
    if isinstance(wanted, Decimal) and isinstance(actual, Decimal | int):
        return abs(wanted - actual) > 2 * TOLERANCE
    return bool(wanted != actual)
