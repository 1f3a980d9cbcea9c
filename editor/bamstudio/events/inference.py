"""This module infers event definitions from sample events."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from typing import Any

from bamstudio.errors import InputError
from bamstudio.events.catalog import Catalog
from bamstudio.events.conversion import convert
from bamstudio.events.definitions import FIELD_TYPES, EventDefinition, FieldDefinition
from bamstudio.events.event import Event
from bamstudio.events.readers.event_file import EventFile
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.read import read_events
from bamstudio.expressions.errors import EvaluationError

_EVENTS_READ = 2000
CODE = re.compile(r"\+.*|0\d+|.*[A-Za-z].*")
"""This matches codes such as `007` or `+44`, which could be read as numbers but would be changed by that."""
_FROM_TEXT = ("long", "double", "boolean", "dateTime", "date", "duration")


def infer_definitions(file: EventFile, usual_name: str) -> list[EventDefinition]:
    """Infer a definition for each event type in the file's first events.

    Events that state no type get `usual_name`. Raise `InputError` if there is no event.
    """
    try:
        events = _sample(file, ReadOptions(row_limit=_EVENTS_READ))
    except InputError:
        events = _sample(file, ReadOptions(type=usual_name, row_limit=_EVENTS_READ))
    return definitions_of(events, usual_name, is_json(file))


def is_json(file: EventFile) -> bool:
    """Tell whether a file is JSON, which tells numbers from text by itself: a number in quotes is meant as text."""
    return file.beginning().lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"{", b"["))


def definitions_of(events: Iterable[Event], usual_name: str, is_typed: bool) -> list[EventDefinition]:
    """Infer a definition for each type among the events, in the order in which the types first occur."""
    by_type = defaultdict(list)
    for event in events:
        by_type[event.type or usual_name].append(own_data(event))
    return [EventDefinition(name, fields=_fields(records, is_typed)) for name, records in by_type.items()]


def _sample(file: EventFile, options: ReadOptions) -> list[Event]:
    with closing(read_events(file, options, Catalog())) as reader:
        events = list(islice(reader, _EVENTS_READ))
    if good := [event for event in events if event.problem is None and event.data]:
        return good
    if bad := next((event for event in events if event.problem), None):
        raise InputError(f"The event cannot be read: {bad.problem}.", file.name, bad.line)
    raise InputError("There is no event with fields here. For XML with a schema, import the schema instead.")


def own_data(event: Event) -> dict[str, Any]:
    """Return an event's data without the type and time members that a flat record has."""
    return {
        name: value
        for name, value in event.data.items()
        if not (name.lower() == "time" and event.time and not _is_amount(value))
        and not (name.lower() == "type" and value == event.type)
    }


def _is_amount(value: Any) -> bool:
    """Tell whether a value is a number too small to be a moment, such as the time that a request took."""
    return isinstance(value, int | Decimal) and value < 10**8


def _fields(records: Iterable[dict[str, Any]], is_typed: bool) -> dict[str, FieldDefinition]:
    by_name = defaultdict(list)
    for record in records:
        for name, value in record.items():
            if name and (value is not None or is_typed):
                by_name[path_name(name)].append(value)
    return {name: _field(name, values, is_typed) for name, values in by_name.items()}


def _field(name: str, found: Sequence[Any], is_typed: bool) -> FieldDefinition:
    repeats = any(isinstance(value, list) for value in found)
    values = [
        item for value in found for item in (value if isinstance(value, list) else [value]) if item not in (None, "")
    ]
    if groups := [value for value in values if isinstance(value, dict)]:
        return FieldDefinition(name, "noValue", None, repeats, _fields(groups, is_typed))
    return FieldDefinition(name, fitting_type(values, is_typed), None, repeats)


def fitting_type(values: Sequence[Any], is_typed: bool = False) -> str:
    """Return the name of the first field type that fits all the values, or else `string`."""
    fitting = (name for name in _FROM_TEXT if values and all(_fits(name, value, is_typed) for value in values))
    return next(fitting, "string")


def _fits(type_name: str, value: Any, is_typed: bool) -> bool:
    if type_name in ("long", "double") and isinstance(value, str) and (is_typed or CODE.fullmatch(value)):
        return False
    if type_name == "long" and (isinstance(value, Decimal) or "." in str(value)):
        return False
    if type_name == "boolean":
        return isinstance(value, bool) or (not is_typed and str(value).lower() in ("true", "false"))
    with suppress(EvaluationError):
        return convert(FIELD_TYPES[type_name], value) is not None
    return False


@lru_cache(maxsize=1024)  # It is asked for each field of each sample.
def path_name(name: str) -> str:
    """Turn a name into one that an expression can spell. Readers still match it, as they ignore spaces and the like."""
    joined = re.sub(r"[^\w.-]+", "_", name.strip())
    return joined if re.match(r"[^\W\d]", joined) else f"_{joined}"
