"""This module handles the messages that reach inbound bindings by HTTP."""

from flask import current_app, request

from bamstudio.connectivity.bindings import inbound_bindings
from bamstudio.connectivity.classifiers.classify import ClassifiedMessage, Classifiers
from bamstudio.connectivity.classifiers.xml_view import is_xml
from bamstudio.document.encoding import as_utf8
from bamstudio.errors import InputError, quoted, suggestion
from bamstudio.events.event import SOURCE, Event
from bamstudio.events.fields import PREDEFINED_DATA, envelope_id
from bamstudio.project.loading import Project
from bamstudio.service.api import Acceptance
from bamstudio.service.batches import Batch, Delivery
from bamstudio.service.queries import MissingError
from bamstudio.service.roles import Role
from bamstudio.service.store.stored_events import NOT_STORABLE, is_storable
from bamstudio.service.web.cloud_events import binary_event
from bamstudio.service.web.intake import body_of_request
from bamstudio.service.web.routing import route
from bamstudio.service.writer import Writer

RECEIVERS = "BAMSTUDIO_RECEIVERS"
"""The application's configuration keeps its `Receivers` under this key."""


class Receivers:
    """This holds the classifiers of every inbound binding, and the binding of every HTTP endpoint."""

    def __init__(self, project: Project) -> None:
        bindings = inbound_bindings(project)
        self.classifiers = {binding.id: Classifiers(project, binding) for binding in bindings}
        self.bindings_by_endpoint = {
            binding.endpoint.id: binding.id for binding in bindings if binding.endpoint.kind.is_web
        }


def read_again(binding: str, body: bytes) -> list[Event] | None:
    """Classify a failed message again and return its events, or None if its binding is gone."""
    classifiers = current_app.config[RECEIVERS].classifiers.get(binding)
    if classifiers is None:
        return None
    classified: ClassifiedMessage = classifiers.read(body, binding)
    if not classified.events or not all(map(is_storable, classified.events)):
        problem = classified.problem or (classified.how if classified.is_discarded else NOT_STORABLE)
        raise InputError(f"The binding {binding} makes no event of it: {problem}")
    return classified.events


@route(
    "POST /inbound/<endpoint>",
    "Takes a message for an HTTP endpoint. Gives the counts `accepted`, `duplicates` and `discarded`.",
    body="One message, in the binding's format or for its classifiers.",
    role=Role.SEND,
)
def send_to_endpoint(writer: Writer, endpoint: str) -> Acceptance:
    receivers = current_app.config[RECEIVERS]
    if (binding := receivers.bindings_by_endpoint.get(endpoint)) is None:
        advice = suggestion(endpoint, receivers.bindings_by_endpoint)
        raise MissingError(f"The model has no HTTP endpoint {quoted(endpoint)} with an inbound binding.{advice}")
    classified = _classified(receivers.classifiers[binding], binding)
    problem = classified.problem
    if not problem:
        try:
            batch = Batch(classified.events, delivery=Delivery(binding, [None] if classified.is_discarded else []))
        except ValueError:
            problem = NOT_STORABLE
        else:
            return Acceptance(*writer.send(batch), discarded=int(classified.is_discarded))
    writer.status.bindings[binding].note(f"a message from {request.remote_addr} was refused: {problem}")
    raise InputError(f"Nothing was stored: {problem.rstrip('.')}.")


def _classified(classifiers: Classifiers, binding: str) -> ClassifiedMessage:
    """Classify the request. Of a CloudEvent in binary mode that matches nothing, the XML in its body is tried too."""
    classified = classifiers.read(body_of_request(), binding)
    envelope = binary_event() if classified.matches_nothing else None
    if not (envelope and isinstance(envelope["data"], str) and is_xml(envelope["data"])):
        return classified
    classified = classifiers.read(as_utf8(envelope["data"]), binding)
    for position, event in enumerate(classified.events if "id" in envelope else ()):
        if not envelope_id(extra := event.extra or {}):
            named = extra.get(PREDEFINED_DATA, {}) | {"globalInstanceId": f"{envelope['id']}/{position}"}
            event.extra = extra | {PREDEFINED_DATA: named, SOURCE: envelope.get("source", "")}
    return classified
