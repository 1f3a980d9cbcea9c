"""This module holds the tab that shows the flow around the selection."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLayout, QWidget

from bamstudio.ui.kit import widgets
from bamstudio.ui.session import Session

if TYPE_CHECKING:
    from bamstudio.ui.flow.view import FlowView


class FlowTab(QWidget):
    """A flow tab shows a view of the flow, which is made on first use, as networkx is slow to import."""

    opened = Signal()
    """This is emitted when the user asks for the selected element's form."""
    shows_whole = False

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.view: FlowView
        self._extensions: list[Callable[[FlowView], object]] = []

    def extend(self, extension: "Callable[[FlowView], object]") -> None:
        """Call a function with the view as soon as that exists, which is before its first drawing."""
        if self.layout() is None:
            self._extensions.append(extension)
        else:
            extension(self.view)

    def showEvent(self, event: QShowEvent) -> None:
        if self.layout() is not None:
            return
        from bamstudio.ui.flow.view import FlowView

        self.view = FlowView(self._session, self.shows_whole)
        self.view.opened.connect(self.opened)
        self.setFocusProxy(self.view)
        layout = self._lay_out()
        for extension in self._extensions:
            extension(self.view)
        self.setLayout(layout)
        for child in self.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly):
            child.show()
        layout.activate()
        self.view.show()  # Qt would show it only later, and until then it could not keep the focus.

    def _lay_out(self) -> QLayout:
        return widgets.column(self.view)
