"""What a user can say about how to read event files."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import tzinfo


@dataclass(frozen=True)
class ReadOptions:
    type: str | None = None
    type_column: str | None = None
    time_column: str | None = None
    time_format: str | None = None
    zone: tzinfo | None = None
    encoding: str | None = None
    decimal_mark: str | None = None
    sheet: str | None = None
    fields_by_column: Mapping[str, str] = field(default_factory=dict)
    notify: Callable[[str], None] = lambda _message: None
    """Told of what is no error, but may not be what the user meant."""
