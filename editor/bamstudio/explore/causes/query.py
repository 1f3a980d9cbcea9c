"""This module has the query for what goes with a bad outcome, its answer, and the filter for the cases of one row."""

from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING, NamedTuple

from bamstudio.analysis.cubes import named
from bamstudio.errors import counted
from bamstudio.explore.causes.factors import Factor
from bamstudio.explore.columns import columns_of
from bamstudio.explore.filters import Condition
from bamstudio.explore.queries import Query
from bamstudio.expressions.display import readable
from bamstudio.model.elements import Element

if TYPE_CHECKING:
    import polars as pl

    from bamstudio.explore.case_log import CaseLog

FEWEST_CASES = 10
"""A factor is tried only if this many cases have it, and as many lack it."""


class Cause(NamedTuple):
    """A cause is a factor that goes with a bad outcome. Users never read that word, since it claims too much."""

    factor: Factor
    cases: int
    violated: int
    other_cases: int
    other_violated: int
    excess: float
    """This is the number of violations beyond those that the usual rate would give these cases."""
    alike: tuple[Factor, ...] = ()
    """These factors have much the same cases, and are not listed themselves."""

    @property
    def share(self) -> float:
        return self.violated / self.cases

    @property
    def other_share(self) -> float:
        return self.other_violated / self.other_cases

    def counts_in_words(self) -> str:
        others = f"{self.other_share:.0%} of the others ({self.other_violated:,} of {self.other_cases:,})"
        return f"{self.violated:,} of {self.cases:,}, against {others}"

    def alike_in_words(self) -> str:
        return "; ".join(factor.in_words() for factor in self.alike)


class CauseList(NamedTuple):
    """This record has what goes with a bad outcome, strongest first. For slow cases, "violated" means slow."""

    rows: list[Cause]
    cases: int
    """This counts the cases whose outcome is known."""
    violated: int
    tried: int
    """This is the number of factors that were tested."""
    slow_limit: timedelta | None
    """A case is slow if it takes longer than this. It is None for a rule."""
    fields: tuple[str, ...] = ()
    """These are the fields of the factors that were tested."""

    def summary(self) -> str:
        """Say how many cases have the bad outcome."""
        if not self.cases:
            return ""
        counts = f"{self.violated:,} of {counted(self.cases, 'case')} ({self.violated / self.cases:.0%})"
        if self.slow_limit is None:
            return f"{counts} violated it, and the others met it."
        return f"{counts} took longer than {readable(self.slow_limit)}, which counts as slow."

    def reason_for_no_rows(self) -> str:
        if not self.cases:
            return "No case has met or violated this rule." if self.slow_limit is None else "No case is slow or closed."
        if self.violated in (0, self.cases):
            return "All of these cases have the same outcome, so there is nothing to compare."
        if not self.tried:
            return f"A comparison needs at least {FEWEST_CASES} cases with a value or step, and as many without it."
        return f"Nothing goes with it. No value or step stands out by more than chance ({self.tried:,} tried)."


@dataclass(frozen=True)
class CausesQuery(Query[CauseList]):
    """This query asks what goes with the violations of a rule of the cases' context, or with slow cases."""

    rule: str = ""
    """This is the rule's id, or "" for slow cases."""
    field: str = ""
    """If this is given, only its factors are listed, even those that a factor of another field explains."""

    def answer(self, log: "CaseLog") -> CauseList:
        from bamstudio.explore.causes.ranking import ranked_causes

        return ranked_causes(log, self.rule, self.field)


@dataclass(frozen=True)
class HadFactor(Condition):
    """A case meets this if its outcome is known, and it had a factor before that was settled."""

    rule: str
    factor: Factor
    only_violated: bool = False

    def mask(self, log: "CaseLog") -> "pl.Series":
        from bamstudio.explore.causes.evidence import evidence_of

        if self.factor.column:
            named(log.columns, self.factor.column, "The cases have no value")
        evidence = evidence_of(log, self.rule)
        has_factor = log.cases["case"].is_in(evidence.cases_with(self.factor).implode())
        return has_factor & evidence.outcomes["is_violated"].fill_null(False) if self.only_violated else has_factor

    def in_words(self, context: Element) -> str:
        name = context.by_id[self.rule].name if self.rule in context.by_id else self.rule
        if self.only_violated:
            outcome = f"violated {name}" if self.rule else "became slow"
        else:
            outcome = f"met or violated {name}" if self.rule else "closed or became slow"
        return f"{self.factor.in_words()}, then {outcome}"

    def is_in_model(self, context: Element) -> bool:
        return self.rule in ("", *context.by_id) and self.factor.column in ("", *columns_of(context))
