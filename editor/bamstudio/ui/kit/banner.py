"""This module defines the banner that views use in place of a message dialog."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Qt, SignalInstance
from PySide6.QtWidgets import QFrame

from bamstudio.ui.kit import icons, widgets
from bamstudio.validation.problems import Severity


class Banner(QFrame):
    """A banner is a message across the top of a view, with buttons for what can be done about it."""

    def __init__(self, can_be_closed: bool = False) -> None:
        super().__init__()
        self._symbol = widgets.label()
        self._message = widgets.label(wraps=True)
        self._message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._choices = widgets.row()
        layout = widgets.row(self._symbol, self._message, self._choices, spacing=8, margins=(12, 6, 8, 6))
        layout.setStretch(1, 1)
        if can_be_closed:
            layout.addWidget(widgets.icon_button("close", "Dismiss", self.hide))
        self.setLayout(layout)
        self.hide()

    @property
    def text(self) -> str:
        return "" if self.isHidden() else self._message.text()

    @property
    def awaits_choice(self) -> bool:
        return not self.isHidden() and self._choices.count() > 0

    def show_message(
        self,
        text: str,
        severity: Severity = Severity.ERROR,
        choices: Mapping[str, Callable[[], object]] | None = None,
        until: SignalInstance | None = None,
    ) -> None:
        """Show a message with a button for each choice. Blank text hides the banner, and so does the signal `until`."""
        self.setVisible(bool(text))
        if not text:
            return
        if until:
            until.connect(partial(self._withdraw, text), Qt.ConnectionType.SingleShotConnection)
        self._message.setText(text)
        self._symbol.setPixmap(icons.of_severity(severity).pixmap(16))
        widgets.set_role(self, severity.value)
        widgets.clear(self._choices)
        for name, callback in (choices or {}).items():
            self._choices.addWidget(widgets.button(widgets.without_mnemonic(name), partial(self._choose, callback)))

    def _choose(self, callback: Callable[[], object]) -> None:
        self.hide()
        callback()

    def _withdraw(self, text: str) -> None:
        if self.text == text:
            self.hide()
