"""This module counts the verdicts of each rule."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from bamstudio.analysis.analysis import Analysis
from bamstudio.model import rule_kinds
from bamstudio.model.elements import Element
from bamstudio.runtime.aggregation.contributions import ContributionTracker, reading_of
from bamstudio.runtime.population import Population


class Verdicts:
    """This class counts the instances with each verdict of each rule. It costs nothing until it is read."""

    def __init__(self, analysis: Analysis, population: Population) -> None:
        self.rules = {rule.id: rule for rule in analysis.model.of_kind(*rule_kinds.RULES)}
        self._population = population
        self._counts: dict[Element, _VerdictCounts] = {}

    def read(self, rule: Element, now: datetime) -> dict[str, int]:
        if rule not in self._counts:
            self._counts[rule] = _VerdictCounts(rule, self._population)
        return self._counts[rule].read(now)

    def read_all(self, now: datetime) -> dict[str, dict[str, int]]:
        """Return the counts of all rules, by id."""
        return {id_: self.read(rule, now) for id_, rule in self.rules.items()}


class _VerdictCounts:
    def __init__(self, rule: Element, population: Population) -> None:
        context = population.context_of(rule)
        self._counts: Counter[str] = Counter()
        self._tracker = ContributionTracker(context, reading_of(context, rule.by_id["verdict"]), self._change, (), ())

    def read(self, now: datetime) -> dict[str, int]:
        self._tracker.refresh(now)
        return {verdict: self._counts[verdict] for verdict in rule_kinds.VERDICTS}

    def _change(self, verdicts: Sequence[str], sign: int) -> None:
        (self._counts.update if sign > 0 else self._counts.subtract)(verdicts)
