"""This module keeps a bad value in an optional field from failing its event."""

from collections.abc import Iterator

from bamstudio.events.catalog import Catalog
from bamstudio.events.conversion import convert
from bamstudio.events.event import Event
from bamstudio.events.readers.options import ReadOptions
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.types import Type


def without_invalid_optional_values(events: Iterator[Event], options: ReadOptions, catalog: Catalog) -> Iterator[Event]:
    """Return the events, with each optional field emptied if its value is not of the field's type."""
    return _emptied(events, options, catalog) if options.optional_fields else events


def left_empty(field: str, type_: Type) -> str:
    """Return the reason of the notice about a value that was left out."""
    return f"a value is not {type_.with_article}, so {field} is left empty."


def _emptied(events: Iterator[Event], options: ReadOptions, catalog: Catalog) -> Iterator[Event]:
    for event in events:
        definition = catalog.find(event.type)
        fields = definition.fields if definition else {}
        for name in (optional for optional in options.optional_fields if optional in fields):
            try:
                convert(fields[name].type, event.data.get(name))
            except EvaluationError:
                event.data[name] = None
                options.note(left_empty(name, fields[name].type), [event.source], 1)
        yield event
