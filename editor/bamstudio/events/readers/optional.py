"""This module keeps a bad value in an optional field from failing its event."""

from collections.abc import Iterator

from bamstudio.events.catalog import Catalog
from bamstudio.events.conversion import convert
from bamstudio.events.event import Event
from bamstudio.events.readers.options import ReadOptions
from bamstudio.expressions.errors import EvaluationError


def without_invalid_optional_values(events: Iterator[Event], options: ReadOptions, catalog: Catalog) -> Iterator[Event]:
    """Return the events, with each optional field emptied if its value is not of the field's type."""
    return _emptied(events, options, catalog) if options.optional_fields else events


def _emptied(events: Iterator[Event], options: ReadOptions, catalog: Catalog) -> Iterator[Event]:
    mentioned = set()
    for event in events:
        definition = catalog.find(event.type)
        fields = definition.fields if definition else {}
        for name in (optional for optional in options.optional_fields if optional in fields):
            try:
                convert(fields[name].type, event.data.get(name))
            except EvaluationError as error:
                event.data[name] = None
                if name not in mentioned:
                    mentioned.add(name)
                    options.notify(f"{event.source}: {error}, so {name} is left empty, here and in rows like it.")
        yield event
