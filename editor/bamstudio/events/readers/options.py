"""This module defines the options that say how to read event files."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from typing import Any

from bamstudio.errors import Advice, ErrorCode


def _ignore(_message: str) -> None:
    pass


@dataclass(frozen=True)
class ReadOptions:
    """Read options say how to interpret an event file: its columns, formats, time zone and encoding."""

    type: str | None = None
    type_column: str | None = None
    time_column: str | None = None
    date_column: str | None = None
    time_format: str | None = None
    zone: tzinfo | None = None
    encoding: str | None = None
    decimal_mark: str | None = None
    sheet: str | None = None
    step_columns: tuple[str, ...] = ()
    """In a table with one row for each case, each of these columns holds the time of a step."""
    fields_by_column: Mapping[str, str] = field(default_factory=dict)
    optional_fields: tuple[str, ...] = ()
    """These fields may have no column, and a value that does not fit one of them is left out."""
    saved: "tuple[SavedReading, ...]" = ()
    """These are the project's saved column mappings. The first that matches a file is used."""
    notify: Callable[[str], None] = _ignore
    """This callback receives notices about what is not an error, but may not be what the user meant."""

    advice: Advice = field(default_factory=dict, compare=False)
    """The readers add this advice, worded by the front end, to their errors, notices and unreadable events."""
    muted: tuple[ErrorCode, ...] = ()
    """Notices with these codes are not passed to `notify`."""
    is_one_message: bool = False
    """This is true if the input is accepted whole or not at all, as the body of a request is."""

    def notify_with_advice(self, notice: str, code: ErrorCode) -> None:
        """Pass a notice to `notify`, with the front end's advice."""
        if code not in self.muted:
            self.notify(f"{notice} {self.advice.get(code, '')}".rstrip())

    def problem(self, clause: str, code: ErrorCode) -> str:
        """Return why an event cannot be read, with the front end's advice and without a final full stop."""
        return f"{clause}. {self.advice[code].removesuffix('.')}" if code in self.advice else clause

    def over(self, base: "ReadOptions") -> "ReadOptions":
        """Return these options, with whatever they leave unset taken from `base`."""
        own: dict[str, Any] = {name: value for name, value in vars(self).items() if value}
        if self.type or self.type_column:
            own |= {"type": self.type, "type_column": self.type_column}
        own["fields_by_column"] = {**base.fields_by_column, **self.fields_by_column}
        return replace(base, **own)


@dataclass(frozen=True)
class SavedReading:
    """A saved column mapping holds the options for reading the files that have certain columns."""

    header: tuple[str, ...]
    """The mapping applies to the tables that have these columns."""
    options: ReadOptions
    is_table: bool = True
    """This is false if the mapping is for logs that are not tables.

    It then applies if the first event has the fields in `header`, and no type that the project knows.
    """
