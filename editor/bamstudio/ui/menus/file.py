"""This module declares the commands of the File menu."""

from functools import partial

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from bamstudio.editing.edit import Place
from bamstudio.ui.actions.commands import Command, Entries
from bamstudio.ui.actions.definitions import Definitions
from bamstudio.ui.actions.files import Files
from bamstudio.ui.actions.imports import Imports
from bamstudio.ui.kit import widgets
from bamstudio.ui.modes import Modes
from bamstudio.ui.session import Session
from bamstudio.workspace.settings import UserSettings

_Key = QKeySequence.StandardKey


def entries(
    window: QMainWindow,
    session: Session,
    modes: Modes,
    files: Files,
    imports: Imports,
    definitions: Definitions,
    settings: UserSettings,
) -> Entries:
    on_model = partial(Command, is_possible=lambda: session.current)
    on_readable_model = partial(Command, is_possible=definitions.is_possible)
    recent = QMenu("Open &Recent", window)
    recent.aboutToShow.connect(partial(_list_recent, settings, files, recent))
    return [
        Command("&New Model…", files.new, _Key.New, "file-plus-outline"),
        Command("New Project from an Event &Log…", imports.choose_log, glyph="table-arrow-right"),
        Command("New Project from a &Folder of Logs…", imports.choose_log_folder),
        Command("New Project from &Decision Server Insights…", imports.from_insights),
        Command("&Open…", files.choose, _Key.Open, "folder-open-outline"),
        recent,
        None,
        Command("&Save", files.save, _Key.Save, "content-save-outline", window.isWindowModified),
        on_model("Save a Cop&y of the Project…", files.save_copy),
        None,
        on_readable_model("&Import Event Definitions…", definitions.choose_import, glyph="file-import-outline"),
        on_readable_model("&Export the Flow…", partial(_export_flow, session, modes), glyph="export-variant"),
        on_readable_model("Co&mpare with…", partial(_compare_with_other, modes), glyph="compare-horizontal"),
        on_readable_model("Compare with Sa&ved", partial(_compare_with_saved, session, modes)),
        None,
        on_model("&Close Model", files.close_model, "Ctrl+W"),
        Command("&Quit", window.close, "Ctrl+Q"),
    ]


def _list_recent(settings: UserSettings, files: Files, menu: QMenu) -> None:
    menu.clear()
    for path in settings.recent:
        menu.addAction(widgets.without_mnemonic(f"{path.name}  ({path.parent})"), partial(files.open, path))
    if menu.isEmpty():
        menu.addAction("Nothing yet").setEnabled(False)


def _export_flow(session: Session, modes: Modes) -> None:
    flow = modes.model.flow
    if session.place.file != session.model.path:
        session.select(Place(session.model.path))
    modes.show_view(flow)
    flow.export()


def _compare_with_other(modes: Modes) -> None:
    modes.show_model()
    modes.model.below.choose_comparison()


def _compare_with_saved(session: Session, modes: Modes) -> None:
    modes.show_model()
    modes.model.below.compare_with(session.model.path)
