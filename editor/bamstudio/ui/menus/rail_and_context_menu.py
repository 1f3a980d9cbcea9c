"""This module builds the rail of modes and the navigator's context menu from the commands of the menu bar."""

from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtWidgets import QMenu, QToolBar

from bamstudio.ui.actions.commands import Commands
from bamstudio.ui.navigator.tree import Navigator

_MODES = ("Model", "Simulate", "Dashboard", "Tests", "Service", "Explore")
_ON_LOG = ("Add Event Log", "Add Folder of Logs", "Remove Log")
_ON_ELEMENT = ("Cut", "Copy", "Paste", "Duplicate", "Delete", "Rename", "Move Up", "Move Down", "Find Usages")


def rail_of_modes(commands: Commands) -> QToolBar:
    """Build the tool bar at the left of the window that switches between the modes."""
    rail = QToolBar("Modes", movable=False, iconSize=QSize(24, 24))
    rail.setObjectName("rail")
    rail.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
    rail.addActions([commands[name] for name in _MODES])
    return rail


def attach_menus(navigator: Navigator, commands: Commands) -> tuple[QMenu, QMenu]:
    """Give the navigator its context menus, and return the one for elements and the one for logs."""
    on_element, on_log = QMenu(navigator), QMenu(navigator)
    on_element.addMenu(commands.menus["Add"])
    on_element.addSeparator()
    on_element.addActions([commands[name] for name in _ON_ELEMENT])
    on_element.addSeparator()
    on_element.addAction(commands["Show Me How This Can Happen"])
    on_log.addActions([commands[name] for name in _ON_LOG])

    def open_menu(at: QPoint) -> None:
        (on_log if navigator.is_among_logs else on_element).popup(navigator.viewport().mapToGlobal(at))

    navigator.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
    navigator.customContextMenuRequested.connect(open_menu)
    return on_element, on_log
