"""This module counts the verdicts of each rule, with the same aggregates that KPIs use."""

from datetime import datetime

from bamstudio.analysis.aggregates import LATEST_VIOLATIONS, Measure, share_of_rounds, verdict_counts
from bamstudio.analysis.analysis import Analysis
from bamstudio.model import rule_kinds
from bamstudio.model.elements import Element
from bamstudio.runtime.aggregation.aggregates import Aggregate
from bamstudio.runtime.aggregation.contributions import Selector, select_all
from bamstudio.runtime.population import Population


class Verdicts:
    """This class counts the instances with each verdict of each rule. It costs nothing until it is read."""

    def __init__(self, analysis: Analysis, population: Population, selector: Selector = select_all) -> None:
        self.rules = {rule.id: rule for rule in analysis.model.of_kind(*rule_kinds.RULES)}
        self._population, self._selector = population, selector
        self._measures = {rule: _measures(rule) for rule in self.rules.values()}
        self._aggregates: dict[Measure, Aggregate] = {}

    def read(self, rule: Element, now: datetime) -> dict[str, int]:
        """Return the number of instances with each verdict."""
        return {
            verdict: self.aggregate(rule, verdict, now).count if verdict in self._measures[rule] else 0
            for verdict in rule_kinds.VERDICTS
        }

    def read_all(self, now: datetime) -> dict[str, dict[str, int]]:
        """Return the counts of all rules, by id."""
        return {id_: self.read(rule, now) for id_, rule in self.rules.items()}

    def aggregate(self, rule: Element, name: str, now: datetime) -> Aggregate:
        """Refresh and return one of a rule's aggregates, which is named after its verdict or else its function."""
        measure = self._measures[rule][name]
        if measure not in self._aggregates:
            self._aggregates[measure] = Aggregate(measure, self._population)
        aggregate = self._aggregates[measure]
        aggregate.refresh(now, self._selector(aggregate.context))
        return aggregate

    def aggregates(self, now: datetime) -> dict[str, Aggregate]:
        """Refresh all aggregates, and return them by names that no KPI can have."""
        return {
            measure.id: self.aggregate(rule, name, now)
            for rule, measures in self._measures.items()
            for name, measure in measures.items()
        }


def _measures(rule: Element) -> dict[str, Measure]:
    measures = verdict_counts(rule)
    if rule.flag(rule_kinds.REPEATS):
        measures.append(share_of_rounds(rule))
    if rule.kind not in rule_kinds.TIMED_RULES:
        measures.append(Measure(f"{rule.id}/{LATEST_VIOLATIONS}", rule.name, LATEST_VIOLATIONS, rule.by_id["verdict"]))
    return {measure.verdict or measure.function: measure for measure in measures}
