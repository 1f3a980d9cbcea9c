"""Commands that make a project from something else. The window starts sooner without their dialogs' modules."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from bamstudio.replay.inputs import Feed
from bamstudio.ui.kit.file_dialogs import choose_log

if TYPE_CHECKING:
    from bamstudio.ui.window import MainWindow


class Imports:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window

    def choose_log(self) -> None:
        if log := choose_log(self._window, "Choose an event log", self._window.files.usual_folder):
            self.from_log(log)

    def from_log(self, log: Path) -> None:
        from bamstudio.ui.importing.wizard import Wizard

        window = self._window
        wizard = Wizard(window, log)
        if wizard.exec() and wizard.model and window.files.open(wizard.model):
            window.show_dashboard_mode()
            window.simulation.set_speed(None)
            window.simulation.play(Feed(wizard.log))
        wizard.deleteLater()

    def from_insights(self, sources: Sequence[Path] = ()) -> None:
        from bamstudio.ui.importing.insights_dialog import InsightsDialog
        from bamstudio.ui.importing.omissions_dialog import OmissionsDialog

        window = self._window
        dialog = InsightsDialog(window, window.files.usual_folder)
        dialog.add(sources)
        if dialog.exec() and (imported := dialog.imported) and window.files.open(imported.model):
            window.show_model_mode()
            if imported.omissions:
                OmissionsDialog(window, imported.omissions).show()
        dialog.deleteLater()
