"""What is wrong with the input of a form or a dialog."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from bamstudio.ui.kit import widgets
from bamstudio.validation.problems import Severity


class ErrorLabel(QLabel):
    """It takes no room while it has nothing to say."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setMinimumWidth(1)
        self.hide()

    def tell(self, text: str, severity: Severity = Severity.ERROR) -> None:
        self.setText(text)
        self.setVisible(bool(text))
        if text:
            widgets.set_role(self, f"{severity}-text")
