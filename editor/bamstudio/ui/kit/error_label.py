"""This module defines the label that says what is wrong with the input of a form or a dialog."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from bamstudio.ui.kit import widgets
from bamstudio.validation.problems import Severity


class ErrorLabel(QLabel):
    """This label shows an error or a warning, and takes no room while it has none."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setMinimumWidth(1)
        self.hide()

    def show_message(self, text: str, severity: Severity = Severity.ERROR) -> None:
        """Show a message in the colour of its severity. Blank text hides the label."""
        self.setText(text)
        self.setVisible(bool(text))
        if text:
            widgets.set_role(self, f"{severity}-text")
