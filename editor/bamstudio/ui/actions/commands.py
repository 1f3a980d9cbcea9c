"""This module represents commands as data. Menus, tool bars and shortcuts are all made from the same commands."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QWidget

from bamstudio.ui.kit import icons, widgets

Keys = str | QKeySequence.StandardKey
_MAX_DETAIL_LENGTH = 50


@dataclass(frozen=True)
class Command:
    """A command describes one menu entry: its name, shortcut and icon, what it runs, and when it is enabled."""

    name: str
    """This is the text of the menu entry, with & before its mnemonic letter."""
    callback: Callable[[], object]
    keys: Keys = ""
    glyph: str = ""
    is_possible: Callable[[], object] = lambda: True
    is_on: Callable[[], bool] | None = None
    """This returns whether the entry is ticked. It is None for an entry that cannot be ticked."""
    detail: Callable[[], str | None] | None = None
    """This returns the words that currently follow the name, as in "Undo typing"."""
    verb: str = ""
    """This word precedes the name outside its menu, where no menu title supplies it, as in "Add Metric"."""
    colour: str = icons.NEUTRAL
    only_in: QWidget | None = None
    """If set, this widget must have the focus for the shortcut to work."""

    @property
    def plain_name(self) -> str:
        """Return the name with its verb, and without mnemonic or ellipsis. Commands are looked up by this name."""
        return f"{self.verb} {self.name}".replace("&", "").strip(" …")


Entries = list[Command | QMenu | None]
"""A menu's entries are commands and submenus, with None for a separator."""


class Commands:
    """This registry makes a Qt action for each command, builds the menus, and finds actions by name."""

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
        """Update the enabled state, the tick and the text of every action."""
        for command, action in self.actions.items():
            action.setEnabled(bool(command.is_possible()))
            if command.is_on:
                action.setChecked(command.is_on())
            if command.detail:
                detail = widgets.without_mnemonic((command.detail() or "")[:_MAX_DETAIL_LENGTH])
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
            command.callback()
        self.refresh()
