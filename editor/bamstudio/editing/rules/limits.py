"""This module reads and writes limits: one time, or a table of times by a value such as the priority."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import NamedTuple

from bamstudio.editing.rules.conditions import IS, TRUE, Comparison, Name, condition_in
from bamstudio.editing.rules.operands import Operand, constant_in, path_in, syntax_of, written
from bamstudio.expressions.calendars import Calendar
from bamstudio.expressions.syntax import Conditional, Literal
from bamstudio.expressions.temporal import ZERO
from bamstudio.expressions.types import Type

Time = timedelta | Name | None
"""A time is a duration, the name of a parameter or a value that holds one, or None for no limit."""
_DAY = timedelta(days=1)


class LimitRow(NamedTuple):
    """A limit row gives the time for the cases that pass its comparison. The last row has none, and takes the rest."""

    comparison: Comparison | None
    time: Time


@dataclass(frozen=True)
class Limit:
    """A limit is a table of times. A plain limit has just the row for all cases."""

    rows: tuple[LimitRow, ...] = (LimitRow(None, None),)

    def __str__(self) -> str:
        if self == Limit():
            return ""
        branches = []
        for comparison, time in self.rows:
            text = time.path if isinstance(time, Name) else written(time)
            branches.append(f"if ({comparison}) then {text}" if comparison else text)
        return " else ".join(branches)

    @property
    def depends_on(self) -> str:
        """Return the path of the value by which a row is chosen, or "" for a plain limit."""
        first = self.rows[0].comparison
        return first.path if first else ""

    def with_row(self, position: int, row: LimitRow | None) -> "Limit":
        """Return the limit with a row replaced or, for None, removed."""
        return replace(self, rows=(*self.rows[:position], *([row] if row else []), *self.rows[position + 1 :]))


def read_limit(expression: str, operands: Mapping[str, Operand]) -> Limit | None:
    """Return an expression as a table of times, or None if it is not one."""
    if not expression.strip():
        return Limit()
    rest, rows = syntax_of(expression), []
    while rest:
        branch, comparison = rest, None
        if isinstance(branch, Conditional):
            condition = condition_in(branch.test, operands)
            if condition is None or len(condition.comparisons) > 1:
                return None
            comparison, rest = condition.comparisons[0], branch.otherwise
            branch = branch.then
        else:
            rest = None
        path, constant = path_in(branch), constant_in(branch)
        if path in operands and operands[path].type is Type.DURATION:
            rows.append(LimitRow(comparison, Name(path)))
        elif isinstance(constant, timedelta) or (isinstance(branch, Literal) and constant is None):
            rows.append(LimitRow(comparison, constant if isinstance(constant, timedelta) else None))
        else:
            return None
    compared = [row.comparison for row in rows if row.comparison]
    is_table = all(
        row.path == compared[0].path and row.test in (IS, TRUE) and not isinstance(row.other, Name) for row in compared
    )
    return Limit(tuple(rows)) if rows and is_table else None


def recounted(duration: timedelta, old: Calendar | None, new: Calendar | None) -> timedelta:
    """Return the duration that reads the same under another calendar: 5 days become 5 working days, and back."""
    if duration <= ZERO:
        return duration
    days, rest = divmod(duration, old.usual_day if old else _DAY)
    if old and rest:  # It reads as so many working hours.
        return duration
    return days * (new.usual_day if new else _DAY) + rest
