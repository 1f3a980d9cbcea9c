"""This module holds the commands that make a project from an event log or a Decision Server Insights solution.

The dialogs' modules are imported on first use, so that the window starts sooner.
"""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from bamstudio.replay.inputs import Feed
from bamstudio.ui.actions.files import Files
from bamstudio.ui.kit.file_dialogs import choose_log
from bamstudio.ui.modes import Modes
from bamstudio.ui.simulator.controller import Controller


class Imports:
    """This class runs the import dialogs and opens the projects that they create."""

    def __init__(self, window: QWidget, files: Files, modes: Modes, simulation: Controller) -> None:
        self._window, self._files, self._modes, self._simulation = window, files, modes, simulation

    def choose_log(self) -> None:
        if log := choose_log(self._window, "Choose an event log", self._files.usual_folder):
            self.from_log(log)

    def from_log(self, log: Path) -> None:
        from bamstudio.ui.importing.wizard import Wizard

        window = self._window
        wizard = Wizard(window, log)
        if wizard.exec() and wizard.model and self._files.open(wizard.model):
            self._modes.show_dashboard()
            self._simulation.set_speed(None)
            self._simulation.play(Feed((wizard.log,)))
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
