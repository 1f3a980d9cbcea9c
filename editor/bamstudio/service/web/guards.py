"""This module decides which requests the service accepts, by their origin, host and token."""

import hmac
from urllib.parse import urlsplit

from flask import request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Forbidden, Unauthorized

from bamstudio.network import is_loopback
from bamstudio.service.roles import Role

TOKEN_VARIABLE = "BAMSTUDIO_TOKEN"
_OPEN_PATHS = ("/health",)


def guard(token: str) -> None:
    """Reject a request that comes from another web origin or lacks the token.

    If no token is set, only requests addressed to a loopback host are accepted.
    """
    origin = request.headers.get("Origin")
    if origin is not None and origin.partition("://")[2].lower() != request.headers.get("Host", "").lower():
        raise Forbidden("Requests from another web origin are refused.")
    if not token:
        # With DNS rebinding, a web page points its own name at 127.0.0.1 and so passes the origin check.
        if not is_loopback(urlsplit(f"//{request.host}").hostname or ""):
            raise Forbidden("Without a token, the service answers only to localhost and loopback addresses.")
    elif request.path not in _OPEN_PATHS:
        given = request.authorization
        secret = (given.token or given.password or "") if given else ""
        if not hmac.compare_digest(secret.encode(), token.encode()):
            raise Unauthorized(
                "Give the service's token, as a bearer token or as the password.",
                www_authenticate=WWWAuthenticate("basic", {"realm": "BAM Studio"}),
            )


def person() -> str:
    """Return the name of the person behind the request. Call it on the request's thread, not on the writer's."""
    return (request.authorization and request.authorization.username) or "local"


def may(role: Role) -> bool:
    """Tell whether the caller has a role, so that a page can leave out the controls that would be refused."""
    return role in Role.ADMIN.included
