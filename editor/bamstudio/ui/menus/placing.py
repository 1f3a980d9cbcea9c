"""Puts the commands in the menu bar, and some of them also in the rail and in the navigator's menu."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QAbstractItemView, QMenu, QToolBar

from bamstudio.ui.actions.commands import Commands
from bamstudio.ui.menus import add, edit, file, go, help, simulate, view

if TYPE_CHECKING:
    from bamstudio.ui.window import MainWindow

_MENUS = {
    "&File": file.entries,
    "&Edit": edit.entries,
    "&Add": add.entries,
    "&Go": go.entries,
    "&View": view.entries,
    "&Simulate": simulate.entries,
    "&Help": help.entries,
}
_MODES = ("Model", "Simulate", "Dashboard", "Tests", "Service")
_ON_ELEMENT = ("Cut", "Copy", "Paste", "Duplicate", "Delete", "Rename", "Move Up", "Move Down", "Find Usages")


def fill_menu_bar(window: "MainWindow") -> None:
    for title, entries in _MENUS.items():
        window.commands.add_menu(title, entries(window))


def rail_of_modes(commands: Commands) -> QToolBar:
    rail = QToolBar("Modes", movable=False, iconSize=QSize(24, 24))
    rail.setObjectName("rail")
    rail.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
    rail.addActions([commands[name] for name in _MODES])
    return rail


def attach_element_menu(navigator: QAbstractItemView, commands: Commands) -> QMenu:
    menu = QMenu(navigator)
    menu.addMenu(commands.menus["Add"])
    menu.addSeparator()
    menu.addActions([commands[name] for name in _ON_ELEMENT])
    navigator.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
    navigator.customContextMenuRequested.connect(lambda at: menu.popup(navigator.viewport().mapToGlobal(at)))
    return menu
