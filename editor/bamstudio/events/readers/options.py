"""This module defines the options that say how to read event files."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, tzinfo
from typing import Any

from bamstudio.errors import Advice, ErrorCode
from bamstudio.events.notices import Notice, Outcome

ONCE, ALL = "once", "all"
_SPELLING = ("time_format", "time_example", "separator", "encoding", "decimal_mark", "sheet")


def ignore_notice(_notice: Notice) -> None:
    """Do nothing with a notice."""


@dataclass(frozen=True)
class ReadOptions:
    """Read options say how to interpret an event file: its columns, formats, time zone and encoding."""

    type: str | None = None
    type_column: str | None = None
    time_column: str | None = None
    date_column: str | None = None
    """This column gives the day, when the time column holds only times of day."""
    case_column: str | None = None
    """With this column and `activity_column`, the file is a log of cases."""
    case_digits: int | None = None
    """The ids of cases that are numbers are brought to this length, by adding or removing leading zeros."""
    activity_column: str | None = None
    lifecycle_column: str | None = None
    """This column says whether a row is the start or the completion of its activity, or another transition."""
    start_column: str | None = None
    """This column holds the time at which an activity started. The time column then holds its completion."""
    start_date_column: str | None = None
    step_columns: tuple[str, ...] = ()
    """In a table with one row for each case, each of these columns holds the time of a step."""
    activities: tuple[str, ...] = ()
    """These are the activities that the project knows. One that differs only in letter case is read as these."""
    fields_by_column: Mapping[str, str] = field(default_factory=dict)
    optional_fields: tuple[str, ...] = ()
    """These fields may have no column, and a value that does not fit one of them is left out."""
    time_format: str | None = None
    time_example: str | None = None
    """This is a time from an earlier file, whose date shows whether the day or the month comes first."""
    separator: str | None = None
    """This is the separator of an earlier file. Programs choose it by the same setting as the order of a date."""
    encoding: str | None = None
    decimal_mark: str | None = None
    sheet: str | None = None
    usual: "ReadOptions | None" = None
    """These options say how an earlier file was spelled. They settle only what the file itself leaves open."""
    zone: tzinfo | None = None
    model_zone: tzinfo = UTC
    saved: "tuple[SavedReading, ...]" = ()
    """These are the project's saved column mappings. The first that matches a file is used."""
    repeats: str | None = None
    """This is `ONCE` or `ALL`, to say how the equal rows of different files count. Otherwise the files decide."""
    accepts_far_times: bool = False
    row_limit: int | None = None
    """If this is set, a table may be read only up to about this many rows."""
    notify: Callable[[Notice], None] = ignore_notice
    """This callback receives notices about what is not an error, but may not be what the user meant."""
    advice: Advice = field(default_factory=dict, compare=False)
    """The readers add this advice, worded by the front end, to their errors, notices and unreadable events."""
    is_one_message: bool = False
    """This is true if the input is accepted whole or not at all, as the body of a request is."""

    @property
    def local_zone(self) -> tzinfo | None:
        """Return the zone of the times that state none, or None for UTC."""
        zone = self.zone or self.model_zone
        return None if zone is UTC else zone

    @property
    def columns_by_role(self) -> dict[str, str]:
        """Map the roles that a format can give by itself to the columns that these options name for them."""
        named = {
            "case": self.case_column,
            "activity": self.activity_column,
            "time": self.time_column,
            "lifecycle": self.lifecycle_column,
        }
        return {role: column for role, column in named.items() if column}

    @property
    def needs_columns(self) -> bool:
        """Tell whether these options give columns a role that only a reading by columns can honour."""
        return bool(self.case_column or self.date_column or self.start_column or self.step_columns)

    def note(
        self,
        reason: str,
        examples: Iterable[str] = (),
        count: int = 0,
        outcome: Outcome = Outcome.USED,
        code: ErrorCode | None = None,
    ) -> None:
        """Pass a notice to `notify`, with the front end's advice."""
        advice = f" {self.advice[code]}" if code and code in self.advice else ""
        self.notify(Notice(reason + advice, tuple(examples), count, outcome, code))

    def problem(self, clause: str, code: ErrorCode) -> str:
        """Return why an event cannot be read, with the front end's advice and without a final full stop."""
        return f"{clause}. {self.advice[code].removesuffix('.')}" if code in self.advice else clause

    def over(self, saved: "ReadOptions") -> "ReadOptions":
        """Return these options, completed from a saved mapping, whose spelling becomes the usual one."""
        own: dict[str, Any] = {name: value for name, value in vars(self).items() if value or name in _SPELLING}
        if self.type or self.type_column:
            own |= {"type": self.type, "type_column": self.type_column}
        own |= {"fields_by_column": {**saved.fields_by_column, **self.fields_by_column}, "usual": saved}
        return replace(saved, **own)


@dataclass(frozen=True)
class SavedReading:
    """A saved column mapping holds the options for reading the logs that have certain columns or fields."""

    header: tuple[str, ...]
    options: ReadOptions
