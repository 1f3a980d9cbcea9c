"""Commands as data. Menus, tool bars and shortcuts are all made from the one list."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QWidget

from bamstudio.ui.kit import icons, widgets

Keys = str | QKeySequence.StandardKey
_LONGEST_DETAIL = 50


@dataclass(frozen=True)
class Command:
    name: str
    """With & before the letter that picks it in its menu."""
    act: Callable[[], object]
    keys: Keys = ""
    glyph: str = ""
    is_possible: Callable[[], object] = lambda: True
    is_on: Callable[[], bool] | None = None
    detail: Callable[[], str | None] | None = None
    """Words that follow the name for now, as in "Undo typing"."""
    verb: str = ""
    """What its menu's title says for it, and must be said wherever else it is listed."""
    colour: str = icons.NEUTRAL
    only_in: QWidget | None = None
    """The widget that must have the focus for its keys to work."""

    @property
    def plain_name(self) -> str:
        return f"{self.verb} {self.name}".replace("&", "").strip(" …")


Entries = list[Command | QMenu | None]
"""None is a separator."""


class Commands:
    def __init__(self, window: QMainWindow) -> None:
        self._window = window
        self.actions: dict[Command, QAction] = {}
        self.menus: dict[str, QMenu] = {}

    def __getitem__(self, plain_name: str) -> QAction:
        return next(action for command, action in self.actions.items() if command.plain_name == plain_name)

    def add_menu(self, title: str, entries: Entries) -> None:
        menu = self.menus[title.replace("&", "")] = self._window.menuBar().addMenu(title)
        self._fill(menu, entries)

    def submenu(self, title: str, entries: Entries) -> QMenu:
        menu = QMenu(title, self._window)
        self._fill(menu, entries)
        return menu

    def _fill(self, menu: QMenu, entries: Entries) -> None:
        menu.aboutToShow.connect(self.refresh)
        for entry in entries:
            if entry is None:
                menu.addSeparator()
            elif isinstance(entry, QMenu):
                menu.addMenu(entry)
            else:
                menu.addAction(self._action(entry))

    def refresh(self) -> None:
        for command, action in self.actions.items():
            action.setEnabled(bool(command.is_possible()))
            if command.is_on:
                action.setChecked(command.is_on())
            if command.detail:
                detail = widgets.without_mnemonic((command.detail() or "")[:_LONGEST_DETAIL])
                action.setText(f"{command.name} {detail}".rstrip())

    def _action(self, command: Command) -> QAction:
        action = self.actions[command] = QAction(command.name, self._window, checkable=command.is_on is not None)
        if isinstance(command.keys, str):
            action.setShortcut(QKeySequence(command.keys))
        else:
            action.setShortcuts(command.keys)
        if command.glyph:
            action.setIcon(icons.icon(command.glyph, command.colour))
        if command.only_in:
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            command.only_in.addAction(action)
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(f"{command.plain_name} ({keys})" if keys else command.plain_name)
        action.triggered.connect(lambda: self._run(command))
        return action

    def _run(self, command: Command) -> None:
        if command.is_possible():
            command.act()
        self.refresh()
