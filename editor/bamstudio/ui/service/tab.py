"""This module holds the base class of the Service mode's tabs that request their own data."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from bamstudio.ui.service.connection import ServiceConnection


class LiveTab(QWidget):
    """A live tab requests its data after each poll of the service, but only while it is visible."""

    def __init__(self, connection: ServiceConnection) -> None:
        super().__init__()
        self._connection = connection
        connection.polled.connect(self.refresh)
        connection.dropped.connect(self._clear)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        if self.isVisible() and self._connection.is_ready:
            self._request_data()

    def _request_data(self) -> None:
        """Request the data that the tab shows."""
        raise NotImplementedError

    def _clear(self) -> None:
        """Clear the tab, because the service is gone or runs another model."""
        raise NotImplementedError
