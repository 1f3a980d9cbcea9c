"""What the tabs of the Service mode have in common."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from bamstudio.ui.service.connection import ServiceConnection


class LiveTab(QWidget):
    """It asks the service only while it is on show."""

    def __init__(self, link: ServiceConnection) -> None:
        super().__init__()
        self._link = link
        link.polled.connect(self.refresh)
        link.dropped.connect(self._forget)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        if self.isVisible() and self._link.is_ready:
            self._ask()

    def _ask(self) -> None:
        raise NotImplementedError

    def _forget(self) -> None:
        raise NotImplementedError
