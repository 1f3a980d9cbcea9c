"""This module says which instances of each context a filter leaves for the dashboard."""

from bisect import bisect_left
from collections.abc import Iterable
from datetime import datetime
from operator import attrgetter
from typing import TYPE_CHECKING

from bamstudio.analysis.correlation import contexts_down_to
from bamstudio.explore.filters import Condition, StartedBetween, StartedWithin
from bamstudio.expressions.temporal import MICROSECOND
from bamstudio.model.elements import Element
from bamstudio.model.periods import EARLIEST
from bamstudio.runtime.agenda import BEFORE_TIME, END_OF_TIME
from bamstudio.runtime.aggregation.contributions import Selected
from bamstudio.runtime.instances import Context, Instance

if TYPE_CHECKING:
    from bamstudio.explore.case_log import CaseLog

DATES = (StartedBetween, StartedWithin)
"""These are the kinds of condition that can apply to the instances of any context."""


class Selection:
    """A selection extends the cases that a filter has chosen to the other contexts.

    A related context follows the cases' relatives. Any other is narrowed only by the filter's dates.
    """

    def __init__(self, log: "CaseLog | None" = None) -> None:
        """Select the cases of a filtered log or, without one, everything."""
        self.conditions = log.conditions if log else ()
        self.context = log.context.element if log else None
        self.start, self.end = _dates(self.conditions, log.now) if log else (BEFORE_TIME, END_OF_TIME)
        self.has_only_dates = all(isinstance(condition, DATES) for condition in self.conditions)
        self.has_dates = any(isinstance(condition, DATES) for condition in self.conditions)
        self._cases = frozenset(log.chosen if log else ())
        self._selected: dict[Context, Selected] = {log.context: self._cases} if log else {}

    def of(self, context: Context) -> Selected:
        """Return the selected instances of a context, or None if the filter does not narrow it."""
        if self.context is None:
            return None
        if context not in self._selected:
            self._selected[context] = self._of_other(context, self.context)
        return self._selected[context]

    def reaches(self, context: Context) -> bool:
        """Tell whether the whole filter applies to a context."""
        return self.context is None or self.has_only_dates or bool(common_context(self.context, context.element))

    def _of_other(self, context: Context, own: Element) -> Selected:
        if common_context(own, context.element):
            return frozenset(relatives_among(context.instances, context.element, self._cases, own))
        first, end = (
            bisect_left(context.instances, time, key=attrgetter("created")) for time in (self.start, self.end)
        )
        return frozenset(context.instances[first:end]) if self.has_dates else None


EVERYTHING = Selection()


def selection_of(log: "CaseLog") -> Selection:
    """Return the selection of a log's cases. It stays the same object, so that aggregates see no change."""
    return log.remembered(Selection, lambda: Selection(log)) if log.conditions else EVERYTHING


def common_context(first: Element, second: Element) -> Element | None:
    """Return the innermost context that is or holds both of these, or None if they are unrelated."""
    pairs = zip(contexts_down_to(first), contexts_down_to(second), strict=False)
    return next(reversed([one for one, other in pairs if one is other]), None)


def relatives_among(
    instances: Iterable[Instance], context: Element, cases: Iterable[Instance], of_cases: Element
) -> list[Instance]:
    """Return those instances of a context that hold one of the cases, lie in one, or lie in the same instance."""
    common = common_context(context, of_cases)

    def holder(instance: Instance) -> Instance:
        while instance.parent and instance.context.element is not common:
            instance = instance.parent
        return instance

    holders = set(map(holder, cases))
    return [instance for instance in instances if holder(instance) in holders]


def _dates(conditions: Iterable[Condition], now: datetime) -> tuple[datetime, datetime]:
    """Return the first time at which a case may have started, and the first after that at which it may not."""
    start, end = BEFORE_TIME, END_OF_TIME
    for condition in conditions:
        if isinstance(condition, StartedBetween):
            start, end = max(start, condition.start or start), min(end, condition.end or end)
        elif isinstance(condition, StartedWithin) and condition.span <= now - EARLIEST:
            start = max(start, now - condition.span + MICROSECOND)
    return start, end
