"""The editor's tie to a service, its own or another's, and the latest that it has heard from it."""

import os

from PySide6.QtCore import QObject, QTimer, Signal

from bamstudio.errors import InputError
from bamstudio.service.api import ModelOutline, StatusReport, reader
from bamstudio.ui.service.client import Client, Request, address_of
from bamstudio.ui.service.process import Launch, ServiceProcess

_POLL_MILLISECONDS = 1_000


class ServiceConnection(QObject):
    changed = Signal()
    polled = Signal()
    """The service is ready, so views should ask it for what they show."""
    dropped = Signal()
    """What views show is of a service or a model that is no more."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.client = Client(self)
        self.process = ServiceProcess(self)
        self.launch: Launch | None = None
        """The last one, also after its process has ended."""
        self.status: StatusReport | None = None
        """None until a service has answered."""
        self.outline: ModelOutline | None = None
        self.trouble = ""
        """Why the service does not answer, or why there is none."""
        self._poll = QTimer(self, interval=_POLL_MILLISECONDS)
        self._poll.timeout.connect(self.refresh)
        # The process inherits this token, and then asks for it.
        self.process.listening.connect(lambda address: self._point_at(address, os.environ.get("BAMSTUDIO_TOKEN", "")))
        self.process.ended.connect(self._drop)

    @property
    def is_engaged(self) -> bool:
        return self.process.is_running or bool(self.client.address)

    @property
    def is_ready(self) -> bool:
        return bool(self.status and self.status.state == "ready" and not (self.trouble or self.process.is_stopping))

    def start(self, launch: Launch) -> None:
        self.launch, self.trouble = launch, ""
        self.process.start(launch)
        self.changed.emit()

    def attach(self, address: str, token: str) -> None:
        self.launch = None
        try:
            if not token.isprintable():
                raise InputError("A token is one line of text.")
            self._point_at(address_of(address), token.strip())
        except InputError as error:
            self._drop(str(error))

    def leave(self) -> None:
        """Stop our own service, or detach from another."""
        if self.process.is_running:
            self.client.point_at("")
            self.process.stop()
            self.changed.emit()
        else:
            self._drop("")

    def watch(self, is_watched: bool) -> None:
        if is_watched:
            self._poll.start()
            self.refresh()
        else:
            self._poll.stop()

    def refresh(self) -> None:
        self.client.ask("status", Request("/status"), reader(StatusReport), self._take_status, self._miss)

    def close(self) -> None:
        self._poll.stop()
        self.client.point_at("")
        self.process.close()

    def _point_at(self, address: str, token: str) -> None:
        self.trouble = ""
        self.client.point_at(address, token)
        self.refresh()
        self.changed.emit()

    def _take_status(self, status: StatusReport) -> None:
        if self.status and self.status.started == status.started:
            self._take(status)
        else:  # It may have come back with another model.
            request = Request("/internal/outline")
            self.client.ask("outline", request, reader(ModelOutline), lambda each: self._meet(status, each), self._miss)

    def _meet(self, status: StatusReport, outline: ModelOutline) -> None:
        if outline != self.outline:
            self.outline = outline
            self.dropped.emit()
        self._take(status)

    def _take(self, status: StatusReport) -> None:
        self.status, self.trouble = status, ""
        self.changed.emit()
        if self.is_ready:
            self.polled.emit()

    def _miss(self, message: str) -> None:
        if self.status or self.process.is_running:
            self.trouble = message
            self.changed.emit()
        else:
            self._drop(message)

    def _drop(self, trouble: str) -> None:
        self.client.point_at("")
        self.status, self.outline, self.trouble = None, None, trouble
        self.dropped.emit()
        self.changed.emit()
