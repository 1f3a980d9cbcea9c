"""The command palette is a search box from which the user can run any command or go to any element."""

from collections.abc import Callable, Iterator
from functools import partial
from heapq import nsmallest
from typing import NamedTuple

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication, QWidget

from bamstudio.editing.edit import Place
from bamstudio.ui.actions.commands import Commands
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.search_popup import SearchPopup
from bamstudio.ui.kit.suggestion_list import SuggestionList
from bamstudio.ui.session import Session

_WIDTH = 620
_MAX_ENTRIES = 60


class PaletteEntry(NamedTuple):
    """A palette entry is one row of the palette: a command to run or an element to go to."""

    icon: QIcon
    text: str
    detail: str
    callback: Callable[[], object]


class Palette(SearchPopup):
    """This popup lists the enabled commands and the elements whose names match what the user types."""

    def __init__(self, window: QWidget, commands: Commands, session: Session, go_to: Callable[[Place], None]) -> None:
        super().__init__(window, "Command palette", SuggestionList("Commands and elements"))
        self._commands = commands
        self._session = session
        self._go_to = go_to
        self._all: list[PaletteEntry] = []
        self._shown: list[PaletteEntry] = []
        self._focused_before: QWidget | None = None
        self.line.setPlaceholderText("Type a command, or the name of an element")
        self.setLayout(widgets.column(self.line, self.list, margins=(8, 8, 8, 8)))
        self.hide()
        self.line.textEdited.connect(self._filter)
        self.list.picked.connect(self._run)

    def open(self) -> None:
        if self.isHidden():
            self._focused_before = QApplication.focusWidget()
        self._all = list(self._entries())
        self.line.clear()
        self.show()
        self.raise_()
        self.line.setFocus()
        self._filter()

    def _entries(self) -> Iterator[PaletteEntry]:
        self._commands.refresh()
        for command, action in self._commands.actions.items():
            if action.isEnabled():
                picture = action.icon() if command.glyph else icons.icon("chevron-right")
                yield PaletteEntry(picture, command.plain_name, action.shortcut().toString(), action.trigger)
        outlines = self._session.snapshot.outlines.values() if self._session.current else ()
        for element in (
            candidate for outline in outlines for candidate in outline.elements if candidate.kind.identifier
        ):
            detail = element.kind.label + (f" in {element.parent.owner.name}" if element.parent else "")
            yield PaletteEntry(icons.of_element(element), element.name, detail, partial(self._go_to, Place.of(element)))

    def _filter(self) -> None:
        typed = " ".join(self.line.text().casefold().replace("_", " ").split())
        names = ((entry.text.casefold().replace("_", " "), entry) for entry in self._all)
        found = [(name, entry) for name, entry in names if all(word in name for word in typed.split())]
        best = nsmallest(_MAX_ENTRIES, found, lambda pair: (pair[0] != typed, not pair[0].startswith(typed)))
        self._shown = [entry for _, entry in best]
        self.list.set_entries(entry[:3] for entry in self._shown)
        height = self.line.sizeHint().height() + self.list.height() + 24
        self.setGeometry((self.window().width() - _WIDTH) // 2, 64, _WIDTH, height)

    def _run(self, row: int) -> None:
        self.dismiss()
        self._shown[row].callback()

    def dismiss(self) -> None:
        if self._focused_before in QApplication.allWidgets() and self._focused_before:
            self._focused_before.setFocus()
        self.hide()
