"""This module measures conditions that last, such as a sustained rule's, which show their result only with time."""

from datetime import datetime, timedelta
from typing import Any, NamedTuple

from bamstudio.analysis.reads import ValueRead
from bamstudio.expressions.temporal import ZERO
from bamstudio.model import kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.instances import Instance
from bamstudio.scenarios.search.facts import Trial
from bamstudio.scenarios.search.limits import Gauge, gauges_of


class _Condition(NamedTuple):
    """A condition must stand for longer than `delay` to show."""

    element: Element
    field: Field
    reads: tuple[ValueRead, ...]
    gauges: tuple[Gauge, ...]
    delay: timedelta


class LastingConditions:
    """This class reads the operands of lasting conditions between transactions, as the trace does not have them."""

    def __init__(self, engine: Engine, fixed_lengths: dict[Element, list[timedelta]]) -> None:
        self._engine = engine
        self._conditions: list[_Condition] = []
        self._standing: dict[tuple[Instance, int], tuple[tuple[Any, ...], datetime | None]] = {}
        """This has the operands of each condition, and since when they stand, until they have been measured."""
        for (element, field), term in engine.project.analysis.terms.items():
            if field in kinds.STEADY_CONDITIONS:
                reads = tuple(dict.fromkeys(part for part in term.walk() if isinstance(part, ValueRead)))
                lengths = fixed_lengths.get(element, []) if field is rule_kinds.CONDITION else []
                gauges = tuple(gauges_of(element, field, term, reads))
                self._conditions.append(_Condition(element, field, reads, gauges, max(lengths, default=ZERO)))

    def clear(self) -> None:
        self._standing.clear()

    def note(self, now: datetime, trial: Trial) -> None:
        for number, (element, field, reads, gauges, delay) in enumerate(self._conditions):
            for instance in self._engine.population.context_of(element).by_key.values():
                holders = (instance.holder_of(read.element) for read in reads)
                operands = tuple(one and one.read(read.element, now) for one, read in zip(holders, reads, strict=True))
                earlier, since = self._standing.get((instance, number), (None, None))
                if operands != earlier:
                    self._standing[instance, number] = operands, now
                    if field is rule_kinds.CLEARS_WHEN and _is_in_force(element, instance, now):
                        trial.read(element, gauges, operands, now)
                elif since and now - since > delay and field is not rule_kinds.CLEARS_WHEN:
                    self._standing[instance, number] = operands, None
                    if field is not rule_kinds.PAUSED_WHILE or _is_in_force(element, instance, now):
                        trial.read(element, gauges, operands, now)


def _is_in_force(rule: Element, instance: Instance, now: datetime) -> bool:
    """Tell whether a promise has a round to pause, or a sustained rule has had a violation to clear."""
    wanted = "pending" if rule.kind is rule_kinds.PROMISE else rule_kinds.VIOLATED
    return bool(instance.read(rule.by_id["verdict"], now) == wanted)
