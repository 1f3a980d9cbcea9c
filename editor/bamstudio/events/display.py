"""This module flattens an event's nested fields, for display in tables and messages."""

from collections.abc import Iterator, Mapping
from typing import Any

from bamstudio.expressions.display import readable


def readable_fields(data: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}: {readable(value)}" for name, value in flat_fields(data) if value is not None)


def flat_fields(data: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each value in nested data with its path, such as `items[2]/price`."""
    if isinstance(data, dict):
        for name, value in data.items():
            yield from flat_fields(value, f"{path}/{name}" if path else name)
    elif isinstance(data, list):
        for position, value in enumerate(data, 1):
            yield from flat_fields(value, f"{path}[{position}]")
    else:
        yield path, data
