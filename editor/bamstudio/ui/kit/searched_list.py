"""This module defines a list under a search field, whose entries are picked or ticked and may come late."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QEvent, QModelIndex, QObject, Qt, Signal
from PySide6.QtGui import QIcon, QKeyEvent
from PySide6.QtWidgets import QApplication, QHeaderView, QLineEdit, QWidget

from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.table import Column, TableView
from bamstudio.ui.kit.theme import theme

_Key = Qt.Key
_MOVING_KEYS = (_Key.Key_Up, _Key.Key_Down, _Key.Key_PageUp, _Key.Key_PageDown)
_BOX_WIDTH, _DETAIL_WIDTH = 26, 76
_CHECK_BOXES, _RADIO_BOXES = ("checkbox-marked", "checkbox-blank-outline"), ("radiobox-marked", "radiobox-blank")


class Entry(NamedTuple):
    """An entry is one line of a searched list, with the value that it stands for."""

    value: Any
    text: str
    detail: str
    icon: QIcon | None
    exact: str = ""


class SearchedList(QWidget):
    """This list is worked by typing, the arrows and Enter. Its owner finds the entries for the text of `line`.

    If it has ticks, a click or Space ticks an entry, and Enter or a double click picks all that are ticked.
    """

    picked = Signal(object)
    """This carries the value of the current entry."""
    ticks_changed = Signal()

    def __init__(self, name: str, hint: str, ticked: Sequence[Any] | None = None) -> None:
        super().__init__()
        self.ticked = list(ticked or ())
        self._has_ticks, self._allows_several = ticked is not None, True
        self._listed_for: str | None = None
        """This is the search that the entries belong to."""
        self._is_enter_waiting = False
        self.line = QLineEdit(placeholderText=hint)
        self.line.setAccessibleName(f"Search: {name}")
        box = Column[Entry]("", lambda _entry: "", _BOX_WIDTH, self._box)
        text = Column[Entry]("", lambda entry: entry.text, icon=lambda entry: entry.icon, tip=_tip_of)
        detail = Column[Entry]("", lambda entry: entry.detail, _DETAIL_WIDTH, is_number=True)
        self.rows: TableView[Entry] = TableView(name, "", [*[box] * self._has_ticks, text, detail])
        self.rows.setSelectionMode(TableView.SelectionMode.SingleSelection)
        header = self.rows.horizontalHeader()
        header.hide()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(int(self._has_ticks), QHeaderView.ResizeMode.Stretch)
        self.bar = widgets.row(self.line)
        self.setLayout(widgets.column(self.bar, self.rows))
        self.setFocusProxy(self.line)
        self.rows.clicked.connect(self._toggle if self._has_ticks else self._pick)
        if self._has_ticks:
            self.rows.doubleClicked.connect(self._pick)
        for watched in (self.line, self.rows):
            watched.installEventFilter(self)

    @property
    def search(self) -> str:
        return self.line.text().strip()

    def allow_several(self, allows_several: bool) -> None:
        self._allows_several = allows_several
        if not allows_several and self.ticked[1:]:
            self.ticked = self.ticked[-1:]
            self.rows.viewport().update()

    def show_entries(self, entries: Sequence[Entry], when_empty: str, is_final: bool = True) -> None:
        """Show the entries for the present search. An Enter that was pressed before they came takes the first."""
        is_new = self._listed_for != self.search or not self.rows.currentIndex().isValid()
        self._listed_for, self.rows.when_empty = self.search if is_final else None, when_empty
        self.rows.set_rows(entries)
        self.rows.viewport().update()
        if is_new:
            self.rows.setCurrentIndex(self.rows.model().index(0, 0))
        if is_final and self._is_enter_waiting:
            self._enter()

    def await_entries(self, when_empty: str) -> None:
        """Keep the old entries on show until the new ones come."""
        self.rows.when_empty = when_empty

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent)):
            return False
        key, self._is_enter_waiting = event.key(), False
        if key in (_Key.Key_Return, _Key.Key_Enter):
            self._enter()
        elif watched is self.line and key in _MOVING_KEYS:
            self.rows.setFocus()
            QApplication.sendEvent(self.rows, event)
        elif watched is self.rows and key == _Key.Key_Space and self._has_ticks:
            self._toggle(self.rows.currentIndex())
        elif watched is self.rows and (key == _Key.Key_Backspace or (event.text() and event.text().isprintable())):
            self.line.setFocus()
            QApplication.sendEvent(self.line, event)
        else:
            return False
        return True

    def _enter(self) -> None:
        self._is_enter_waiting = False
        if self.ticked and not (self.search and self.line.hasFocus()):
            self.picked.emit(self.ticked[-1])
        elif self._listed_for == self.search:
            self._pick(self.rows.currentIndex())
        else:
            self._is_enter_waiting = True

    def _pick(self, index: QModelIndex) -> None:
        if index.isValid():
            value = self.rows.rows[index.row()].value
            if self._has_ticks and value not in self.ticked:
                self._toggle(index)
            self.picked.emit(value)

    def _toggle(self, index: QModelIndex) -> None:
        if index.isValid():
            value = self.rows.rows[index.row()].value
            others = [other for other in self.ticked if other != value and self._allows_several]
            self.ticked = others if value in self.ticked else [*others, value]
            self.rows.viewport().update()
            self.ticks_changed.emit()

    def _box(self, entry: Entry) -> QIcon:
        on, off = _CHECK_BOXES if self._allows_several else _RADIO_BOXES
        return icons.icon(on, theme.colour("accent").name()) if entry.value in self.ticked else icons.icon(off)


def _tip_of(entry: Entry) -> str:
    return entry.exact or entry.text
