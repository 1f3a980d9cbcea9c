"""The routes of inbound HTTP endpoints."""

from typing import Any

from flask import current_app, request

from bamstudio.errors import InputError, quoted, suggestion
from bamstudio.project.classifying import Classifiers
from bamstudio.project.connectivity import HTTP, inbound_bindings
from bamstudio.project.loading import Project
from bamstudio.service.batches import Batch, Delivery
from bamstudio.service.desk import Desk
from bamstudio.service.questions import MissingError
from bamstudio.service.store.stored_events import NOT_STORABLE
from bamstudio.service.web.intake import body_of_request
from bamstudio.service.web.routing import route

RECEIVERS = "BAMSTUDIO_RECEIVERS"
"""The key under which the application keeps `receivers_of`."""


def receivers_of(project: Project) -> dict[str, tuple[str, Classifiers]]:
    """The binding's id and its classifiers, for each endpoint."""
    bindings = (each for each in inbound_bindings(project) if each.endpoint.kind == HTTP)
    return {each.endpoint.id: (each.id, Classifiers(project, each)) for each in bindings}


@route(
    "POST /inbound/<endpoint>",
    "Takes a message for an HTTP endpoint. Gives the counts `accepted`, `duplicates` and `discarded`.",
    body="One message, in the binding's format or for its classifiers.",
)
def send_to_endpoint(desk: Desk, endpoint: str) -> Any:
    receivers = current_app.config[RECEIVERS]
    if endpoint not in receivers:
        advice = suggestion(endpoint, receivers)
        raise MissingError(f"The model has no HTTP endpoint {quoted(endpoint)} with an inbound binding.{advice}")
    binding, classifiers = receivers[endpoint]
    reading = classifiers.read(body_of_request(), binding)
    problem = reading.problem
    if not problem:
        try:
            batch = Batch(reading.events, delivery=Delivery(binding, [None] * reading.is_discarded))
        except ValueError:
            problem = NOT_STORABLE
        else:
            return desk.submit(batch)._asdict() | {"discarded": int(reading.is_discarded)}
    desk.status.bindings[binding].note(f"a message from {request.remote_addr} was refused: {problem}")
    raise InputError(f"Nothing was stored: {problem.rstrip('.')}.")
