"""This module makes the keys by which equal events are found in several files."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from hashlib import blake2b
from typing import Any

from bamstudio.events.catalog import Catalog
from bamstudio.events.conversion import convert_in, in_stored_form
from bamstudio.events.definitions import FieldDefinition, loose_name
from bamstudio.events.event import Event
from bamstudio.expressions.errors import EvaluationError

_ENVELOPE_NAMES = ("type", "time")


def content_of(event: Event, catalog: Catalog) -> str:
    """Return a text that stands for an event's type and fields, whichever format they were read from."""
    definition = catalog.find(event.type)
    declared = {"/".join(map(loose_name, path)): leaf for path, leaf in definition.leaves()} if definition else {}
    values = (
        (name, _plain(value, declared.get(name), event))
        for name, value in _leaves(event.data, "")
        if value not in (None, "") and (name in declared or name not in _ENVELOPE_NAMES)
    )
    return repr((definition.name if definition else event.type, sorted(values), event.xml))


def digest(text: str) -> tuple[int, int]:
    """Return two signed 64-bit numbers that stand for a text, the same in every process."""
    hashed = blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()
    return int.from_bytes(hashed[:8], signed=True), int.from_bytes(hashed[8:], signed=True)


def _leaves(data: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for name, value in data.items():
        path = prefix + loose_name(name).replace(".", "/")
        yield from _leaves(value, f"{path}/") if isinstance(value, dict) else [(path, value)]


def _plain(value: Any, leaf: FieldDefinition | None, event: Event) -> str:
    with suppress(EvaluationError, ArithmeticError):
        value = convert_in(event.zone, leaf.type, value) if leaf else value
        value = in_stored_form(value) if isinstance(value, datetime) else value
    if isinstance(value, Decimal) and value.is_finite():
        text = f"{value:g}"
        return text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text
    return str(value).lower() if isinstance(value, bool) else str(value)
