"""This module reads the events in an HTTP request. If one cannot be read, the whole request is refused."""

import msgspec
from flask import request
from werkzeug.exceptions import RequestEntityTooLarge, UnsupportedMediaType

from bamstudio import limits
from bamstudio.errors import ErrorCode, InputError, quoted
from bamstudio.events.event import Event
from bamstudio.events.readers.event_file import EventBytes
from bamstudio.events.readers.messages import key_like
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.read import read_events
from bamstudio.project.loading import Project
from bamstudio.service.batches import Batch
from bamstudio.service.store.stored_events import NOT_STORABLE
from bamstudio.service.web.cloud_events import binary_event

_NAME = "request"


def body_of_request() -> bytes:
    """Return the current request's body, with a binary-mode CloudEvent converted to its JSON form."""
    if request.content_encoding not in (None, "identity"):
        raise UnsupportedMediaType("Send the body without compression.")
    return msgspec.json.encode(event) if (event := binary_event()) else request.get_data()


def batch_in_request(project: Project, type_name: str | None = None) -> Batch:
    """Return the request's events as a batch. The body decides the format, since curl labels everything as a form."""
    body = body_of_request()
    if not body.removeprefix(b"\xef\xbb\xbf").lstrip().startswith((b"{", b"[", b"<")):
        raise InputError("The body must be JSON, JSON Lines or XML, in UTF-8." if body else "The body is empty.")
    events: list[Event] = []
    stream = project.catalog.find(type_name)
    options = ReadOptions(type=type_name, model_zone=project.model.zone, is_one_message=True)
    for event in read_events(EventBytes(body, _NAME), options, project.catalog):
        if event.problem_code is ErrorCode.EVENT_TOO_LARGE or len(events) == limits.REQUEST_EVENTS:
            too_many = f"the request is over the limit of {limits.REQUEST_EVENTS:,} events"
            raise RequestEntityTooLarge(f"Nothing was stored: {event.problem or too_many}.")
        if event.problem:
            raise InputError(f"Event {len(events) + 1}, line {event.line}: {event.problem}. Nothing was stored.")
        if stream and stream.is_stream and not any(key_like(event.data, name) for name in stream.fields):
            fields = quoted(", ".join(stream.fields), 200)
            raise InputError(
                f"Event {len(events) + 1} has none of the fields {fields} of {stream.name}. Nothing was stored."
            )
        events.append(event)
    try:
        return Batch(events)
    except ValueError as error:
        raise InputError(f"Nothing was stored: {NOT_STORABLE}.") from error
