"""This module defines factors, the things about a case that may go with a bad outcome."""

from enum import StrEnum
from typing import Any, NamedTuple

from bamstudio.expressions.display import readable

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
PARTS_OF_A_DAY = ("00:00 and 06:00", "06:00 and 12:00", "12:00 and 18:00", "18:00 and 24:00")


class FactorKind(StrEnum):
    """These are the kinds of factor."""

    VALUE = "value"
    FIRST_VALUE = "first value"
    AT_LEAST = "at least"
    BELOW = "below"
    STEP = "step"
    REPEATED_STEP = "repeated step"
    WEEKDAY = "weekday"
    TIME_OF_DAY = "time of day"


RANGES = (FactorKind.AT_LEAST, FactorKind.BELOW)
_SENTENCES = {
    FactorKind.VALUE: "{field} was {value}",
    FactorKind.FIRST_VALUE: "{field} was {value} at first",
    FactorKind.AT_LEAST: "{field} was at least {value}",
    FactorKind.BELOW: "{field} was below {value}",
    FactorKind.STEP: "passed through {value}",
    FactorKind.REPEATED_STEP: "repeated {value}",
    FactorKind.WEEKDAY: "started on a {value}",
    FactorKind.TIME_OF_DAY: "started between {value}",
}


class Factor(NamedTuple):
    """A factor is something that becomes true of a case at some time, such as "team was North"."""

    kind: FactorKind
    field: str
    """This is the name that users know a value by, or else "activity" or "start"."""
    value: Any
    column: str = ""
    """This names the column of a value."""

    def in_words(self) -> str:
        return _SENTENCES[self.kind].format(field=self.field, value=readable(self.value))

    def includes(self, other: "Factor") -> bool:
        """Return whether every case with the other factor has this one. A range includes the first values in it."""
        if self.kind not in RANGES:
            return self._replace(field=other.field) == other  # A value may have got another name.
        if other.column != self.column or isinstance(other.value, str):
            return False
        return bool(other.value >= self.value) == (self.kind is FactorKind.AT_LEAST)
