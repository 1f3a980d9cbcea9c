"""This module declares the endpoints and bindings that join a service to other systems."""

from dataclasses import dataclass

from bamstudio.model import rule_kinds
from bamstudio.model.declaring import listed
from bamstudio.model.fields import file_field
from bamstudio.model.metamodel import Field, FieldKind, Group, Kind


def _url(help_text: str, hint: str) -> Field:
    return Field("Address", FieldKind.TEXT, help_text, "url", hint=hint)


def _variable(label: str, holding: str, attribute: str) -> Field:
    return Field(label, FieldKind.TEXT, f"The name of an environment variable that holds {holding}.", attribute)


def _endpoint(*tags: str) -> Field:
    return Field("Endpoint", FieldKind.REFERENCE, "", "endpoint", is_required=True, targets=tags, is_from_root=True)


def _stylesheet(label: str, help_text: str, attribute: str, is_required: bool) -> Field:
    return file_field(label, help_text, attribute, ".xsl", ".xslt", is_required=is_required)


HTTP_URL = _url("Where outbound events are posted. Inbound ones need none.", "https://example.org/alerts")
BROKER_URL = _url(
    "The broker's STOMP connector; stomp+ssl:// for TLS. A path names a virtual host.", "stomp://localhost:61613"
)
MAIL_URL = _url("The mail server; smtps:// for TLS from the start.", "smtp://localhost:25")
URL_VARIABLE = _variable("Address variable", "the address, if that is a secret, as a web hook's is", "urlVariable")
TOKEN_VARIABLE = _variable("Token variable", "a bearer token to send", "tokenVariable")
USER = Field("User", FieldKind.TEXT, "If the server asks for one.", "user")
PASSWORD_VARIABLE = _variable("Password variable", "the password", "passwordVariable")
DESTINATION = Field("Destination", FieldKind.TEXT, "", "destination", hint="/queue/payments", is_required=True)
SENDER = Field("From", FieldKind.TEXT, "", "from", hint="monitor@example.org", is_required=True)
RECIPIENTS = Field("To", FieldKind.TEXT, "Addresses, with commas between them.", "to", is_required=True)


@dataclass(frozen=True)
class EndpointKind:
    """An endpoint kind holds all that differs between HTTP, JMS and mail, except for the code that talks to them."""

    name: str
    """This is the name of the module in `service/transports` that talks to such endpoints."""
    element: Kind
    url: Field
    ports: dict[str, int]
    """This gives the usual port of the plain scheme, and then that of the encrypted one."""
    glyph: str
    sentence: str
    """This is the template that describes an endpoint. `{address}` and attribute names stand for their values."""
    is_inbound: bool = True
    """If this is true, an inbound binding can take messages from such an endpoint."""
    is_web: bool = False
    """If this is true, messages come as requests to the service. Otherwise the service connects and fetches them."""
    upgrades_to_tls: bool = False
    """If this is true, the connection is encrypted before a password is sent, even with the plain scheme."""


ENDPOINT_KINDS = (
    EndpointKind(
        "http",
        listed(
            "bs:httpEndpoint",
            "HTTP endpoint",
            "A system that posts messages to the service, or that the service posts to.",
            HTTP_URL,
            URL_VARIABLE,
            TOKEN_VARIABLE,
        ),
        HTTP_URL,
        {"http": 80, "https": 443},
        "web",
        "is sent outbound events at {address}",
        is_web=True,
    ),
    EndpointKind(
        "jms",
        listed(
            "bs:jmsEndpoint",
            "JMS endpoint",
            "A queue or a topic of a message broker.",
            BROKER_URL,
            URL_VARIABLE,
            DESTINATION,
            USER,
            PASSWORD_VARIABLE,
        ),
        BROKER_URL,
        {"stomp": 61613, "stomp+ssl": 61614},
        "tray-full",
        "the destination {destination} of the broker at {address}",
    ),
    EndpointKind(
        "mail",
        listed(
            "bs:mailEndpoint",
            "Mail endpoint",
            "People who get alerts by e-mail.",
            MAIL_URL,
            URL_VARIABLE,
            SENDER,
            RECIPIENTS,
            USER,
            PASSWORD_VARIABLE,
        ),
        MAIL_URL,
        {"smtp": 25, "smtps": 465},
        "at",
        "mail to {to}, through the server at {address}",
        is_inbound=False,
        upgrades_to_tls=True,
    ),
)
ENDPOINTS = {kind.element: kind for kind in ENDPOINT_KINDS}
"""This gives the endpoint kind for each kind of element that is an endpoint."""

