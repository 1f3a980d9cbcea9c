"""This module decides which requests the service accepts, by their origin, host and token, and who makes them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple
from urllib.parse import urlsplit

from flask import g, request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Forbidden, HTTPException, Unauthorized

from bamstudio.network import is_loopback
from bamstudio.service.roles import Role
from bamstudio.service.tokens import SINGLE_VARIABLE, Token, find_token

_MAX_NAME_LENGTH = 60


class _Caller(NamedTuple):
    """A caller is whoever makes a request, with the roles that the request has."""

    name: str
    roles: frozenset[Role]


_NOBODY = _Caller("", frozenset())


def guard(tokens: Sequence[Token], roles: Mapping[str, Role | None]) -> None:
    """Reject a request that comes from another web origin, or lacks the role that `roles` gives for its endpoint.

    If no token is set, only requests addressed to a loopback host are accepted.
    """
    origin = request.headers.get("Origin")
    if origin is not None and origin.partition("://")[2].lower() != request.headers.get("Host", "").lower():
        raise Forbidden("Requests from another web origin are refused.")
    given = request.authorization
    if not tokens:
        # With DNS rebinding, a web page points its own name at 127.0.0.1 and so passes the origin check.
        if not is_loopback(urlsplit(f"//{request.host}").hostname or ""):
            raise Forbidden("Without a token, the service answers only to localhost and loopback addresses.")
        g.caller = _Caller(_typed_name() or "local", Role.ADMIN.included)
        return
    needed = roles[request.endpoint] if request.endpoint else None
    if request.endpoint and not needed:
        return
    token = find_token(tokens, (given.token or given.password or "") if given else "")
    if token is None:
        wanted = f" This needs the role {needed}." if needed else ""
        raise _asking(f"Give the service's token, as a bearer token or as the password.{wanted}")
    g.caller = _Caller(_name(token, tokens), _roles(token))
    if needed and not may(needed):
        raise _refusal(token, needed)


def person() -> str:
    """Return the name of the person behind the request. Call it on the request's thread, not on the writer's."""
    return _caller().name


def may(role: Role) -> bool:
    """Tell whether the caller has a role, so that a page can leave out the controls that would be refused."""
    return role in _caller().roles


def _caller() -> _Caller:
    caller: _Caller = g.get("caller", _NOBODY)
    return caller


def _is_password() -> bool:
    return request.authorization is not None and request.authorization.type == "basic"


def _roles(token: Token) -> frozenset[Role]:
    """Return what a token may do in this request.

    A browser keeps a password and adds it to any request by itself, so a password never administers. Some web hooks
    can only give a password, so it does send events, unless the header `Origin` shows that a browser is posting.
    """
    if not _is_password():
        return token.role.included
    return token.role.included - ({Role.ADMIN, Role.SEND} if "Origin" in request.headers else {Role.ADMIN})


def _refusal(token: Token, needed: Role) -> HTTPException:
    if needed in token.role.included:
        return Forbidden(
            f"This needs the role {needed}, which a page's password does not give. "
            "Send the token in the header Authorization: Bearer."
        )
    message = f"This needs the role {needed}, but the token has the role {token.role}."
    # After a 403, a browser would keep the useless password until it is closed.
    is_opening_a_page = _is_password() and request.method == "GET" and "text/html" in request.headers.get("Accept", "")
    return _asking(message) if is_opening_a_page and not may(Role.VIEW) else Forbidden(message)


def _asking(message: str) -> Unauthorized:
    return Unauthorized(message, www_authenticate=WWWAuthenticate("basic", {"realm": "BAM Studio"}))


def _name(token: Token, tokens: Sequence[Token]) -> str:
    """Return the token's name, the typed name, or both, such that nobody can pass for the holder of a named token."""
    own = token.name or ("single token" if token.variable == SINGLE_VARIABLE else f"{token.role} token")
    typed, given = _typed_name(), request.authorization
    assert given
    has_secret = (given.password or "") in (given.username or "") or find_token(tokens, (given.username or "").strip())
    if not typed or has_secret or typed.lower() == own:
        return own
    is_misleading = "(" in typed or typed.lower().endswith(" token") or any(typed.lower() == t.name for t in tokens)
    return f"{typed} ({own})" if token.name or is_misleading else typed


def _typed_name() -> str:
    name = (request.authorization.username or "") if request.authorization and _is_password() else ""
    words = "".join(letter if letter.isprintable() else " " for letter in name).split()
    return " ".join(words)[:_MAX_NAME_LENGTH].strip()
