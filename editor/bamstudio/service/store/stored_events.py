"""This module converts events to and from the form in which a store keeps them."""

from base64 import b64decode, b64encode
from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, func, select

from bamstudio import limits
from bamstudio.events.event import Event
from bamstudio.events.fields import envelope_id
from bamstudio.expressions import lexical
from bamstudio.service.store.schema import INPUTS, from_microseconds, to_microseconds
from bamstudio.service.store.value_json import decode, encode

INPUT = "event"
"""Inside the engine, a stored event has this as its `file`, and its id in the store as its `line`."""
NOT_STORABLE = "the event has text that is not Unicode, or a number of thousands of digits"
_MAX_IDENTITY_LENGTH = 200
_CHUNK = 2_000


def body_of(event: Event) -> str:
    """Return an event as the JSON that the store keeps. Raises `ValueError` if the event is `NOT_STORABLE`."""
    body = {"type": event.type, "time": to_microseconds(event.time), "data": event.data}
    if event.extra:
        body["extra"] = event.extra
    if event.xml:
        body["xml"] = b64encode(event.xml).decode()
    if event.problem is not None:
        body["problem"] = event.problem
    if event.zone:
        body["zone"] = str(event.zone).removeprefix("UTC") or "UTC"
    encoded = encode(body)
    if len(encoded) > limits.NUMBER_DIGITS:
        decode(encoded)  # A number can be too long to read back.
    return encoded.decode()


def with_problem(body: str, problem: str) -> str:
    """Return a stored event that has no time any more, and fails with this problem."""
    stored = decode(body)
    return encode(stored | {"time": None, "problem": problem, "implausible_time": stored["time"]}).decode()


def as_sent(body: str) -> Event:
    """Decode a stored event as it was before `with_problem`, so that it can be judged again."""
    event, stored = event_of(body, 0), decode(body)
    if "implausible_time" in stored:
        event.time, event.problem = from_microseconds(stored["implausible_time"]), None
    return event


def is_storable(event: Event) -> bool:
    try:
        return bool(body_of(event))
    except ValueError:
        return False


def body_of_end(context: str, key: list[Any]) -> str:
    """Return the JSON that the store keeps for the manual end of an instance."""
    return encode({"end": context, "key": key}).decode()


def input_of(body: str, number: int, file: str = INPUT) -> Event | tuple[str, list[Any]]:
    """Decode a stored input, which is either an event or the context and key of a manual end."""
    stored = decode(body)
    if "end" in stored:
        return stored["end"], stored["key"]
    xml = b64decode(stored["xml"]) if "xml" in stored else None
    zone = lexical.parse_zone(stored["zone"]) if "zone" in stored else None
    time = from_microseconds(stored["time"])
    return Event(
        stored["type"], time, stored["data"], file, number, stored.get("extra"), xml, stored.get("problem"), zone
    )


def event_of(body: str, number: int, file: str = INPUT) -> Event:
    """Decode a stored event, and give it `number` as its line."""
    event = input_of(body, number, file)
    assert isinstance(event, Event)
    return event


def identity_of(event: Event) -> str | None:
    """Return an event's source and id as one text by which duplicates are found, or None if it has no id."""
    if not (named := envelope_id(event.extra)):
        return None
    identity = encode(named)
    return identity.decode() if len(identity) <= _MAX_IDENTITY_LENGTH else sha256(identity).hexdigest()


def sendable(event: Event) -> dict[str, Any]:
    """Return an event as a record that the service and `run` can read, with its XML as text."""
    record = {"type": event.type, "time": event.time, "data": event.data}
    record |= {name: value for name, value in (event.extra or {}).items() if value}
    return record | ({"xml": event.xml.decode()} if event.xml else {})


def input_chunks(
    connection: Connection, *conditions: ColumnElement[bool], after: int = 0, last: int = 2**62
) -> Iterator[Sequence[Row[Any]]]:
    """Yield the stored inputs that meet the conditions, in order and in chunks of bounded size."""
    # With a limit in place of an upper bound, PostgreSQL may sort all the rest for each chunk.
    while first := connection.scalar(select(func.min(INPUTS.c.id)).where(INPUTS.c.id > after)):
        if first > last:
            return
        after = min(first + _CHUNK, last)
        chunk = select(INPUTS).where(INPUTS.c.id.between(first, after), *conditions).order_by(INPUTS.c.id)
        if rows := connection.execute(chunk).all():
            yield rows
