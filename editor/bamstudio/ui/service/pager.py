"""This module holds the paging controls for the lists that a service returns."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from bamstudio.ui.kit import widgets


class Pager(QWidget):
    """A pager has Previous and Next buttons, and supplies the query parameters for the current page."""

    page_changed = Signal()

    def __init__(self, size: int, order: str) -> None:
        super().__init__()
        self._fixed = {"limit": size, "order": order}
        self._starts: list[int] = []
        self._next: int | None = None
        self.back = widgets.icon_button("chevron-left", "Previous page", lambda: self._go_to(self._starts[:-1]))
        self.on = widgets.icon_button("chevron-right", "Next page", self._go_to_next)
        self._number = widgets.label(role="muted")
        self.setLayout(widgets.row(self.back, self._number, self.on, spacing=2))
        self.reset()

    @property
    def query(self) -> dict[str, Any]:
        return self._fixed | {"after": self._starts[-1] if self._starts else 0}

    def reset(self) -> None:
        self._starts = []
        self.set_next(None)

    def set_next(self, next_start: int | None) -> None:
        """Record where the next page starts, or None if this is the last page, and update the buttons."""
        self._next = next_start
        self.back.setEnabled(bool(self._starts))
        self.on.setEnabled(next_start is not None)
        self._number.setText(f"Page {len(self._starts) + 1:,}")
        self.setVisible(bool(self._starts) or next_start is not None)

    def _go_to_next(self) -> None:
        if self._next is not None:
            self._go_to([*self._starts, self._next])

    def _go_to(self, starts: list[int]) -> None:
        self._starts, self._next = starts, None
        self.page_changed.emit()
