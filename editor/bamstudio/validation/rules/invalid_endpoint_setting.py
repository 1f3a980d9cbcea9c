"""An endpoint has an environment variable name, a user, a destination or a mail address that cannot be used as it is
written. Correct the field as the message says. A field for a variable takes the name of the variable, never the secret
itself.
"""

import re
from collections.abc import Callable, Iterator
from email.utils import getaddresses

from bamstudio.analysis.findings import Finding
from bamstudio.errors import quoted
from bamstudio.model import connectivity_kinds as declared
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field
from bamstudio.project.loading import Project

CODE = "CWMMV5061E"
_VARIABLE = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_MAIL_ADDRESS = re.compile(r"[\w.!#$%&'*+/=?^`{|}~-]+@[\w-]+(\.[\w-]+)*", re.ASCII)


def check(project: Project) -> Iterator[Finding]:
    for endpoint in project.model.root.of_kind(*declared.ENDPOINTS):
        for field, written in endpoint.texts.items():
            text = written.strip()
            if text and field in _CHECKS and (message := _CHECKS[field](text)):
                yield Finding(message, endpoint, field)
        if _lacks_user(endpoint):
            yield Finding("A password needs a user.", endpoint, declared.USER)


def _lacks_user(endpoint: Element) -> bool:
    url = endpoint.get(declared.ENDPOINTS[endpoint.kind].url)
    may_name_user = endpoint.get(declared.URL_VARIABLE).strip() or "@" in url
    has_password = _VARIABLE.fullmatch(endpoint.get(declared.PASSWORD_VARIABLE).strip())
    return bool(has_password) and not (may_name_user or endpoint.get(declared.USER).strip())


def _variable(text: str) -> str | None:
    """Return an error unless the text is a variable's name. The error never quotes the text, which may be a secret."""
    if _VARIABLE.fullmatch(text):
        return None
    return "Give the name of an environment variable, not its value: letters, digits and _, as in BROKER_PASSWORD."


def _one_line(text: str) -> str | None:
    return None if text.isprintable() else "This must be one line, without control characters."


def _destination(text: str) -> str | None:
    if text.rstrip("/") in ("/queue", "/topic", ""):
        return f"The destination lacks a name, as in {declared.DESTINATION.hint}."
    return _one_line(text)


def _recipients(text: str) -> str | None:
    addresses = [address for _, address in getaddresses([text.rstrip(", ")])]
    if (
        addresses
        and all(map(_MAIL_ADDRESS.fullmatch, addresses))
        and text.count("@") == len(addresses)
        and ";" not in text
    ):
        return _one_line(text)
    return f"{quoted(text)} cannot be mailed. Write addresses like desk@example.org, with commas between them."


def _sender(text: str) -> str | None:
    return "Mail has one sender." if text.count("@") > 1 else _recipients(text)


_CHECKS: dict[Field, Callable[[str], str | None]] = {
    **dict.fromkeys((declared.URL_VARIABLE, declared.TOKEN_VARIABLE, declared.PASSWORD_VARIABLE), _variable),
    declared.USER: _one_line,
    declared.DESTINATION: _destination,
    declared.SENDER: _sender,
    declared.RECIPIENTS: _recipients,
}
