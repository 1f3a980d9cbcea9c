"""This module tracks the service that the window is connected to."""

from datetime import UTC, tzinfo

from PySide6.QtCore import QObject, QTimer, Signal

from bamstudio.errors import InputError
from bamstudio.expressions.lexical import parse_zone
from bamstudio.expressions.local_times import localized
from bamstudio.service.api import ModelOutline, StatusReport, reader
from bamstudio.ui.service.client import Client, Request, address_of
from bamstudio.ui.service.process import LaunchOptions, ServiceProcess

_POLL_MILLISECONDS = 1_000


class ServiceConnection(QObject):
    """A service connection starts a service or attaches to one, polls it, and holds its latest status."""

    changed = Signal()
    polled = Signal()
    """This is emitted after each poll that finds the service ready, so that views request their data."""
    dropped = Signal()
    """This is emitted when the service is gone or runs another model, so that views clear what they show."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.client = Client(self)
        self.process = ServiceProcess(self)
        self.launch: LaunchOptions | None = None
        """These are the options with which the service was last started. They are kept after its process ends."""
        self.status: StatusReport | None = None
        """This is the latest status report, or None until a service has answered."""
        self.outline: ModelOutline | None = None
        self.error_message = ""
        """This message says why the service does not answer, or why there is none."""
        self._restarts = False
        self._poll = QTimer(self, interval=_POLL_MILLISECONDS)
        self._poll.timeout.connect(self.refresh)
        self.process.listening.connect(lambda address: self._connect_to(address, self.process.token))
        self.process.ended.connect(self._handle_end)

    @property
    def is_active(self) -> bool:
        """Return whether a service has been started or attached to, even if it has not answered yet."""
        return self.process.is_running or bool(self.client.address)

    @property
    def is_ready(self) -> bool:
        return bool(
            self.status and self.status.state == "ready" and not (self.error_message or self.process.is_stopping)
        )

    @property
    def zone(self) -> tzinfo:
        """Return the time zone of the service's model."""
        return parse_zone(self.outline.zone) if self.outline else UTC

    def start(self, launch: LaunchOptions) -> None:
        """Start a service, once the one that this window has started before has stopped."""
        self.launch, self.error_message, self._restarts = launch, "", self.process.is_running
        if self._restarts:
            self.leave()
        else:
            self.process.start(launch)
            self.changed.emit()

    def attach(self, address: str, token: str) -> None:
        self.launch = None
        try:
            if not token.isprintable():
                raise InputError("A token is one line of text.")
            self._connect_to(address_of(address), token.strip())
        except InputError as error:
            self.drop(str(error))

    def leave(self) -> None:
        """Stop our own service, or detach from another."""
        if self.process.is_running:
            self.client.set_address("")
            self.process.stop()
            self.changed.emit()
        else:
            self.drop("")

    def drop(self, error_message: str) -> None:
        """Forget the service, and show why there is none."""
        self.client.set_address("")
        self.status, self.outline, self.error_message = None, None, error_message
        self.dropped.emit()
        self.changed.emit()

    def watch(self, is_watched: bool) -> None:
        """Start or stop polling the service's status."""
        if is_watched:
            self._poll.start()
            self.refresh()
        else:
            self._poll.stop()

    def refresh(self) -> None:
        self.client.ask("status", Request("/status"), reader(StatusReport), self._receive_status, self._handle_error)

    def close(self) -> None:
        self._restarts = False
        self._poll.stop()
        self.client.set_address("")
        self.process.close()

    def _handle_end(self, reason: str) -> None:
        self.drop(reason)
        if self._restarts and self.launch:
            self.start(self.launch)

    def _connect_to(self, address: str, token: str) -> None:
        self.error_message = ""
        self.client.set_address(address, token)
        self.refresh()
        self.changed.emit()

    def _receive_status(self, status: StatusReport) -> None:
        if self.status and self.status.started == status.started:
            self._set_status(status)
        else:  # It may have come back with another model.
            request = Request("/internal/outline")
            self.client.ask(
                "outline",
                request,
                reader(ModelOutline),
                lambda outline: self._receive_outline(status, outline),
                self._handle_error,
            )

    def _receive_outline(self, status: StatusReport, outline: ModelOutline) -> None:
        if outline != self.outline:
            self.outline = outline
            self.dropped.emit()
        self._set_status(status)

    def _set_status(self, status: StatusReport) -> None:
        self.status, self.error_message = localized(status, self.zone), ""
        self.changed.emit()
        if self.is_ready:
            self.polled.emit()

    def _handle_error(self, message: str) -> None:
        if self.status or self.process.is_running:
            self.error_message = message
            self.changed.emit()
        else:
            self.drop(message)
