"""From an event log to its dashboard."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog

from bamstudio.simulation.live.inputs import Feed

if TYPE_CHECKING:
    from bamstudio.ui.window import Window

LOG_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xes", ".jsonl", ".ndjson", ".gz")
_LOGS = f"Event logs (*{' *'.join(LOG_SUFFIXES)} *.json *.xml *.txt);;All files (*)"


def choose_log(window: "Window") -> None:
    if name := QFileDialog.getOpenFileName(window, "Choose an event log", str(window.files.usual_folder), _LOGS)[0]:
        import_log(window, Path(name))


def import_log(window: "Window", log: Path) -> None:
    from bamstudio.ui.importing.wizard import Wizard  # The window starts sooner without it.

    wizard = Wizard(window, log)
    if wizard.exec() and wizard.model and window.files.open(wizard.model):
        window.show_dashboard_mode()
        window.simulation.set_speed(None)
        window.simulation.play(Feed(wizard.log))
    wizard.deleteLater()
