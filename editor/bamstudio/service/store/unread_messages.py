"""This module wraps a broker's unreadable message in a failed event, from which it can be recovered whole."""

from base64 import b64decode, b64encode

from bamstudio.events.event import Event


def unread_event(binding: str, body: bytes, name: str, problem: str) -> Event:
    """Return a failed event that carries an unreadable message and the id of its binding."""
    data = {"binding": binding, "message": body.decode(errors="backslashreplace")}
    if data["message"].encode() != body:
        data["base64"] = b64encode(body).decode()
    return Event(None, None, data, name, problem=problem)


def unread_message(event: Event) -> tuple[str, bytes] | None:
    """Return the binding and the body of the message that an event carries, or None if it carries none."""
    data = event.data
    if not event.problem or event.type or not {"binding", "message"} <= data.keys():
        return None
    return data["binding"], b64decode(data["base64"]) if "base64" in data else data["message"].encode()
