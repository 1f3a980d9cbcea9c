"""This module applies the window's filter to the instances of an earlier model, which have given up their steps."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from bamstudio.dashboard.selection import DATES, Selection, selection_of
from bamstudio.explore.columns import DURATION, LATEST_ACTIVITY
from bamstudio.explore.filters import CaseFilter, Condition, HasValue, InRange
from bamstudio.explore.queries import CaseLogs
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


def earlier_selection(logs: CaseLogs, later: "CaseLog", counterparts: Mapping[int, Instance]) -> Selection:
    """Return what the conditions of a later model's log leave of the earlier cases. Raises `InputError`.

    A condition that needs steps, or a value that only the later model has, is decided by each case's later counterpart.
    """
    whole = CaseFilter(later.context.id)
    columns = logs.log(whole).columns.keys() - {DURATION, LATEST_ACTIVITY}
    own: list[Condition] = [
        condition
        for condition in later.conditions
        if isinstance(condition, DATES) or (isinstance(condition, HasValue | InRange) and condition.column in columns)
    ]
    if others := [condition for condition in later.conditions if condition not in own]:
        found = (counterparts.get(instance.number) for instance in later.whole.where(others).chosen)
        own.append(_Among(frozenset(filter(None, found))))
    return selection_of(logs.log(replace(whole, conditions=tuple(own))))
