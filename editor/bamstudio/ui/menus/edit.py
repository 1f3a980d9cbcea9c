"""This module declares the commands of the Edit menu."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QKeySequence

from bamstudio.ui.actions.commands import Command, Entries
from bamstudio.ui.actions.elements import Elements
from bamstudio.ui.kit import icons
from bamstudio.ui.logs.actions import LogActions
from bamstudio.ui.modes import Modes
from bamstudio.ui.session import Session

_Key = QKeySequence.StandardKey


def entries(session: Session, modes: Modes, elements: Elements, logs: LogActions) -> Entries:
    mode = modes.model
    command = partial(Command, is_possible=lambda: session.current)

    def undoable() -> str | None:
        return session.current.folder.history.undo_label if session.current else None

    def redoable() -> str | None:
        return session.current.folder.history.redo_label if session.current else None

    def is_movable() -> bool:
        return modes.current is mode and elements.is_movable()

    def has_selection() -> bool:
        return modes.current is mode and elements.has_selection()

    def can_move(step: int) -> bool:
        return is_movable() and elements.position_after(step) is not None

    def moving(name: str, keys: str, step: int) -> Command:
        return Command(name, partial(elements.move, step), keys, is_possible=partial(can_move, step))

    def selected_log() -> Path | None:
        return mode.navigator.log if modes.current is mode else None

    def remove_log() -> None:
        if log := selected_log():
            logs.remove(log)

    def find() -> None:
        modes.show_model()
        mode.open_find()

    return [
        Command(
            "&Undo", mode.flow.undo, _Key.Undo, "undo", lambda: undoable() or session.expects_edit, detail=undoable
        ),
        Command("&Redo", partial(mode.flow.undo, is_redo=True), _Key.Redo, "redo", redoable, detail=redoable),
        None,
        command("Cu&t", elements.cut, _Key.Cut, "content-cut"),
        command("&Copy", elements.copy, _Key.Copy, "content-copy"),
        command("&Paste", elements.paste, _Key.Paste, "content-paste"),
        Command("Dup&licate", elements.duplicate, "Ctrl+D", "content-duplicate", has_selection),
        Command("&Delete", elements.delete, "Del", "trash-can-outline", has_selection, only_in=mode.navigator),
        Command("Rem&ove Log", remove_log, "Del", "table-remove", selected_log, only_in=mode.navigator),
        None,
        Command("Re&name", elements.rename, "F2", is_possible=elements.can_rename),
        Command("&Quick Fix", mode.show_fixes, "Ctrl+.", icons.FIX.glyph, lambda: modes.current is mode),
        moving("&Move Up", "Alt+Up", -1),
        moving("Move Do&wn", "Alt+Down", 1),
        Command("&Group", elements.group, "Ctrl+G", "group", lambda: mode.flow.has_selection),
        Command("Tid&y Up", mode.flow.tidy_up, "", "auto-fix", mode.flow.isVisible),
        None,
        command("&Find and Replace", find, "Ctrl+F", "magnify"),
        Command("Find Ne&xt", partial(mode.find_bar.go, 1), "F3", is_possible=mode.source.isVisible),
        Command("Find Pre&vious", partial(mode.find_bar.go, -1), "Shift+F3", is_possible=mode.source.isVisible),
    ]
