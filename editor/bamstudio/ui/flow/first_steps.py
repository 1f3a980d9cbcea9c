"""This module defines the note that tells how to begin on an empty canvas."""

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtWidgets import QFrame

from bamstudio.ui.flow.gestures.editing_tools import EditingTools
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.file_dialogs import choose_logs

_WIDTH = 520
_EXAMPLE = '{"type": "Opened", "data": {"ticket": "T1", "priority": 2}}'


class FirstSteps(QFrame):
    """This note lies on the canvas for as long as the model has no node but its key."""

    logs_chosen = Signal(list)

    def __init__(self, tools: EditingTools) -> None:
        super().__init__(tools.view)
        self._tools, self._view = tools, tools.view
        example = widgets.label(_EXAMPLE, "muted", wraps=True)
        buttons = widgets.row(
            widgets.button("Paste events (Ctrl+V)", self._paste, "primary"),
            widgets.button("Open a log…", self._choose_log),
            widgets.button("Add by search (A)", self._search),
            None,
        )
        self.setProperty("role", "box")
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setLayout(
            widgets.column(
                widgets.label("Begin with your events", "title"),
                widgets.label("Paste a few sample events, one on each line, or drop a log here.", wraps=True),
                example,
                widgets.label("Then drag their fields out to measure them.", wraps=True),
                buttons,
                spacing=10,
                margins=(20, 16, 20, 18),
            )
        )
        self.hide()
        self._view.redrawn.connect(self._show_if_empty)
        self._view.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._centre()
        return False

    def _show_if_empty(self) -> None:
        self.setVisible(self._view.is_empty)
        self._centre()

    def _centre(self) -> None:
        room = self._view.size()
        width = min(_WIDTH, room.width())
        height = self.heightForWidth(width)
        self.setGeometry((room.width() - width) // 2, (room.height() - height) // 2, width, height)

    def _paste(self) -> None:
        self._view.setFocus()
        if self._view.catch_up():
            self._tools.paste()

    def _search(self) -> None:
        if self._view.catch_up():
            self._tools.adding.search()

    def _choose_log(self) -> None:
        logs = choose_logs(self, "Take the events of a log", self._view.session.model.path.parent)
        self._view.setFocus()
        if logs:
            self.logs_chosen.emit(logs)
