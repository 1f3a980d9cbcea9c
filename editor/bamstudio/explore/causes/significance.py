"""This module says how far a group's violations lie above the usual, and how likely chance alone is to do that.

A chance is given as the natural logarithm of a probability, which itself can be too small for a float.
"""

from collections.abc import Callable
from math import lgamma, log

_NEGLIGIBLE = 1e-12


def excess_among(violated: int, cases: int, all_violated: int, all_cases: int) -> float:
    """Return how many more violations some cases have than they would have at the rate of all."""
    return violated - cases * all_violated / all_cases


def chance_among(violated: int, cases: int, all_violated: int, all_cases: int) -> float:
    """Return the chance that cases drawn at random from all have at least so many violations: Fisher's exact test."""
    if violated * all_cases <= all_violated * cases:
        return 0.0  # The true figure is about a half or more, which no caller tells from certainty.
    all_met = all_cases - all_violated
    first = _log_choices(all_violated, violated) + _log_choices(all_met, cases - violated)
    return _tail(
        first - _log_choices(all_cases, cases),
        range(violated, min(cases, all_violated)),
        lambda count: (all_violated - count) * (cases - count) / ((count + 1) * (all_met - cases + count + 1)),
    )


def chance_at_rate(violated: int, cases: int, rate: float) -> float:
    """Return the chance of at least so many violations, if each case has one at this rate: the binomial test."""
    if violated <= rate * cases or not 0 < rate < 1:
        return 0.0
    first = _log_choices(cases, violated) + violated * log(rate) + (cases - violated) * log(1 - rate)
    return _tail(first, range(violated, cases), lambda count: (cases - count) / (count + 1) * rate / (1 - rate))


def _tail(log_of_first: float, counts: range, ratio_to_next: Callable[[int], float]) -> float:
    term = total = 1.0
    for count in counts:
        term *= ratio_to_next(count)
        total += term
        if term < _NEGLIGIBLE:
            break
    return log_of_first + log(total)


def _log_choices(size: int, chosen: int) -> float:
    return lgamma(size + 1) - lgamma(chosen + 1) - lgamma(size - chosen + 1)
