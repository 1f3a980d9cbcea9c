"""This module gathers, once for a whole log and an outcome, what was known of each case before that was settled."""

from collections import Counter
from collections.abc import Iterator

import polars as pl

from bamstudio.analysis.cubes import named
from bamstudio.explore.case_log import CaseLog
from bamstudio.explore.causes.factors import RANGES, Factor, FactorKind
from bamstudio.explore.causes.history import FactorHistory
from bamstudio.explore.causes.model_values import RuleDefinition, definition_of
from bamstudio.explore.causes.outcomes import outcomes_of_rule, outcomes_of_slowness, slow_limit

_CUTS = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
"""A number is split at the values below which these shares of the cases lie."""
_MOST_CODES = 100
"""A number with no more distinct values than this may be a code, so each of them is also tried alone."""


def evidence_of(log: CaseLog, rule_id: str) -> "Evidence":
    """Return the evidence about a rule or, for "", about slow cases. Raises `InputError` if there is no such rule."""
    return log.whole.remembered((Evidence, rule_id), lambda: Evidence(log.whole, rule_id))


class Evidence:
    """The evidence has the outcome of each case, and the factors that it had while that was still undecided."""

    def __init__(self, log: CaseLog, rule_id: str) -> None:
        self._history = log.remembered(FactorHistory, lambda: FactorHistory(log))
        if rule_id:
            rule = named({rule.id: rule for rule in log.context.rules}, rule_id, "These cases have no rule")
            self.outcomes, own = outcomes_of_rule(log, rule), definition_of(rule, log.engine.project.analysis)
        else:
            self.outcomes, own = outcomes_of_slowness(log), RuleDefinition()
        self.slow_limit = None if rule_id else slow_limit(log)
        time, origin, settled = pl.col("time"), pl.col("origin"), pl.col("settled")
        self.judged = (
            self.outcomes.with_row_index("case")
            .drop_nulls("is_violated")
            .with_columns(undecided_for=settled - origin)
            .sort("undecided_for", "case")
        )
        """This has `case` and `is_violated` for the cases with an outcome, from the one settled soonest onwards."""
        known = self._history.table.join(self.judged, on="case").filter(time.is_null() | (time < settled))
        ages = known.select(pl.when(time >= origin).then(time - origin)).to_series()
        settled_by_then = self.judged["undecided_for"].search_sorted(ages, side="right")
        self._known = known.select(
            "case", "factor", "is_violated", peers_from=pl.when(ages.is_null()).then(0).otherwise(settled_by_then)
        )
        self.factors = list(self._history.factors)
        value_counts = Counter(factor.column for factor in self.factors)
        amounts = {column for column in self._history.numbers if value_counts[column] > _MOST_CODES}
        left_out = [
            position
            for position, factor in enumerate(self.factors)
            if _is_part_of(factor, own) or factor.column in amounts
        ]
        ranges = (self._ranges_of(column) for column in sorted(self._history.numbers - own.columns))
        self.table = pl.concat(
            [self._known.filter(~pl.col("factor").is_in(left_out)), *(rows for some in ranges for rows in some)]
        )
        """This has `case`, `factor`, `is_violated` and `peers_from`.

        The cases in `judged` from that position on were still undecided at the age at which this case got the factor.
        """

    def cases_with(self, factor: Factor) -> pl.Series:
        """Return the cases that have an outcome, and had the factor before that was settled."""
        return self._rows_of(factor)["case"]

    def _rows_of(self, factor: Factor) -> pl.DataFrame:
        included = [position for position, other in enumerate(self._history.factors) if factor.includes(other)]
        return self._known.filter(pl.col("factor").is_in(included))

    def _ranges_of(self, column: str) -> Iterator[pl.DataFrame]:
        """Add the ranges of a number to the factors, and yield the rows of each."""
        values = [position for position, factor in enumerate(self._history.factors) if factor.column == column]
        rows = self._known.filter(pl.col("factor").is_in(values))
        ascending = rows["factor"].sort()
        cuts = {ascending[int(share * len(ascending))] for share in _CUTS if len(ascending)}
        for cut in sorted(cuts - set(ascending[:1])):
            for kind, is_within in zip(RANGES, (pl.col("factor") >= cut, pl.col("factor") < cut), strict=True):
                self.factors.append(self.factors[cut]._replace(kind=kind))
                yield rows.filter(is_within).with_columns(factor=pl.lit(len(self.factors) - 1, pl.UInt32))


def _is_part_of(factor: Factor, definition: RuleDefinition) -> bool:
    if factor.kind in (FactorKind.STEP, FactorKind.REPEATED_STEP):
        return factor.value in definition.activities
    return factor.column in definition.columns
