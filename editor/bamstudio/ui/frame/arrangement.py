"""This module keeps the window's size, the sizes of its panes and its theme from one start to the next."""

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from bamstudio.ui.kit.containers import Splitter
from bamstudio.ui.kit.theme import theme
from bamstudio.workspace.settings import UserSettings

_DEFAULT_SIZE = QSize(1440, 900)
_FRAME = QSize(20, 60)
"""This is room for the title bar and the borders, whose size is unknown until the window is shown."""


def apply_theme(settings: UserSettings) -> None:
    is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    theme.apply("dark" if settings.get("dark", is_dark) else "light")


def toggle_theme(settings: UserSettings) -> None:
    theme.apply("light" if theme.name == "dark" else "dark")
    settings.set(dark=theme.name == "dark")


def restore_window(window: QWidget, settings: UserSettings) -> None:
    if not window.restoreGeometry(QByteArray.fromBase64(settings.get("geometry", "").encode())):
        window.resize(_DEFAULT_SIZE.boundedTo(window.screen().availableSize() - _FRAME))
        if window.size() != _DEFAULT_SIZE:
            window.setWindowState(Qt.WindowState.WindowMaximized)
    restore_panes(window, settings)


def restore_panes(parent: QWidget, settings: UserSettings) -> None:
    for splitter in parent.findChildren(Splitter):
        sizes = settings.get(f"panes.{splitter.objectName()}", list[int]())
        if len(sizes) == splitter.count() and all(size in range(100_000) for size in sizes) and any(sizes):
            splitter.setSizes(sizes)


def reset_panes(window: QWidget) -> None:
    for splitter in window.findChildren(Splitter):
        splitter.choose_sizes(splitter.usual_sizes)


def remember(window: QWidget, settings: UserSettings) -> None:
    """Save the window's geometry, and the sizes of the panes that the user has resized."""
    panes = {
        f"panes.{splitter.objectName()}": splitter.sizes()
        for splitter in window.findChildren(Splitter)
        if splitter.was_moved and not _is_enlarged(splitter)
    }
    settings.set(geometry=bytes(window.saveGeometry().toBase64().data()).decode(), **panes)


def _is_enlarged(splitter: Splitter) -> bool:
    """Tell whether a view has hidden the splitter's first pane for a while, in order to have its room."""
    first = splitter.widget(0)
    return first is not None and not first.isVisibleTo(splitter)
