"""This module has what all rules share at run time."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from bamstudio.analysis.analysis import Analysis
from bamstudio.expressions.types import Type
from bamstudio.model import rule_kinds
from bamstudio.model.elements import Element
from bamstudio.runtime.rules.changes import NEW_VERDICT, NEW_VIOLATIONS, VIOLATED
from bamstudio.runtime.slots import Slots


class Rule:
    """A rule is a state machine over some slots of an instance's values. Its attributes name those slots.

    Its methods return the bits of what they changed, for which generated code emits alerts and runs the cascade. The
    number of violations is empty in an instance that is older than the rule, and the rule leaves that instance alone.
    """

    def __init__(self, element: Element, analysis: Analysis, value_slots: Mapping[Element, int], slots: Slots) -> None:
        self.element = element
        self.calendar = analysis.calendar_counted_by(element)
        self.verdict, self.violations = (value_slots[element.by_id[name]] for name in rule_kinds.VALUES_OF_ANY_RULE)
        self.limit = slots.add_auxiliary(f"{element.id}/limit", Type.DURATION)
        """This has the limit as it was last worked out. After a violation, it keeps the limit that was exceeded."""
        slots.initial[self.verdict], slots.initial[self.violations] = rule_kinds.MET, 0

    def take_turn(self, values: list[Any], roles: int, limit: timedelta | None, at: datetime) -> int:
        """React to the roles that one cascade has noted."""
        return 0

    def time_of_violation(self, values: list[Any], at: datetime) -> datetime:
        """Return the time of a violation that has just been found."""
        return at

    def _violate(self, values: list[Any]) -> int:
        values[self.violations] += 1
        return VIOLATED | NEW_VIOLATIONS | self._set_verdict(values, rule_kinds.VIOLATED)

    def _set_verdict(self, values: list[Any], verdict: str) -> int:
        if values[self.verdict] == verdict:
            return 0
        values[self.verdict] = verdict
        return NEW_VERDICT
