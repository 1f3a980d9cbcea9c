"""This module holds what the tabs of the Tests mode that search the model have in common."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QWidget

from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.table import Column, TableView
from bamstudio.ui.session import Session
from bamstudio.ui.testing.job import Job

Row = TypeVar("Row")


class SearchTab(QWidget, Generic[Row]):
    """This tab has a button that starts a job, a line about that job, and rows that each offer "Show me"."""

    def __init__(
        self, session: Session, name: str, columns: Sequence[Column[Row]], action: str, start: Callable[[], None]
    ) -> None:
        super().__init__()
        self._session = session
        self.job = Job(session, self)
        self.start, self.stop = widgets.button(action, start), widgets.button("Stop", self.job.stop)
        self.status = widgets.label(role="muted", wraps=True)
        link = Column[Row](
            "",
            lambda _: "Show me",
            104,
            lambda _: icons.icon("map-marker-path"),
            is_marked=lambda _: True,
            tip=lambda _: "Show on the canvas how this can happen (Enter)",
        )
        self.table = TableView(name, "", [link, *columns])
        bar = widgets.row(self.start, self.stop, self.status, spacing=10, margins=(8, 4, 8, 4))
        bar.setStretch(2, 1)
        self.setLayout(widgets.column(bar, self.table, spacing=0))
        self.stop.hide()
        self.table.clicked.connect(lambda cell: None if cell.column() else self._pick(cell))
        self.table.doubleClicked.connect(lambda cell: self._pick(cell) if cell.column() else None)
        self.table.entered_by_key.connect(self._pick)

    def say(self, text: str, is_warning: bool = False) -> None:
        """Show a line about the job, and the button that fits its state."""
        self.status.setText(text)
        widgets.set_role(self.status, "warning-text" if is_warning else "muted")
        self.stop.setVisible(self.job.is_running)
        self.start.setEnabled(not self.job.is_running)

    def show_row(self, row: Row) -> None:
        raise NotImplementedError

    def _pick(self, cell: QModelIndex) -> None:
        self.show_row(self.table.rows[cell.row()])
