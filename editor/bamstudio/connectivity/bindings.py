"""This module gives a valid project's bindings and endpoints as plain data.

Environment variables are only named here, and never read.
"""

from dataclasses import dataclass
from datetime import timedelta
from email.utils import getaddresses
from pathlib import Path

from bamstudio.analysis.binding_links import is_hook, sent_rules
from bamstudio.expressions.terms import Term
from bamstudio.expressions.types import Type
from bamstudio.model import connectivity_kinds as declared
from bamstudio.model import written_values
from bamstudio.model.elements import Element
from bamstudio.model.emitted_types import sent_types
from bamstudio.model.metamodel import Field
from bamstudio.project.folders import located_file
from bamstudio.project.loading import Project

_MAX_WINDOW = timedelta(days=1)


@dataclass(frozen=True)
class Endpoint:
    """An endpoint is a place that messages come from or go to. Attributes that the model omits are blank."""

    id: str
    kind: declared.EndpointKind
    url: str = ""
    url_variable: str = ""
    token_variable: str = ""
    user: str = ""
    password_variable: str = ""
    destination: str = ""
    sender: str = ""
    recipients: tuple[str, ...] = ()
    """These are the recipients' mail addresses, without display names."""
    is_secret: bool = False
    """This is true if the address is in a variable or is that of a web hook."""


@dataclass(frozen=True)
class Classifier:
    """A classifier pairs an XPath test with the stylesheet that turns matching messages into events."""

    test: str
    namespaces: tuple[tuple[str, str], ...]
    stylesheet: Path


@dataclass(frozen=True)
class InboundBinding:
    """An inbound binding says how the messages from an endpoint become events."""

    id: str
    format: str
    endpoint: Endpoint
    event_type: str = ""
    """This is the event type for messages that state none."""
    classifiers: tuple[Classifier, ...] = ()
    default_stylesheet: Path | None = None


@dataclass(frozen=True)
class OutboundBinding:
    """An outbound binding says which outbound events go to an endpoint, and in which format."""

    id: str
    format: str
    endpoint: Endpoint
    types: tuple[str, ...] = ()
    """These are the event types to send. If there are none, every outbound event is sent."""
    rules: tuple[str, ...] = ()
    """If there are any, the alerts of other rules than those with these ids are not sent."""
    condition: Term | None = None
    window: timedelta = timedelta(0)
    """After a message, alerts gather for this long, and then go as one message."""
    template: str = ""
    body: str = "json"
    """This says what kind of text the template is."""


def inbound_bindings(project: Project) -> list[InboundBinding]:
    return [
        InboundBinding(
            binding.id,
            binding.choice(declared.INBOUND_FORMAT),
            _endpoint(endpoint, project),
            binding.get(declared.MESSAGE_TYPE).strip(),
            tuple(map(classifier_of, binding.of_kind(declared.CLASSIFIER))),
            _file_if_any(binding, declared.DEFAULT_TRANSFORMATION),
        )
        for binding in project.model.root.of_kind(declared.INBOUND_BINDING)
        if (endpoint := project.analysis.target(binding))
    ]


def outbound_bindings(project: Project) -> list[OutboundBinding]:
    found = (outbound_binding(element, project) for element in project.model.root.of_kind(declared.OUTBOUND_BINDING))
    return list(filter(None, found))


def outbound_binding(element: Element, project: Project) -> OutboundBinding | None:
    """Return what the element of an outbound binding says, or None if it has no endpoint."""
    if (endpoint := project.analysis.target(element)) is None:
        return None
    return OutboundBinding(
        element.id,
        element.choice(declared.OUTBOUND_FORMAT),
        _endpoint(endpoint, project),
        tuple(sent_types(element)),
        tuple(rule.id for rule in sent_rules(element, project.analysis)),
        project.analysis.term(element, declared.SEND_CONDITION),
        grouping_window(element),
        element.get(declared.TEMPLATE).strip(),
        element.choice(declared.TEMPLATE_BODY),
    )


def grouping_window(binding: Element) -> timedelta:
    """Return the time within which a binding groups alerts, or zero. Raises `FieldValueError` if it is invalid."""
    window = written_values.typed(binding, declared.GROUP_WITHIN, Type.DURATION) or timedelta(0)
    if not timedelta(0) <= window <= _MAX_WINDOW:
        raise written_values.FieldValueError("alerts can be grouped for up to a day", binding, declared.GROUP_WITHIN)
    return window


def classifier_of(element: Element) -> Classifier:
    namespaces = tuple((prefix, uri) for prefix, uri in element.node.namespaces.items() if prefix)
    stylesheet = located_file(element, declared.TRANSFORMATION)
    return Classifier(element.get(declared.CLASSIFIER_TEST).strip(), namespaces, stylesheet)


def _file_if_any(element: Element, field: Field) -> Path | None:
    return located_file(element, field) if element.get(field).strip() else None


def _endpoint(element: Element, project: Project) -> Endpoint:
    given = {field.attribute: text.strip() for field, text in element.texts.items()}
    return Endpoint(
        element.id,
        declared.ENDPOINTS[element.kind],
        given.get("url", ""),
        given.get("urlVariable", ""),
        given.get("tokenVariable", ""),
        given.get("user", ""),
        given.get("passwordVariable", ""),
        given.get("destination", ""),
        given.get("from", ""),
        tuple(address for _, address in getaddresses([given.get("to", "")]) if address),
        bool(given.get("urlVariable")) or is_hook(element, project.analysis),
    )
