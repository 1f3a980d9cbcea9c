"""This module says which cases lie behind each part of a map, as conditions of the filter."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from bamstudio.explore.columns import LATEST_ACTIVITY, STATE
from bamstudio.explore.filters import ARROW, Condition, HasValue, PassesThrough
from bamstudio.explore.process_map.figures import Activity, Edge, ProcessMap
from bamstudio.model.elements import Element
from bamstudio.runtime.instances import OPEN

if TYPE_CHECKING:
    import polars as pl

    from bamstudio.explore.case_log import CaseLog


@dataclass(frozen=True)
class TakesEdge(Condition):
    """A case meets this if it takes an edge from the start, to the end, or through hidden activities."""

    source: str | None
    target: str | None
    shown: tuple[str, ...] = ()
    """For an indirect edge, these are the activities that were not hidden."""
    is_negated: bool = False

    def mask(self, log: "CaseLog") -> "pl.Series":
        from bamstudio.explore.process_map.counting import cases_taking

        return (
            log.cases["case"].is_in(cases_taking(log, self.source, self.target, self.shown).implode()) ^ self.is_negated
        )

    def in_words(self, context: Element) -> str:
        if self.shown:
            verb, rest = ("go", "goes"), ARROW.join((self.source or "start", "rarer activities", self.target or "end"))
        elif self.source is None:
            verb, rest = ("begin", "begins"), f"with {self.target}"
        else:
            verb, rest = ("end", "ends"), f"with {self.source}"
        return f"does not {verb[0]} {rest}" if self.is_negated else f"{verb[1]} {rest}"


def passing(item: Activity | Edge, process_map: ProcessMap, is_negated: bool = False) -> Condition:
    """Return the condition that chooses the cases which an activity or an edge counts, or all the others."""
    if isinstance(item, Activity):
        return PassesThrough(item.name, is_negated=is_negated)
    if item.source is not None and item.target is not None and not item.is_indirect:
        return PassesThrough(item.source, item.target, is_negated)
    shown = sorted(activity.name for activity in process_map.activities if item.is_indirect)
    return TakesEdge(item.source, item.target, tuple(shown), is_negated)


def open_at(activity: Activity) -> tuple[Condition, ...]:
    return HasValue(STATE, (OPEN,)), HasValue(LATEST_ACTIVITY, (activity.name,))
