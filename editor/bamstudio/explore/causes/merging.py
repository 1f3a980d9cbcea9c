"""This module reduces the factors that have passed the tests to those that each say something of their own.

A set of cases is an integer with one bit for each case.
"""

from collections.abc import Iterable
from math import log
from typing import NamedTuple

from bamstudio.explore.causes.factors import RANGES
from bamstudio.explore.causes.query import Cause
from bamstudio.explore.causes.significance import chance_among, excess_among

_CHANCE_OF_A_NEEDLESS_ROW = 0.001
_SHARE_OF_OWN_EXCESS = 2 / 3
_OVERLAP_OF_ALIKE = 0.6
_NEARLY_AS_STRONG = 0.85
_MOST_ROWS = 100


class Association(NamedTuple):
    """An association is a factor that has passed the tests."""

    chance: float
    position: int
    """This is its place among the factors, which have the model's values in their order, and then the steps."""
    cause: Cause
    cases: int


class Merger:
    """A merger compares associations with each other, on the cases whose outcome is known."""

    def __init__(self, cases: int, violated: int) -> None:
        self._cases, self._violated = cases, violated

    def rows(self, associations: Iterable[Association]) -> list[Cause]:
        """Return a row for each group of associations with much the same cases, unless a stronger one explains it."""
        groups: list[list[Association]] = []
        for association in sorted(associations):
            if any(_topic(association) == _topic(group[0]) for group in groups):
                continue
            if alike := next((group for group in groups if _are_alike(association, group[0])), None):
                if _topic(association) not in map(_topic, alike):
                    alike.append(association)
            elif len(groups) < _MOST_ROWS and all(self._adds_to(association, group[0]) for group in groups):
                groups.append([association])
        return list(map(self._row, groups))

    def _row(self, group: list[Association]) -> Cause:
        """Name a group after the earliest of the associations that the data cannot tell from its strongest."""
        strongest, least_excess = group[0], _NEARLY_AS_STRONG * group[0].cause.excess
        equals = [
            other for other in group if other.cause.excess >= least_excess and not self._adds_to(strongest, other)
        ]
        named = min(equals, key=lambda association: association.position, default=strongest)
        return named.cause._replace(alike=tuple(other.cause.factor for other in group if other is not named))

    def _adds_to(self, association: Association, other: Association) -> bool:
        """Return whether an association still stands out when compared only within another's cases, or only outside."""
        cases, violated = association.cases, self._violated
        whole, *parts = (
            [subset.bit_count() for subset in (cases & among & violated, cases & among, among & violated, among)]
            for among in (self._cases, other.cases, self._cases & ~other.cases)
        )
        if sum(excess_among(*counts) for counts in parts) >= _SHARE_OF_OWN_EXCESS * excess_among(*whole):
            return True
        return any(chance_among(*counts) <= log(_CHANCE_OF_A_NEEDLESS_ROW) for counts in parts)


def as_bits(cases: list[int]) -> int:
    digits = bytearray(b"0") * (max(cases, default=0) + 1)
    for case in cases:
        digits[~case] = ord("1")
    return int(digits, 2)


def _topic(association: Association) -> tuple[object, ...]:
    """Return what factors share if they are only stricter and looser forms of one thing."""
    factor = association.cause.factor
    return factor.column, factor.field, factor.kind if factor.kind in RANGES else factor.value


def _are_alike(one: Association, other: Association) -> bool:
    return (one.cases & other.cases).bit_count() >= _OVERLAP_OF_ALIKE * (one.cases | other.cases).bit_count()