INBOUND_ENDPOINT = _endpoint(*(kind.element.tag for kind in ENDPOINT_KINDS if kind.is_inbound))
INBOUND_FORMAT = Field(
    "Message format",
    FieldKind.CHOICE,
    "A message in this format is an event as it stands. Any other goes to the classifiers.",
    "format",
    choices={"json": "JSON", "cbe": "Common Base Event", "xml": "XML that the model reads"},
)
MESSAGE_TYPE = Field(
    "Event type", FieldKind.EVENT_TYPE, "For messages that state none.", "eventType", hint="The message's own"
)
CLASSIFIER_TEST = Field("If", FieldKind.TEXT, "XPath 1.0 on the message.", "test", hint="/payment", is_required=True)
TRANSFORMATION = _stylesheet("Transform with", "An XSLT 1.0 file that gives the event.", "transformation", True)
DEFAULT_TRANSFORMATION = _stylesheet(
    "Otherwise transform with", "Without one, such a message is discarded and counted.", "defaultTransformation", False
)
CLASSIFIER = Kind("bs:classifier", "Classifier", "", [CLASSIFIER_TEST, TRANSFORMATION])
INBOUND_BINDING = listed(
    "bs:inboundBinding",
    "Inbound binding",
    "Turns the messages of an endpoint into events.",
    INBOUND_ENDPOINT,
    INBOUND_FORMAT,
    MESSAGE_TYPE,
    Group("Classifiers", (CLASSIFIER,), "The first that matches chooses the transformation."),
    DEFAULT_TRANSFORMATION,
)

OUTBOUND_ENDPOINT = _endpoint(*(kind.tag for kind in ENDPOINTS))
OUTBOUND_FORMAT = Field(
    "Message format",
    FieldKind.CHOICE,
    "",
    "format",
    choices={
        "json": "JSON (CloudEvents)",
        "cbe": "Common Base Event",
        "text": "Text for people",
        "slack": "Slack",
        "teams": "Microsoft Teams",
        "template": "A template of your own",
    },
)
EVENT_FORMATS = ("json", "cbe")
"""A message in one of these formats is exactly one event."""
CHAT_FORMATS = ("slack", "teams")
HOOK_FORMATS = (*CHAT_FORMATS, "template")
TEMPLATE_BODY = Field(
    "Body",
    FieldKind.CHOICE,
    "Values are escaped to suit it.",
    "body",
    choices={"json": "JSON", "form": "Form (name=value&…)", "text": "Plain text"},
)
TEMPLATE = Field(
    "Template",
    FieldKind.PROSE,
    "{{$text}} is the alert in words, {{$link}} its case, and {{name}} one of its fields.",
    None,
    ("bs:template",),
    hint='{"content": "{{$text}} {{$link}}"}',
)
SEND_CONDITION = Field("Only if", FieldKind.EXPRESSION, "A condition on the alert's fields.", "if")
GROUP_WITHIN = Field(
    "Group within",
    FieldKind.TEXT,
    "The first alert goes at once. Those that follow within this time, such as 5 min, go as one message.",
    "groupWithin",
    hint="Each alert is a message",
)
SENT_RULE = Field(
    "Rule",
    FieldKind.REFERENCE,
    "",
    "ref",
    is_required=True,
    targets=tuple(kind.tag for kind in rule_kinds.RULES),
    is_from_root=True,
)
SENDS_RULE = Kind("bs:sendsRule", "Rule", "", [SENT_RULE])
SENT_TYPE = Field("Event type", FieldKind.EVENT_TYPE, "", "eventType", is_required=True)
SENDS = Kind("bs:sends", "Event type", "", [SENT_TYPE])
OUTBOUND_BINDING = listed(
    "bs:outboundBinding",
    "Outbound binding",
    "Sends outbound events to an endpoint.",
    OUTBOUND_ENDPOINT,
    OUTBOUND_FORMAT,
    TEMPLATE_BODY,
    TEMPLATE,
    GROUP_WITHIN,
    SEND_CONDITION,
    Group("Sends", (SENDS,), "With no types and no rules, it sends everything."),
    Group("Rules", (SENDS_RULE,), "With any, it sends the alerts of no other rule."),
)
BINDINGS = (INBOUND_BINDING, OUTBOUND_BINDING)
