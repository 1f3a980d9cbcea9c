"""The File menu."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu

from bamstudio.editing.edit import Place
from bamstudio.ui.actions.commands import Command, Entries
from bamstudio.ui.kit import widgets

if TYPE_CHECKING:
    from bamstudio.ui.window import MainWindow

_Key = QKeySequence.StandardKey


def entries(window: "MainWindow") -> Entries:
    files, definitions = window.files, window.definitions
    on_model = partial(Command, is_possible=lambda: window.session.current)
    on_readable_model = partial(Command, is_possible=definitions.is_possible)
    recent = QMenu("Open &Recent", window)
    recent.aboutToShow.connect(partial(_list_recent, window, recent))
    return [
        Command("&New Model…", files.new, _Key.New, "file-plus-outline"),
        Command("New Project from an Event &Log…", window.imports.choose_log, glyph="table-arrow-right"),
        Command("New Project from &Decision Server Insights…", window.imports.from_insights),
        Command("&Open…", files.choose, _Key.Open, "folder-open-outline"),
        recent,
        None,
        Command("&Save", files.save, _Key.Save, "content-save-outline", window.isWindowModified),
        on_model("Save a Cop&y of the Project…", files.save_copy),
        None,
        on_readable_model("&Import Event Definitions…", definitions.choose_import, glyph="file-import-outline"),
        on_readable_model("&Export the Flow…", partial(_export_flow, window), glyph="export-variant"),
        on_readable_model("Co&mpare with…", partial(_compare_with_other, window), glyph="compare-horizontal"),
        on_readable_model("Compare with Sa&ved", partial(_compare_with_saved, window)),
        None,
        on_model("&Close Model", files.close_model, "Ctrl+W"),
        Command("&Quit", window.close, "Ctrl+Q"),
    ]


def _list_recent(window: "MainWindow", menu: QMenu) -> None:
    menu.clear()
    for path in window.settings.recent:
        menu.addAction(widgets.without_mnemonic(f"{path.name}  ({path.parent})"), partial(window.files.open, path))
    if menu.isEmpty():
        menu.addAction("Nothing yet").setEnabled(False)


def _export_flow(window: "MainWindow") -> None:
    session, flow = window.session, window.model_mode.flow
    if session.place.file != session.model.path:
        session.select(Place(session.model.path))
    window.show_view(flow)
    flow.export()


def _compare_with_other(window: "MainWindow") -> None:
    window.show_model_mode()
    window.model_mode.below.choose_comparison()


def _compare_with_saved(window: "MainWindow") -> None:
    window.show_model_mode()
    window.model_mode.below.compare_with(window.session.model.path)
