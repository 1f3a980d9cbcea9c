"""This module shows what the import of a Decision Server Insights solution left out."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from bamstudio.errors import counted
from bamstudio.importing.insights.new_project import OMISSIONS_FILE
from bamstudio.importing.insights.report import Omission
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.table import Column, TableView


class OmissionsDialog(QDialog):
    """This dialog lists what an import left out. It is not modal, so the user can work through it beside the model."""

    def __init__(self, parent: QWidget, omissions: list[Omission]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Not carried over")
        columns: list[Column[Omission]] = [
            Column("File", lambda omission: str(Path(*omission.place.file.parts[-2:])), 230),
            Column("Line", lambda omission: str(omission.place.line), 50, is_number=True),
            Column("What and why", lambda omission: omission.reason),
        ]
        self.table = TableView("Not carried over", "Everything was carried over.", columns)
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # A long folder must not hide the name of the file.
        self.table.set_rows(omissions)
        summary = f"{counted(len(omissions), 'thing')} could not be carried over unchanged"
        body = widgets.column(
            widgets.label(summary, "title"),
            widgets.label(f"The project keeps this list in {OMISSIONS_FILE}.", "muted"),
            self.table,
            margins=(20, 16, 20, 12),
        )
        buttons = widgets.row(None, widgets.button("Close", self.accept, "primary"), margins=(20, 10, 20, 10))
        self.setLayout(widgets.column(widgets.panel(body, "page"), buttons, spacing=0))
        self.resize(1040, 440)
        self.finished.connect(self.deleteLater)
