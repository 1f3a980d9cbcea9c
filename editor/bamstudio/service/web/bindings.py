"""The messages that reach inbound bindings by HTTP."""

from typing import Any

from flask import current_app, request

from bamstudio.connectivity.bindings import inbound_bindings
from bamstudio.connectivity.classifiers.classify import ClassifiedMessage, Classifiers
from bamstudio.errors import InputError, quoted, suggestion
from bamstudio.events.event import Event
from bamstudio.project.loading import Project
from bamstudio.service.batches import Batch, Delivery
from bamstudio.service.queries import MissingError
from bamstudio.service.store.stored_events import NOT_STORABLE, is_storable
from bamstudio.service.web.intake import body_of_request
from bamstudio.service.web.routing import route
from bamstudio.service.writer import Writer

RECEIVERS = "BAMSTUDIO_RECEIVERS"
"""The key under which the application keeps its `Receivers`."""


class Receivers:
    def __init__(self, project: Project) -> None:
        bindings = inbound_bindings(project)
        self.classifiers = {each.id: Classifiers(project, each) for each in bindings}
        self.bindings_by_endpoint = {each.endpoint.id: each.id for each in bindings if each.endpoint.kind.is_web}


def read_again(binding: str, body: bytes) -> list[Event] | None:
    """The events in a message that failed, or None if its binding is gone."""
    classifiers = current_app.config[RECEIVERS].classifiers.get(binding)
    if classifiers is None:
        return None
    reading: ClassifiedMessage = classifiers.read(body, binding)
    if not reading.events or not all(map(is_storable, reading.events)):
        problem = reading.problem or (reading.how if reading.is_discarded else NOT_STORABLE)
        raise InputError(f"The binding {binding} makes no event of it: {problem}")
    return reading.events


@route(
    "POST /inbound/<endpoint>",
    "Takes a message for an HTTP endpoint. Gives the counts `accepted`, `duplicates` and `discarded`.",
    body="One message, in the binding's format or for its classifiers.",
)
def send_to_endpoint(writer: Writer, endpoint: str) -> Any:
    receivers = current_app.config[RECEIVERS]
    if (binding := receivers.bindings_by_endpoint.get(endpoint)) is None:
        advice = suggestion(endpoint, receivers.bindings_by_endpoint)
        raise MissingError(f"The model has no HTTP endpoint {quoted(endpoint)} with an inbound binding.{advice}")
    reading = receivers.classifiers[binding].read(body_of_request(), binding)
    problem = reading.problem
    if not problem:
        try:
            batch = Batch(reading.events, delivery=Delivery(binding, [None] if reading.is_discarded else []))
        except ValueError:
            problem = NOT_STORABLE
        else:
            return writer.submit(batch)._asdict() | {"discarded": int(reading.is_discarded)}
    writer.status.bindings[binding].note(f"a message from {request.remote_addr} was refused: {problem}")
    raise InputError(f"Nothing was stored: {problem.rstrip('.')}.")
