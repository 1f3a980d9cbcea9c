"""This module tests each factor, drops those that only repeat a stronger one, and ranks the rest.

A late case has had longer to collect steps and values, so a plain comparison would find that all of them go with delay.
A factor must therefore also stand out among its *peers*: the cases still undecided at the age at which it came.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import log as logarithm

import polars as pl

from bamstudio.explore.case_log import CaseLog
from bamstudio.explore.causes.evidence import Evidence, evidence_of
from bamstudio.explore.causes.factors import RANGES, Factor, FactorKind
from bamstudio.explore.causes.query import FEWEST_CASES, Cause, Causes
from bamstudio.explore.causes.significance import chance_among, chance_at_rate

_CHANCE_OF_A_FALSE_ROW = 0.01
"""This bounds the chance that a list has any row when nothing goes with the outcome."""
_CHANCE_OF_A_NEEDLESS_ROW = 0.001
_SHARE_OF_OWN_EXCESS = 2 / 3
_LEAST_ODDS_RATIO = 1.5
_OVERLAP_OF_ALIKE = 0.6
_MOST_ROWS = 100


@dataclass
class _Finding:
    """A finding is a factor that has passed the tests. A set of cases is an integer with one bit for each case."""

    cause: Cause
    chance: float
    position: int
    cases: int = 0
    alike: list[Factor] = field(default_factory=list)


def ranked_causes(log: CaseLog, rule_id: str) -> Causes:
    """Return what goes with the violations of a rule or, for "", with slow cases, among the cases of a log."""
    evidence = evidence_of(log, rule_id)
    is_chosen = log.whole.cases["case"].is_in(log.cases["case"].implode())
    judged = evidence.judged.with_columns(is_chosen=is_chosen.gather(evidence.judged["case"]))
    chosen = judged.filter("is_chosen")
    cases, violated = chosen.height, int(chosen["is_violated"].sum())
    table = evidence.table.filter(is_chosen.gather(evidence.table["case"]))
    groups = _groups(table, judged).filter(pl.col("cases").is_between(FEWEST_CASES, cases - FEWEST_CASES))
    findings = sorted(_significant(groups, evidence, cases, violated), key=_strongest_evidence_first)
    members = table.filter(pl.col("factor").is_in([finding.position for finding in findings]))
    sets = dict(members.group_by("factor").agg("case").iter_rows())
    for finding in findings:
        finding.cases = _as_bits(sets[finding.position])
    all_cases, all_violated = (_as_bits(part["case"].to_list()) for part in (chosen, chosen.filter("is_violated")))
    rows = [found.cause._replace(alike=tuple(found.alike)) for found in _distinct(findings, all_cases, all_violated)]
    rows.sort(key=lambda cause: -cause.excess)
    return Causes(rows, cases, violated, groups.height, evidence.slow_limit)


def _groups(table: pl.DataFrame, judged: pl.DataFrame) -> pl.DataFrame:
    """Return each factor's counts, with the number of violations that its peers would have had."""
    is_chosen, is_violated, peers_from = pl.col("is_chosen"), pl.col("is_violated"), pl.col("peers_from")
    rates = judged.select((is_chosen & is_violated).cum_sum(reverse=True) / is_chosen.cum_sum(reverse=True))
    return (
        table.with_columns(expected=rates.to_series().gather(table["peers_from"]))
        .group_by("factor")
        .agg(pl.col("expected").sum(), cases=pl.len(), violated=is_violated.sum(), came_later=peers_from.max() > 0)
    )


def _significant(groups: pl.DataFrame, evidence: Evidence, all_cases: int, all_violated: int) -> Iterator[_Finding]:
    """Yield the factors that differ by enough to matter, and by more than chance allows any of so many to."""
    for position, expected, cases, violated, came_later in groups.iter_rows():
        others, other_violated = all_cases - cases, all_violated - violated
        if violated * (others - other_violated) < _LEAST_ODDS_RATIO * other_violated * (cases - violated):
            continue
        counts = violated, cases, all_violated, all_cases
        chance, excess = chance_among(*counts), _excess(*counts)
        if came_later:
            chance = max(chance, chance_at_rate(violated, cases, expected / cases))
            excess = min(excess, violated - expected)
        if chance <= logarithm(_CHANCE_OF_A_FALSE_ROW / groups.height):
            cause = Cause(evidence.factors[position], cases, violated, others, other_violated, excess)
            yield _Finding(cause, chance, position)


def _strongest_evidence_first(finding: _Finding) -> tuple[float, int, int]:
    return round(finding.chance, 6), list(FactorKind).index(finding.cause.factor.kind), finding.position


def _distinct(findings: list[_Finding], all_cases: int, violated: int) -> list[_Finding]:
    """Return the findings that no stronger one explains. Each of those notes the others that have much its cases."""
    kept: list[_Finding] = []
    for finding in findings:
        factor = finding.cause.factor
        if any(_topic(factor) == _topic(other.cause.factor) for other in kept):
            continue
        if alike := next((other for other in kept if _are_alike(finding.cases, other.cases)), None):
            if _topic(factor) not in map(_topic, alike.alike):
                alike.alike.append(factor)
        elif len(kept) < _MOST_ROWS and all(
            _adds_to(finding.cases, other.cases, all_cases, violated) for other in kept
        ):
            kept.append(finding)
    return kept


def _topic(factor: Factor) -> tuple[object, ...]:
    """Return what factors share if they are only stricter and looser forms of one thing."""
    return factor.column, factor.field, factor.kind if factor.kind in RANGES else factor.value


def _are_alike(cases: int, others: int) -> bool:
    return (cases & others).bit_count() >= _OVERLAP_OF_ALIKE * (cases | others).bit_count()


def _adds_to(cases: int, stronger: int, all_cases: int, violated: int) -> bool:
    """Return whether a group still stands out when it is compared only within a stronger group, and only outside it."""
    whole, *parts = (
        [subset.bit_count() for subset in (cases & among & violated, cases & among, among & violated, among)]
        for among in (all_cases, stronger, all_cases & ~stronger)
    )
    keeps_its_excess = sum(_excess(*counts) for counts in parts) >= _SHARE_OF_OWN_EXCESS * _excess(*whole)
    return keeps_its_excess or any(chance_among(*counts) <= logarithm(_CHANCE_OF_A_NEEDLESS_ROW) for counts in parts)


def _excess(violated: int, cases: int, all_violated: int, all_cases: int) -> float:
    return violated - cases * all_violated / all_cases


def _as_bits(cases: list[int]) -> int:
    digits = bytearray(b"0") * (max(cases, default=0) + 1)
    for case in cases:
        digits[~case] = ord("1")
    return int(digits, 2)
