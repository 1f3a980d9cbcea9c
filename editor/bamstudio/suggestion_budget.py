"""This module bounds the search for names that were probably meant.

Each search compares a wrong name with every known one, so a model full of wrong names would take quadratic time.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from bamstudio import limits

_comparisons_left: ContextVar[int | None] = ContextVar("comparisons_left", default=None)


@contextmanager
def suggestion_budget() -> Iterator[None]:
    """Let the searches inside this block share one budget of comparisons."""
    token = _comparisons_left.set(limits.SUGGESTION_COMPARISONS)
    try:
        yield
    finally:
        _comparisons_left.reset(token)


def within_budget(candidates: Iterable[str]) -> list[str]:
    """Return the candidates for one search and charge them to the budget, or return none if it is spent."""
    left = _comparisons_left.get()
    if left is not None and left <= 0:
        return []
    names = list(candidates)
    if left is not None:
        _comparisons_left.set(left - len(names))
    return names
