"""Requests to one service. None of them blocks the window."""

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

_Answer = TypeVar("_Answer")
_PATIENCE_MILLISECONDS = 20_000
_LARGEST_ANSWER = 200 * limits.MEGABYTE
_LONGEST_REFUSAL = 600


class Request(NamedTuple):
    path: str
    query: Mapping[str, Any] = {}
    body: bytes | None = None
    """With one, even an empty one, it is a POST."""


class _Refusal(msgspec.Struct):
    error: str


def address_of(text: str) -> str:
    """The URL that paths are added to. Raises `InputError`."""
    text = text.strip()
    url = QUrl(text if "://" in text else f"http://{text}", QUrl.ParsingMode.StrictMode)
    if not url.isValid() or url.scheme() not in ("http", "https") or not url.host():
        raise InputError("Write the address like http://127.0.0.1:9763.")
    if url.userInfo() or url.hasQuery() or url.hasFragment():
        raise InputError("Leave any name, password or query out of the address. The token has its own field.")
    return url.toString().rstrip("/")


class Client(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.address = self._token = ""
        self._network = QNetworkAccessManager(self)
        self._network.setRedirectPolicy(QNetworkRequest.RedirectPolicy.ManualRedirectPolicy)  # The token stays here.
        self._network.setTransferTimeout(_PATIENCE_MILLISECONDS)
        self._open: dict[str, tuple[Request, QNetworkReply]] = {}

    def point_at(self, address: str, token: str = "") -> None:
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
        read: Callable[[bytes], _Answer],
        take: Callable[[_Answer], object],
        refused: Callable[[str], object],
    ) -> None:
        """One request is open for each purpose, so polls do not pile up and a late answer never replaces a newer."""
        if not self.address or (purpose in self._open and self._open[purpose][0] == request):
            return
        self.cancel(purpose)
        query = urlencode({name: each for name, each in request.query.items() if each}, doseq=True)
        target = f"{request.path}?{query}" if query else request.path
        sent = QNetworkRequest(QUrl(self.address + target))
        if self._token:
            sent.setRawHeader(b"Authorization", f"Bearer {self._token}".encode())
        if request.body is None:
            reply = self._network.get(sent)
        else:
            sent.setRawHeader(b"Content-Type", b"application/octet-stream")  # The body says what it is.
            reply = self._network.post(sent, request.body)
        self._open[purpose] = request, reply
        reply.downloadProgress.connect(lambda size, _total: reply.abort() if size > _LARGEST_ANSWER else None)
        reply.finished.connect(partial(self._finish, purpose, reply, read, take, refused))

    def cancel(self, purpose: str) -> None:
        if purpose in self._open:
            self._open.pop(purpose)[1].abort()

    def _finish(
        self,
        purpose: str,
        reply: QNetworkReply,
        read: Callable[[bytes], _Answer],
        take: Callable[[_Answer], object],
        refused: Callable[[str], object],
    ) -> None:
        reply.deleteLater()
        if purpose not in self._open or self._open[purpose][1] is not reply:
            return
        del self._open[purpose]
        try:
            answer = read(_body_of(reply))
        except InputError as error:
            refused(str(error))
        else:
            take(answer)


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
        message = msgspec.json.decode(body, type=_Refusal).error
    except (ValueError, msgspec.DecodeError):
        message = f"The answer has the HTTP status {status}."
    raise InputError(shortened(message, _LONGEST_REFUSAL))
