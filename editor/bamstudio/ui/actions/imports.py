"""This module holds the commands that make a project from an event log or a Decision Server Insights solution.

The dialogs' modules are imported on first use, so that the window starts sooner.
"""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from bamstudio.ui.actions.files import Files
from bamstudio.ui.kit.file_dialogs import choose_log_folder, choose_logs
from bamstudio.ui.modes import Modes


class Imports:
    """This class runs the import dialogs and opens the projects that they create."""

    def __init__(self, window: QWidget, files: Files, modes: Modes) -> None:
        self._window, self._files, self._modes = window, files, modes

    def choose_log(self) -> None:
        if logs := choose_logs(self._window, "Choose an event log, or its several files", self._files.usual_folder):
            self.from_logs(logs)

    def choose_log_folder(self) -> None:
        if logs := choose_log_folder(self._window, "Choose a folder of logs", self._files.usual_folder):
            self.from_logs(logs)

    def from_logs(self, logs: Sequence[Path]) -> None:
        from bamstudio.ui.importing.wizard import Wizard

        wizard = Wizard(self._window, logs)
        if wizard.exec() and wizard.model:
            self._files.open(wizard.model)
        wizard.deleteLater()

    def from_insights(self, sources: Sequence[Path] = ()) -> None:
        from bamstudio.ui.importing.insights_dialog import InsightsDialog
        from bamstudio.ui.importing.omissions_dialog import OmissionsDialog

        window = self._window
        dialog = InsightsDialog(window, self._files.usual_folder)
        dialog.add(sources)
        if dialog.exec() and (imported := dialog.imported) and self._files.open(imported.model):
            self._modes.show_model()
            if imported.omissions:
                OmissionsDialog(window, imported.omissions).show()
        dialog.deleteLater()
