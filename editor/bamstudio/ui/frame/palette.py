"""One box from which to run any command or go to any element."""

from collections.abc import Callable, Iterator
from functools import partial
from heapq import nsmallest
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QIcon, QKeyEvent
from PySide6.QtWidgets import QApplication, QFrame, QLineEdit, QWidget

from bamstudio.editing.edit import Place
from bamstudio.ui.actions.commands import Commands
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.suggestion_list import SuggestionList
from bamstudio.ui.session import Session

_WIDTH = 620
_MOST_ENTRIES = 60


class PaletteEntry(NamedTuple):
    icon: QIcon
    text: str
    detail: str
    act: Callable[[], object]


class Palette(QFrame):
    def __init__(self, window: QWidget, commands: Commands, session: Session, go_to: Callable[[Place], None]) -> None:
        super().__init__(window)
        self._commands = commands
        self._session = session
        self._go_to = go_to
        self._all: list[PaletteEntry] = []
        self._shown: list[PaletteEntry] = []
        self._focused_before: QWidget | None = None
        self.line = QLineEdit(placeholderText="Type a command, or the name of an element")
        self.line.setAccessibleName("Command palette")
        self.list = SuggestionList("Commands and elements")
        self.setProperty("role", "popup")
        self.setLayout(widgets.column(self.line, self.list, margins=(8, 8, 8, 8)))
        self.hide()
        self.line.installEventFilter(self)
        self.line.textEdited.connect(self._narrow)
        self.list.picked.connect(self._run)

    def open(self) -> None:
        if self.isHidden():
            self._focused_before = QApplication.focusWidget()
        self._all = list(self._entries())
        self.line.clear()
        self.show()
        self.raise_()
        self.line.setFocus()
        self._narrow()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:
            self.hide()
        if not (event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent)):
            return False
        if event.key() == Qt.Key.Key_Escape:
            self._close()
            return True
        return self.list.take_key(event)

    def _entries(self) -> Iterator[PaletteEntry]:
        self._commands.refresh()
        for command, action in self._commands.actions.items():
            if action.isEnabled():
                picture = action.icon() if command.glyph else icons.icon("chevron-right")
                yield PaletteEntry(picture, command.plain_name, action.shortcut().toString(), action.trigger)
        outlines = self._session.snapshot.outlines.values() if self._session.current else ()
        for element in (each for outline in outlines for each in outline.elements if each.kind.identifier):
            detail = element.kind.label + (f" in {element.parent.owner.name}" if element.parent else "")
            yield PaletteEntry(icons.of_element(element), element.name, detail, partial(self._go_to, Place.of(element)))

    def _narrow(self) -> None:
        typed = " ".join(self.line.text().casefold().replace("_", " ").split())
        names = ((each.text.casefold().replace("_", " "), each) for each in self._all)
        found = [(name, each) for name, each in names if all(word in name for word in typed.split())]
        best = nsmallest(_MOST_ENTRIES, found, lambda pair: (pair[0] != typed, not pair[0].startswith(typed)))
        self._shown = [each for _, each in best]
        self.list.offer(each[:3] for each in self._shown)
        height = self.line.sizeHint().height() + self.list.height() + 24
        self.setGeometry((self.window().width() - _WIDTH) // 2, 64, _WIDTH, height)

    def _run(self, row: int) -> None:
        self._close()
        self._shown[row].act()

    def _close(self) -> None:
        if self._focused_before in QApplication.allWidgets() and self._focused_before:
            self._focused_before.setFocus()
        self.hide()
