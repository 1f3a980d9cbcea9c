"""This module tests each factor, and ranks those that go with a bad outcome.

A late case has had longer to collect steps and values, so a plain comparison would find that all of them go with delay.
A factor must therefore also stand out among its *peers*: the cases still undecided at the age at which it came.
"""

import math
from collections.abc import Iterator

import polars as pl

from bamstudio.explore.case_log import CaseLog
from bamstudio.explore.causes.evidence import evidence_of
from bamstudio.explore.causes.factors import Factor
from bamstudio.explore.causes.merging import Association, Merger, as_bits
from bamstudio.explore.causes.query import FEWEST_CASES, Cause, CauseList
from bamstudio.explore.causes.significance import chance_among, chance_at_rate, excess_among

_CHANCE_OF_A_FALSE_ROW = 0.01
"""This bounds the chance that a list has any row when nothing goes with the outcome."""
_LEAST_ODDS_RATIO = 1.5
_LATE_SHARE, _MOST_OF_THE_REST = 0.1, 0.75


def ranked_causes(log: CaseLog, rule_id: str, field: str = "") -> CauseList:
    """Return what goes with the violations of a rule or, for "", with slow cases, among the cases of a log."""
    evidence = evidence_of(log, rule_id)
    is_chosen = log.whole.cases["case"].is_in(log.cases["case"].implode())
    judged = evidence.judged.with_columns(is_chosen=is_chosen.gather(evidence.judged["case"]))
    chosen = judged.filter("is_chosen")
    cases, violated = chosen["case"].to_list(), chosen.filter("is_violated")["case"].to_list()
    groups = _groups(evidence.table.filter(is_chosen.gather(evidence.table["case"])), judged)
    groups = groups.filter(pl.col("cases").is_between(FEWEST_CASES, len(cases) - FEWEST_CASES))
    associations = _associations(groups, evidence.factors, len(cases), len(violated))
    associations = (each for each in associations if field in ("", each.cause.factor.field))
    fields = tuple(sorted({evidence.factors[position].field for position in groups["factor"]}, key=str.casefold))
    rows = sorted(Merger(as_bits(cases), as_bits(violated)).rows(associations), key=lambda cause: -cause.excess)
    return CauseList(rows, len(cases), len(violated), groups.height, evidence.slow_limit, fields)


def _groups(table: pl.DataFrame, judged: pl.DataFrame) -> pl.DataFrame:
    """Return each factor's counts and cases, with the number of violations that its peers would have had."""
    is_chosen, is_violated = pl.col("is_chosen"), pl.col("is_violated")
    peers = is_chosen.cum_sum(reverse=True)
    by_age = judged.select(peers=peers, expected=(is_chosen & is_violated).cum_sum(reverse=True) / peers)
    return (
        table.hstack(by_age[table["peers_from"]])
        .group_by("factor")
        .agg(
            pl.col("expected").sum(),
            cases=pl.len(),
            violated=is_violated.sum(),
            came_later=pl.col("peers_from").max() > 0,
            members=pl.col("case"),
            most_peers=pl.col("peers").max(),
        )
        .filter(~_is_mark_of_age(int(judged["is_chosen"].sum())))
        .drop("most_peers")
    )


def _is_mark_of_age(all_cases: int) -> pl.Expr:
    """Return whether a factor comes only once many cases are settled, and then to most of the rest, as "overdue" does.

    The few peers that lack it are about to be settled, so it would pass the tests although it only tells the time.
    """
    peers = pl.col("most_peers")
    return (peers <= (1 - _LATE_SHARE) * all_cases) & (pl.col("cases") >= _MOST_OF_THE_REST * peers)


def _associations(
    groups: pl.DataFrame, factors: list[Factor], all_cases: int, all_violated: int
) -> Iterator[Association]:
    """Yield the factors that differ by enough to matter, and by more than chance allows any of so many to."""
    for row, (position, expected, cases, violated, came_later) in enumerate(groups.drop("members").iter_rows()):
        others, other_violated = all_cases - cases, all_violated - violated
        if violated * (others - other_violated) < _LEAST_ODDS_RATIO * other_violated * (cases - violated):
            continue
        counts = violated, cases, all_violated, all_cases
        chance, excess = chance_among(*counts), excess_among(*counts)
        if came_later:
            chance = max(chance, chance_at_rate(violated, cases, expected / cases))
            excess = min(excess, violated - expected)
        if chance <= math.log(_CHANCE_OF_A_FALSE_ROW / groups.height):
            cause = Cause(factors[position], cases, violated, others, other_violated, excess)
            yield Association(chance, position, cause, as_bits(groups["members"][row].to_list()))
