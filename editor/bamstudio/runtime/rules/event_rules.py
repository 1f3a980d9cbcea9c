"""This module runs the rules that an event violates: requires, forbids and at-most."""

from bisect import bisect_right
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from bamstudio import limits
from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.rules import allowed_count, limit_of
from bamstudio.expressions.calendars import Calendar
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.temporal import ZERO
from bamstudio.expressions.types import Type
from bamstudio.model import rule_kinds
from bamstudio.model.elements import Element
from bamstudio.runtime.rules.changes import AFTER, ALLOWED, ON
from bamstudio.runtime.rules.rule import Rule
from bamstudio.runtime.slots import Slots

_OVERTAKEN = f"over {limits.AT_MOST_OVERTAKEN} later events came before this one, so it can no longer be counted"


class EventRule(Rule):
    """An event rule is violated by something that happens, and notes when that last was."""

    def __init__(self, element: Element, analysis: Analysis, value_slots: Mapping[Element, int], slots: Slots) -> None:
        super().__init__(element, analysis, value_slots, slots)
        self.violated = slots.add_auxiliary(f"{element.id}/violated", Type.DATE_TIME)

    def _violate_at(self, values: list[Any], at: datetime) -> int:
        values[self.violated] = max(values[self.violated] or at, at)
        return self._violate(values)


class OrderRule(EventRule):
    """An order rule requires or forbids that one thing happens after another."""

    def __init__(self, element: Element, analysis: Analysis, value_slots: Mapping[Element, int], slots: Slots) -> None:
        super().__init__(element, analysis, value_slots, slots)
        self.after = slots.add_auxiliary(f"{element.id}/after", Type.DATE_TIME)
        """This has the time of the latest `after`."""
        self._forbids = element.kind is rule_kinds.FORBIDS
        self._has_after = bool(element.of_kind(rule_kinds.AFTER))

    def take_turn(self, values: list[Any], roles: int, limit: timedelta | None, at: datetime) -> int:
        if values[self.violations] is None:
            return 0
        changes, after = 0, values[self.after]
        if roles & ON:
            values[self.limit] = limit
            follows = not self._has_after or (after is not None and _is_within(after, at, limit, self.calendar))
            changes = self._violate_at(values, at) if follows == self._forbids else ALLOWED
        if roles & AFTER and (after is None or after < at):
            values[self.after] = at
        return changes


class AtMost(EventRule):
    """An at-most rule counts how often something happens, and keeps the latest times in order."""

    def __init__(self, element: Element, analysis: Analysis, value_slots: Mapping[Element, int], slots: Slots) -> None:
        super().__init__(element, analysis, value_slots, slots)
        self.allowed = allowed_count(element, analysis)
        self.seen = slots.add_auxiliary(f"{element.id}/seen", Type.INTEGER, 0)
        self.times = slots.add_auxiliary(f"{element.id}/times", Type.DATE_TIME, ())
        self._keeps_times = limit_of(element, analysis) is not None

    def take_turn(self, values: list[Any], roles: int, limit: timedelta | None, at: datetime) -> int:
        if values[self.violations] is None or not roles & ON:
            return 0
        values[self.seen] += 1
        values[self.limit], is_too_many = limit, values[self.seen] > self.allowed
        if self._keeps_times:
            earlier = values[self.times]
            values[self.times] = tuple(sorted((*earlier, at))[-self.allowed - limits.AT_MOST_OVERTAKEN :])
            if limit is not None:
                times = self.closest(earlier, at)
                is_too_many = len(times) > self.allowed and _is_within(times[0], times[-1], limit, self.calendar)
                is_full = len(earlier) >= self.allowed + limits.AT_MOST_OVERTAKEN
                has_forgotten = is_full and bisect_right(earlier, at) < self.allowed
                if has_forgotten and not is_too_many and _is_within(earlier[0], at, limit, self.calendar):
                    raise EvaluationError(_OVERTAKEN)
        return self._violate_at(values, at) if is_too_many else ALLOWED

    def closest(self, earlier: tuple[datetime, ...], at: datetime) -> tuple[datetime, ...]:
        """Return `at` with as many of the times delivered earlier as are allowed, such that they span the least."""
        position, allowed = bisect_right(earlier, at), self.allowed
        times = (*earlier[:position], at, *earlier[position:])
        first = min(
            range(max(position - allowed, 0), min(position + 1, len(times) - allowed)),
            key=lambda start: _counted_time(times[start], times[start + allowed], self.calendar),
            default=0,
        )
        return times[first : first + allowed + 1]


def _is_within(start: datetime, end: datetime, limit: timedelta | None, calendar: Calendar | None) -> bool:
    return limit is None or _counted_time(start, end, calendar) <= limit


def _counted_time(start: datetime, end: datetime, calendar: Calendar | None) -> timedelta:
    return max(calendar.position(end) - calendar.position(start) if calendar else end - start, ZERO)
