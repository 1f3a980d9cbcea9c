"""Every command of the window, in the order of its menus."""

from functools import partial
from importlib.metadata import version
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMessageBox

from bamstudio.ui.commands import Command

if TYPE_CHECKING:
    from bamstudio.ui.window import Window

_Key = QKeySequence.StandardKey
Entries = list[Command | None]


def fill(window: "Window") -> None:
    for title, entries in (("&File", _file), ("&Edit", _edit), ("&View", _view), ("&Simulate", _simulate)):
        window.commands.add_menu(title, entries(window))
    window.commands.add_menu("&Help", [Command("&About BAM Studio", partial(_about, window))])


def _file(window: "Window") -> Entries:
    session, files = window.session, window.files
    return [
        Command("&Open…", files.choose, _Key.Open, "folder-open-outline"),
        Command("&Save", files.save, _Key.Save, "content-save-outline", window.isWindowModified),
        Command("&Close Model", files.close_model, "Ctrl+W", is_possible=lambda: session.current),
        None,
        Command("&Quit", window.close, "Ctrl+Q"),
    ]


def _edit(window: "Window") -> Entries:
    session = window.session

    def undoable() -> str | None:
        return session.current.folder.history.undo_label if session.current else None

    def redoable() -> str | None:
        return session.current.folder.history.redo_label if session.current else None

    return [
        Command("&Undo", session.undo, _Key.Undo, "undo", undoable, detail=undoable),
        Command("&Redo", session.redo, _Key.Redo, "redo", redoable, detail=redoable),
    ]


def _view(window: "Window") -> Entries:
    mode = window.model_mode
    command = partial(Command, is_possible=lambda: window.session.current)

    def show_tab(position: int) -> None:
        window.show_model_mode()
        mode.tabs.setCurrentIndex(position)

    return [
        command("&Model", window.show_model_mode, "Ctrl+1", "pencil-ruler", is_on=lambda: window.mode is mode),
        command(
            "&Simulate",
            window.show_simulate_mode,
            "Ctrl+2",
            "play-circle-outline",
            is_on=lambda: window.mode is window.simulate_mode,
        ),
        None,
        command("&Form", partial(show_tab, 0), "Alt+1"),
        command("&XML", partial(show_tab, 1), "Alt+2"),
        command("Monitoring F&low", partial(show_tab, 2), "Alt+3"),
        command("&Problems", window.show_problems, "Ctrl+Shift+M"),
    ]


def _simulate(window: "Window") -> Entries:
    simulation = window.simulation
    command = partial(Command, is_possible=lambda: simulation.is_ready)
    return [
        Command("&Run", window.run_model, "F5", is_possible=lambda: window.session.current),
        command("&Play or Pause", simulation.play_or_pause, "F6", "play-pause"),
        Command("&Next", simulation.move_to_next, "F10", "skip-next", lambda: simulation.snapshot.has_next),
        command("Re&set", simulation.reset, "Shift+F5", "restore"),
    ]


def _about(window: "Window") -> None:
    text = f"BAM Studio {version('bamstudio')}\n\nBuilds, tests and runs monitor models. MIT licence."
    QMessageBox.about(window, "About BAM Studio", text)
