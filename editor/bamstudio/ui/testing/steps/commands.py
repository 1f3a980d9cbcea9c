"""This module makes the commands of the step table, each of which has a key, and shows in a menu or as a button."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QToolButton, QWidget

from bamstudio.ui.kit import icons, widgets


class ViewCommands:
    """These commands are the context menu of one view, and their keys work while it has the focus."""

    def __init__(self, view: QWidget) -> None:
        self._view = view
        self._conditions: dict[QAction, Callable[[], object]] = {}
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

    def add(
        self, name: str, keys: str, glyph: str, run: Callable[[], object], is_possible: Callable[[], object]
    ) -> QAction:
        action = QAction(icons.icon(glyph) if glyph else icons.NONE, name, self._view)
        # The keypad's Enter is a key of its own.
        action.setShortcuts([QKeySequence(each) for each in dict.fromkeys((keys, keys.replace("Return", "Enter")))])
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.setShortcutVisibleInContextMenu(True)
        action.setToolTip(widgets.tooltip(f"{name} ({keys.replace('Return', 'Enter')})"))
        action.triggered.connect(lambda: run())
        self._view.addAction(action)
        self._conditions[action] = is_possible
        return action

    def separate(self) -> None:
        separator = QAction(self._view)
        separator.setSeparator(True)
        self._view.addAction(separator)

    def update(self) -> None:
        for action, is_possible in self._conditions.items():
            action.setEnabled(bool(is_possible()))


def button_for(action: QAction, text: str = "") -> QToolButton:
    """Return a button with a command's icon and, if one is given, a short text."""
    button = QToolButton()
    action.setIconText(text or action.text())
    button.setDefaultAction(action)
    button.setAccessibleName(action.text())
    if text:
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return button
