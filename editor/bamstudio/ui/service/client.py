"""This module sends HTTP requests to a service without blocking the window."""

import getpass
from base64 import b64encode
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urlencode

import msgspec
from PySide6.QtCore import QObject, QUrl
from PySide6.QtNetwork import QNetworkAccessManager, QNetworkProxy, QNetworkReply, QNetworkRequest

from bamstudio import limits
from bamstudio.errors import InputError, shortened
from bamstudio.network import is_loopback

_Response = TypeVar("_Response")
_TIMEOUT_MILLISECONDS = 20_000
_MAX_RESPONSE_BYTES = 200 * limits.MEGABYTE
_MAX_ERROR_LENGTH = 600


class Request(NamedTuple):
    """A request is the path, the query and the optional body of one HTTP call to a service."""

    path: str
    query: Mapping[str, Any] = {}
    body: bytes | None = None
    """This is the content to send. With a body, even an empty one, the request is a POST."""


class _ErrorBody(msgspec.Struct):
    """This is the JSON body of a service's error response."""

    error: str


def address_of(text: str) -> str:
    """Return the service's base URL for a typed address, or raise `InputError` if the address is not valid."""
    text = text.strip()
    url = QUrl(text if "://" in text else f"http://{text}", QUrl.ParsingMode.StrictMode)
    if not url.isValid() or url.scheme() not in ("http", "https") or not url.host():
        raise InputError("Write the address like http://127.0.0.1:9763.")
    if url.userInfo() or url.hasQuery() or url.hasFragment():
        raise InputError("Leave any name, password or query out of the address. The token has its own field.")
    return url.toString().rstrip("/")


class Client(QObject):
    """The client sends asynchronous requests to one service, and passes their responses to callbacks."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.address = self._token = ""
        self._network = QNetworkAccessManager(self)
        # Following a redirect could send the token to another host.
        self._network.setRedirectPolicy(QNetworkRequest.RedirectPolicy.ManualRedirectPolicy)
        self._network.setTransferTimeout(_TIMEOUT_MILLISECONDS)
        self._open: dict[str, tuple[Request, QNetworkReply]] = {}

    def set_address(self, address: str, token: str = "") -> None:
        """Cancel all open requests, and use this address and token from now on. An empty address disconnects."""
        for purpose in list(self._open):
            self.cancel(purpose)
        self.address, self._token = address, token
        is_local = is_loopback(QUrl(address).host())
        proxy = QNetworkProxy.ProxyType.NoProxy if is_local else QNetworkProxy.ProxyType.DefaultProxy
        self._network.setProxy(QNetworkProxy(proxy))

    def ask(
        self,
        purpose: str,
        request: Request,
        read: Callable[[bytes], _Response],
        on_result: Callable[[_Response], object],
        on_error: Callable[[str], object],
    ) -> None:
        """Send a request, decode its response with `read`, and pass that to `on_result`, or a message to `on_error`.

        One request is open for each purpose, so polls do not pile up and a late response never replaces a newer one.
        """
        if not self.address or (purpose in self._open and self._open[purpose][0] == request):
            return
        self.cancel(purpose)
        query = urlencode({name: value for name, value in request.query.items() if value}, doseq=True)
        target = f"{request.path}?{query}" if query else request.path
        sent = QNetworkRequest(QUrl(self.address + target))
        sent.setRawHeader(b"Prefer", b"wait=0")  # The window polls, so it need not wait for held events.
        if self._token:
            sent.setRawHeader(b"Authorization", f"Bearer {self._token}".encode())
        elif request.body is not None and is_loopback(QUrl(self.address).host()):
            sent.setRawHeader(b"Authorization", b"Basic " + b64encode(f"{_user_name()}:".encode(errors="replace")))
        if request.body is None:
            reply = self._network.get(sent)
        else:
            sent.setRawHeader(b"Content-Type", b"application/octet-stream")  # The service detects the format.
            reply = self._network.post(sent, request.body)
        self._open[purpose] = request, reply
        reply.downloadProgress.connect(lambda size, _total: reply.abort() if size > _MAX_RESPONSE_BYTES else None)
        reply.finished.connect(partial(self._finish, purpose, reply, read, on_result, on_error))

    def cancel(self, purpose: str) -> None:
        if purpose in self._open:
            self._open.pop(purpose)[1].abort()

    def _finish(
        self,
        purpose: str,
        reply: QNetworkReply,
        read: Callable[[bytes], _Response],
        on_result: Callable[[_Response], object],
        on_error: Callable[[str], object],
    ) -> None:
        reply.deleteLater()
        if purpose not in self._open or self._open[purpose][1] is not reply:
            return
        del self._open[purpose]
        try:
            response = read(_body_of(reply))
        except InputError as error:
            on_error(str(error))
        else:
            on_result(response)


def _user_name() -> str:
    """Return the name under which a service without tokens logs what this person changes."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return ""


def _body_of(reply: QNetworkReply) -> bytes:
    status = reply.attribute(QNetworkRequest.Attribute.HttpStatusCodeAttribute) or 200
    body = bytes(reply.readAll().data()) if reply.isOpen() else b""
    if status == 200:
        if reply.error() != QNetworkReply.NetworkError.NoError:
            raise InputError(f"The service does not answer ({reply.errorString().rstrip('.')}).")
        return body
    if status == 401:
        raise InputError("The service's token is missing or wrong.")
    if status in range(300, 400):
        raise InputError("This address redirects to another, and redirects are not followed.")
    try:
        message = msgspec.json.decode(body, type=_ErrorBody).error
    except (ValueError, msgspec.DecodeError):
        message = f"The answer has the HTTP status {status}."
    raise InputError(shortened(message, _MAX_ERROR_LENGTH))
