"""This module holds the HTTP client and the checks of addresses that the service and the gateway share."""

import ipaddress
import math
import ssl
import urllib.error
import urllib.request
from collections.abc import Mapping
from datetime import UTC, datetime
from email.message import Message
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPResponse
from typing import Any, NamedTuple
from urllib.parse import SplitResult, urlsplit

SUCCESSES = range(200, 300)
_MAX_RESPONSE_BYTES = 10_000
_MAX_INTERIM_RESPONSES = 100


class HttpResponse(NamedTuple):
    """This class holds the status of an HTTP response and the beginning of its body."""

    status: int
    text: str
    retry_after: int
    """This is the pause that the server asks for, in seconds, or zero if it asks for none."""


class _FinalResponse(HTTPResponse):
    """This response skips every interim (1xx) response before it. The standard library skips only 100."""

    _skipped = 0

    def _read_status(self) -> tuple[str, int, str]:
        version, status, reason = super()._read_status()  # type: ignore[misc]
        self._skipped += status < HTTPStatus.OK
        if self._skipped > _MAX_INTERIM_RESPONSES:
            raise TimeoutError
        return version, HTTPStatus.CONTINUE if status < HTTPStatus.OK else status, reason


class _Handler(urllib.request.HTTPSHandler, urllib.request.HTTPHandler):
    """This handler opens HTTP and HTTPS connections that read final responses."""

    def do_open(self, http_class: Any, req: urllib.request.Request, **options: Any) -> HTTPResponse:
        def connect(*arguments: Any, **named: Any) -> HTTPConnection:
            connection: HTTPConnection = http_class(*arguments, **named)
            connection.response_class = _FinalResponse
            return connection

        return super().do_open(connect, req, **options)


class Poster:
    """This HTTP client posts to one URL. It follows no redirect, so that a token goes only where it was meant to."""

    def __init__(self, url: str, headers: Mapping[str, str], *, reads_successes: bool = True) -> None:
        self._reads_successes = reads_successes
        self._url, self._headers = url, {"User-Agent": "BAM Studio", **headers}
        self._opener = urllib.request.OpenerDirector()
        context = ssl.create_default_context() if urlsplit(url).scheme == "https" else None
        self._opener.add_handler(_Handler(context=context))
        self._opener.add_handler(urllib.request.UnknownHandler())
        if not is_loopback(urlsplit(url).hostname or ""):
            self._opener.add_handler(urllib.request.ProxyHandler())

    def post(self, body: bytes, headers: Mapping[str, str], timeout: float) -> HttpResponse:
        """Post a body and return the response, whatever its status. Raise `OSError` if there is no response."""
        request = urllib.request.Request(self._url, body, {**self._headers, **headers})
        try:
            with self._opener.open(request, timeout=timeout) as response:
                is_wanted = self._reads_successes or response.status not in SUCCESSES
                text = response.read(_MAX_RESPONSE_BYTES).decode(errors="replace") if is_wanted else ""
                return HttpResponse(response.status, text, _requested_pause(response.headers))
        except HTTPException as error:
            raise ConnectionError("the answer is cut short, or is not HTTP") from error


def _requested_pause(headers: Message) -> int:
    """Return the seconds that `Retry-After` asks for. A date is read by the server's clock, which may not be ours."""
    if (asked := headers.get("Retry-After", "").strip()).isdecimal():
        return int(asked.lstrip("0")[:9] or 0)
    until, now = _http_date(asked), _http_date(headers.get("Date", "")) or datetime.now(UTC)
    return max(math.ceil((until - now).total_seconds()), 0) if until else 0


def _http_date(text: str) -> datetime | None:
    try:
        date = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return date if date.tzinfo else date.replace(tzinfo=UTC)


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
