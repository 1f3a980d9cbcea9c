"""An endpoint's address is missing or cannot be used: it has the wrong protocol, lacks a host, has an invalid port, or
contains a space or a password. Correct the address. Keep a password in an environment variable, and give the endpoint
the name of that variable.
"""

from collections.abc import Iterator
from urllib.parse import urlsplit

from bamstudio.analysis.findings import Finding
from bamstudio.model import connectivity_kinds as declared
from bamstudio.project.loading import Project

CODE = "CWMMV5060E"


def check(project: Project) -> Iterator[Finding]:
    outbound = project.model.root.of_kind(declared.OUTBOUND_BINDING)
    sent_to = set(map(project.analysis.target, outbound))
    for endpoint in project.model.root.of_kind(*declared.ENDPOINTS):
        kind = declared.ENDPOINTS[endpoint.kind]
        field = kind.url
        url = endpoint.get(field).strip()
        is_needed = not kind.is_web or endpoint in sent_to
        if url and (message := _address_error(url, kind)):
            yield Finding(message, endpoint, field)
        elif is_needed and not (url or endpoint.get(declared.URL_VARIABLE).strip()):
            yield Finding(f"Give an address such as {field.hint}, or a variable that holds one.", endpoint, field)


def _address_error(url: str, kind: declared.EndpointKind) -> str | None:
    """Return what is wrong with the address, if anything. The message never quotes it, as it may hold a secret."""
    field, schemes = kind.url, kind.ports
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:
        return f"The host or the port cannot be read. Write the address like {field.hint}."
    if parts.scheme not in schemes:
        return f"The address must begin with {' or '.join(f'{scheme}://' for scheme in schemes)}."
    if parts.password is not None:
        return "A model must not hold a password. Keep it in an environment variable, and name that."
    if not parts.hostname or port == 0:
        return f"The address lacks a host or a port. Write it like {field.hint}."
    if " " in url or not url.isprintable():
        return "An address has no spaces or line breaks."
    return None
