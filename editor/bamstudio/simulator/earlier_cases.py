"""This module applies the window's filter to the instances of an earlier model, which have given up their steps."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from bamstudio.comparison.pairs import Pairs
from bamstudio.dashboard.case_conditions import CountsIn, RelatedTo
from bamstudio.dashboard.selection import DATES, Selection, selection_of
from bamstudio.explore.columns import DURATION, LATEST_ACTIVITY, columns_of, name_of
from bamstudio.explore.filters import CaseFilter, Condition, HasValue, InRange
from bamstudio.explore.queries import CaseLogs
from bamstudio.model import kinds
from bamstudio.model.elements import Element
from bamstudio.runtime.instances import Instance

if TYPE_CHECKING:
    import polars as pl

    from bamstudio.explore.case_log import CaseLog


@dataclass(frozen=True)
class _Among(Condition):
    """A case meets this if it is one of these instances."""

    instances: frozenset[Instance]

    def mask(self, log: "CaseLog") -> "pl.Series":
        return log.cases["case"].is_in([case for case, found in enumerate(log.instances) if found in self.instances])

    def in_words(self, context: Element) -> str:
        return "chosen in the later model"


def earlier_selection(
    logs: CaseLogs, later: "CaseLog", elements: Pairs, counterparts: Mapping[int, Instance]
) -> Selection:
    """Return what the conditions of a later model's log leave of the earlier cases. Raises `InputError`.

    A condition that needs steps, or something that only the later model has, is decided by each case's counterpart.
    """
    context = later.context.element
    olds = {condition: _as_before(condition, context, elements) for condition in later.conditions}
    own = list(filter(None, olds.values()))
    if others := [condition for condition, old in olds.items() if old is None]:
        found = (counterparts.get(instance.number) for instance in later.whole.where(others).chosen)
        own.append(_Among(frozenset(filter(None, found))))
    return selection_of(logs.log(CaseFilter((elements.old(context) or context).id, tuple(own))))


def _as_before(condition: Condition, context: Element, elements: Pairs) -> Condition | None:
    """Return a condition with the earlier model's ids, or None if the earlier instances alone cannot decide it."""
    match condition:
        case HasValue(column=name) | InRange(column=name) if name not in (DURATION, LATEST_ACTIVITY):
            if (value := columns_of(context)[name].element) is None:
                return condition
            old, old_context = elements.old(value), elements.old(context)
            return replace(condition, column=name_of(old, old_context)) if old and old_context else None
        case CountsIn(kpi):
            return CountsIn(old_id) if (old_id := elements.old_id(kpi, kinds.KPI)) else None
        case RelatedTo(other) if (related := condition.context_in(context)) and (old := elements.old(related)):
            olds = [_as_before(own, related, elements) for own in other.conditions]
            return RelatedTo(CaseFilter(old.id, tuple(filter(None, olds)))) if all(olds) else None
    return condition if isinstance(condition, DATES) else None
