"""This module gives the keyboard focus back when a window closes, which Qt's offscreen platform never does.

That platform focuses every window that it shows, menus included, and leaves the focus there once the window is hidden.
Keys would then go to a closed menu, where they pick its commands by their first letters.
"""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication
from shiboken6 import isValid


class FocusRestorer(QObject):
    """When the focused window is hidden, this activates the visible window that had the focus most recently."""

    def __init__(self, application):
        super().__init__(application)
        self._history = []
        application.focusWindowChanged.connect(self._remember)

    def _remember(self, window):
        if window in self._history:
            self._history.remove(window)
        elif window:
            window.visibleChanged.connect(self._restore)
        if window:
            self._history.append(window)
        self._restore()  # The focus arrives through a queue, so the window may be hidden already.

    def _restore(self):
        self._history = [window for window in self._history if isValid(window)]
        focused = QApplication.focusWindow()
        if focused and focused.isVisible():
            return
        visible = (window for window in reversed(self._history) if window.isVisible())
        # A dialog that a menu has just opened is not in the history yet.
        if target := QApplication.modalWindow() or next(visible, None):
            target.requestActivate()
