"""What a user can say about how to read event files."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from typing import Any

from bamstudio.errors import Advice, ErrorCode


def _ignore(_message: str) -> None:
    pass


@dataclass(frozen=True)
class ReadOptions:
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
    """Of a table with one row for each case: those that hold the time of a step."""
    fields_by_column: Mapping[str, str] = field(default_factory=dict)
    optional_fields: tuple[str, ...] = ()
    """Their columns may be missing, and a value that does not fit is left out."""
    saved: "tuple[SavedReading, ...]" = ()
    notify: Callable[[str], None] = _ignore
    """Told of what is no error, but may not be what the user meant."""

    advice: Advice = field(default_factory=dict, compare=False)
    """The front end words this, and the readers add it to their errors, notices and unreadable events."""
    muted: tuple[ErrorCode, ...] = ()
    """Notices with these codes are not passed to `notify`."""
    is_one_message: bool = False
    """The input is taken whole or not at all, as the body of a request is."""

    def tell(self, notice: str, code: ErrorCode) -> None:
        """Pass a notice to `notify`, with the front end's advice."""
        if code not in self.muted:
            self.notify(f"{notice} {self.advice.get(code, '')}".rstrip())

    def problem(self, clause: str, code: ErrorCode) -> str:
        """Return why an event cannot be read, with the front end's advice and without a final full stop."""
        return f"{clause}. {self.advice[code].removesuffix('.')}" if code in self.advice else clause

    def over(self, base: "ReadOptions") -> "ReadOptions":
        """What these options leave open is taken from `base`."""
        own: dict[str, Any] = {name: value for name, value in vars(self).items() if value}
        if self.type or self.type_column:
            own |= {"type": self.type, "type_column": self.type_column}
        own["fields_by_column"] = {**base.fields_by_column, **self.fields_by_column}
        return replace(base, **own)


@dataclass(frozen=True)
class SavedReading:
    header: tuple[str, ...]
    """It applies to the tables that have these columns."""
    options: ReadOptions
    is_table: bool = True
    """Otherwise it applies to the other logs whose first event has these fields, and no type that the project knows."""
