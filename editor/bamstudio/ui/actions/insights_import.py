"""From a Decision Server Insights solution to its model."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bamstudio.ui.window import Window


def import_insights(window: "Window") -> None:
    # The window starts sooner without them.
    from bamstudio.ui.importing.insights_dialog import InsightsDialog, OmissionsDialog

    dialog = InsightsDialog(window, window.files.usual_folder)
    if dialog.exec() and (imported := dialog.imported) and window.files.open(imported.model):
        window.show_model_mode()
        if imported.omissions:
            OmissionsDialog(window, imported.omissions).show()
    dialog.deleteLater()
