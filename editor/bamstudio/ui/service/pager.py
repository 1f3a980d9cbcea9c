"""Turns the pages of a list that a service gives."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from bamstudio.ui.kit import widgets


class Pager(QWidget):
    turned = Signal()

    def __init__(self, size: int, order: str) -> None:
        super().__init__()
        self._fixed = {"limit": size, "order": order}
        self._starts: list[int] = []
        self._next: int | None = None
        self.back = widgets.icon_button("chevron-left", "Previous page", lambda: self._turn(self._starts[:-1]))
        self.on = widgets.icon_button("chevron-right", "Next page", self._turn_on)
        self._number = widgets.label(role="muted")
        self.setLayout(widgets.row(self.back, self._number, self.on, spacing=2))
        self.reset()

    @property
    def query(self) -> dict[str, Any]:
        return self._fixed | {"after": self._starts[-1] if self._starts else 0}

    def reset(self) -> None:
        self._starts = []
        self.offer(None)

    def offer(self, following: int | None) -> None:
        self._next = following
        self.back.setEnabled(bool(self._starts))
        self.on.setEnabled(following is not None)
        self._number.setText(f"Page {len(self._starts) + 1:,}")
        self.setVisible(bool(self._starts) or following is not None)

    def _turn_on(self) -> None:
        if self._next is not None:
            self._turn([*self._starts, self._next])

    def _turn(self, starts: list[int]) -> None:
        self._starts, self._next = starts, None
        self.turned.emit()
