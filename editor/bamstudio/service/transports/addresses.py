"""This module resolves an endpoint's address and credentials from the model and the environment.

They may be secret, so they must never be logged or shown.
"""

import os
import re
from base64 import b64encode
from dataclasses import dataclass, field
from urllib.parse import SplitResult, unquote

from bamstudio.connectivity.bindings import Endpoint
from bamstudio.connectivity.outbound.inert_text import one_line
from bamstudio.errors import InputError, shortened
from bamstudio.model.connectivity_kinds import EndpointKind
from bamstudio.network import is_loopback, is_token, split_address

_MAX_PROBLEM_LENGTH = 300
_MIN_SECRET_LENGTH = 9


@dataclass(frozen=True)
class Address:
    """An address is an endpoint's resolved URL, together with the credentials for it."""

    kind: EndpointKind
    parts: SplitResult = field(repr=False)
    user: str
    password: str = field(repr=False)
    token: str = field(repr=False)
    is_private: bool
    """This is true if the URL comes from a variable or is that of a web hook, so that its path may be a secret."""

    @property
    def host(self) -> str:
        return self.parts.hostname or ""

    @property
    def port(self) -> int:
        return self.parts.port or self.kind.ports[self.parts.scheme]

    @property
    def is_encrypted(self) -> bool:
        _, encrypted = self.kind.ports
        return self.parts.scheme == encrypted

    @property
    def basic_login(self) -> str:
        """Return the user and password as HTTP Basic authentication encodes them, or "" if there is no user."""
        return b64encode(f"{self.user}:{self.password}".encode()).decode() if self.user else ""

    @property
    def shows_secrets(self) -> bool:
        """Return whether there is a password or token, and the URL is neither encrypted nor on this machine."""
        return bool(self.password or self.token) and not (self.is_encrypted or is_loopback(self.host))

    def redact(self, problem: str) -> str:
        """Return an error text as one short line without secrets, since a server may repeat what it was sent."""
        hidden = [self.token, self.basic_login, self.password]
        if self.is_private:
            whole = self.parts.path[1:], self.parts.query
            pieces = (piece for piece in re.split("[/&=]", "/".join(whole)) if len(piece) >= _MIN_SECRET_LENGTH)
            hidden += (form for text in (*whole, *pieces) for form in (text, unquote(text)))
        for secret in filter(None, hidden):
            problem = problem.replace(secret, "…")
        return shortened(one_line(problem), _MAX_PROBLEM_LENGTH)


def address_of(endpoint: Endpoint) -> Address:
    """Return the endpoint's address and credentials. Raises `InputError` if they are missing or malformed."""
    schemes = endpoint.kind.ports
    url = _variable(endpoint, endpoint.url_variable).strip() or endpoint.url
    if (parts := split_address(url, *schemes)) is None:
        where = f" in the environment variable {endpoint.url_variable}" if endpoint.url_variable else ""
        forms = " or ".join(f"{scheme}://host:port" for scheme in schemes)
        raise InputError(f"The endpoint {endpoint.id} needs an address like {forms}{where}, in ASCII with no spaces.")
    token = _variable(endpoint, endpoint.token_variable).strip()
    if not is_token(token):
        raise InputError(f"The token in {endpoint.token_variable} may have only ASCII characters, and no spaces.")
    user = endpoint.user or unquote(parts.username or "")
    password = _variable(endpoint, endpoint.password_variable).rstrip("\r\n") or unquote(parts.password or "")
    if not f"{user}{password}".isprintable():
        raise InputError(f"The user or the password of the endpoint {endpoint.id} has a control character.")
    bare = parts._replace(netloc=parts.netloc.rpartition("@")[2])
    return Address(endpoint.kind, bare, user, password, token, endpoint.is_secret)


def _variable(endpoint: Endpoint, name: str) -> str:
    if name and not os.environ.get(name, "").strip():
        raise InputError(f"The endpoint {endpoint.id} needs the environment variable {name}, which is not set.")
    return os.environ[name] if name else ""
