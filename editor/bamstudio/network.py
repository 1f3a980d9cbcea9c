"""This module holds the HTTP client and the checks of addresses that the service and the gateway share."""

import ipaddress
import ssl
import urllib.error
import urllib.request
from collections.abc import Mapping
from http.client import HTTPException
from typing import NamedTuple
from urllib.parse import SplitResult, urlsplit

SUCCESSES = range(200, 300)
_MAX_RESPONSE_BYTES = 10_000


class HttpResponse(NamedTuple):
    """This class holds the status of an HTTP response and the beginning of its body."""

    status: int
    text: str
    retry_after: int
    """This is the pause that the server asks for, in seconds, or zero if it asks for none."""


class Poster:
    """This HTTP client posts to one URL. It follows no redirect, so that a token goes only where it was meant to."""

    def __init__(self, url: str, headers: Mapping[str, str], *, reads_successes: bool = True) -> None:
        self._reads_successes = reads_successes
        self._url, self._headers = url, {"User-Agent": "BAM Studio", **headers}
        self._opener = urllib.request.OpenerDirector()
        self._opener.add_handler(urllib.request.HTTPHandler())
        self._opener.add_handler(urllib.request.UnknownHandler())
        if urlsplit(url).scheme == "https":
            self._opener.add_handler(urllib.request.HTTPSHandler(context=ssl.create_default_context()))
        if not is_loopback(urlsplit(url).hostname or ""):
            self._opener.add_handler(urllib.request.ProxyHandler())

    def post(self, body: bytes, headers: Mapping[str, str], timeout: float) -> HttpResponse:
        """Post a body and return the response, whatever its status. Raise `OSError` if there is no response."""
        request = urllib.request.Request(self._url, body, {**self._headers, **headers})
        try:
            with self._opener.open(request, timeout=timeout) as response:
                pause = response.headers.get("Retry-After", "")[:9]
                is_wanted = self._reads_successes or response.status not in SUCCESSES
                text = response.read(_MAX_RESPONSE_BYTES).decode(errors="replace") if is_wanted else ""
                return HttpResponse(response.status, text, int(pause) if pause.isdecimal() else 0)
        except HTTPException as error:
            raise ConnectionError("the answer is cut short, or is not HTTP") from error


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def split_address(url: str, *schemes: str) -> SplitResult | None:
    """Split a URL, or return None unless it names a host, has one of the schemes and can be sent as it is."""
    try:
        parts = urlsplit(url)
        is_whole = parts.scheme in schemes and (parts.hostname or "").encode("idna") and parts.port != 0
    except ValueError:
        return None
    return parts if is_whole and is_token(url) else None


def is_token(text: str) -> bool:
    """Return whether a text can stand in an HTTP header as one word."""
    return text.isascii() and text.isprintable() and " " not in text


def reason_of(error: BaseException) -> str:
    """Return a clause for a message that says why a connection failed."""
    cause = error.reason if isinstance(error, urllib.error.URLError) else error
    if isinstance(cause, ssl.SSLCertVerificationError):
        return f"its certificate is not trusted ({cause.verify_message.rstrip('.')})"
    if isinstance(cause, TimeoutError):
        return "it does not answer in time"
    return str(getattr(cause, "strerror", None) or cause).rstrip(".")
