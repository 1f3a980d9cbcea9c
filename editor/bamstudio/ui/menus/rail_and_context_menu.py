"""This module builds the rail of modes and the navigator's context menu from the commands of the menu bar."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QAbstractItemView, QMenu, QToolBar

from bamstudio.ui.actions.commands import Commands

_MODES = ("Model", "Simulate", "Dashboard", "Tests", "Service")
_ON_ELEMENT = ("Cut", "Copy", "Paste", "Duplicate", "Delete", "Rename", "Move Up", "Move Down", "Find Usages")


def rail_of_modes(commands: Commands) -> QToolBar:
    """Build the tool bar at the left of the window that switches between the modes."""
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
