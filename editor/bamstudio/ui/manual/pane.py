"""The manual's pane docks at the right of the window, so that the user can follow a page while working."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QDockWidget, QLineEdit, QMainWindow

from bamstudio.ui.kit import widgets
from bamstudio.ui.manual.pages import CONTENTS
from bamstudio.ui.manual.reader import Reader, Visit

_DEFAULT_WIDTH, _MIN_WIDTH = 400, 300
_SHARE_OF_WINDOW = 0.25


class ManualPane(QDockWidget):
    """This dock holds the manual's reader, under a bar with its history buttons and search box."""

    def __init__(self, window: QMainWindow) -> None:
        super().__init__("Manual", window, features=QDockWidget.DockWidgetFeature.DockWidgetClosable)
        self.reader = Reader()
        self.query = QLineEdit(placeholderText="Search the manual", clearButtonEnabled=True)
        self.query.setAccessibleName("Search the manual")
        self._back = widgets.icon_button("arrow-left", "Previous page", partial(self.reader.go, -1))
        self._forward = widgets.icon_button("arrow-right", "Next page", partial(self.reader.go, 1))
        contents = widgets.icon_button("format-list-bulleted", "Contents", partial(self.open, CONTENTS))
        close_button = widgets.icon_button("close", "Close the manual", self.close)
        bar = widgets.row(
            self._back, self._forward, contents, self.query, close_button, spacing=4, margins=(4, 6, 4, 6)
        )
        self.setTitleBarWidget(widgets.panel(bar))
        self.setWidget(self.reader)
        self.reader.setMinimumWidth(_MIN_WIDTH)
        self._keys: dict[str, Callable[[], object]] = {
            "Alt+Left": partial(self.reader.go, -1),
            "Alt+Right": partial(self.reader.go, 1),
            "Ctrl+C": self._copy,
            "Ctrl+F": self.begin_search,
            "Esc": self.close,
        }
        for widget in (self.reader, self.query):
            widget.installEventFilter(self)
        self.query.textEdited.connect(self._search)
        self.query.returnPressed.connect(self._enter_results)
        self.reader.moved.connect(self._show_visit)
        window.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self)
        width = min(_DEFAULT_WIDTH, int(window.width() * _SHARE_OF_WINDOW))
        window.resizeDocks([self], [width], Qt.Orientation.Horizontal)

    @property
    def topic(self) -> str:
        """Return the link to the page and section that are shown, or a blank while the pane is closed."""
        visit = self.reader.visit
        return f"{visit.page}#{visit.anchor}".rstrip("#") if self.isVisible() else ""

    def open(self, topic: str) -> None:
        page, _, anchor = topic.partition("#")
        self.visit(Visit(page, anchor))

    def visit(self, visit: Visit) -> None:
        self.show()
        self.reader.go_to(visit)

    def begin_search(self) -> None:
        self.query.setFocus()
        self.query.selectAll()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Make Back, Copy, Find and similar keys act on the manual, not the model, while the focus is here."""
        if event.type() in (QEvent.Type.ShortcutOverride, QEvent.Type.KeyPress) and isinstance(event, QKeyEvent):
            callback = self._keys.get(QKeySequence(event.keyCombination()).toString())
            if callback:
                event.accept()
                if event.type() is QEvent.Type.KeyPress:
                    callback()
                return True
        return False

    def _copy(self) -> None:
        (self.query if self.query.hasFocus() else self.reader).copy()

    def _search(self, query: str) -> None:
        visit = Visit(query=query) if query.strip() else Visit(CONTENTS)
        self.reader.go_to(visit, replaces=not self.reader.visit.page)

    def _enter_results(self) -> None:
        self._search(self.query.text())
        self.reader.setFocus()
        self.reader.focusNextPrevChild(True)

    def _show_visit(self) -> None:
        self._back.setEnabled(self.reader.can_go(-1))
        self._forward.setEnabled(self.reader.can_go(1))
        if self.query.text() != self.reader.visit.query:
            self.query.setText(self.reader.visit.query)
