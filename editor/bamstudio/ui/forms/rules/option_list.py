"""This module defines the list that drops down from a blank of a rule's sentence."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QObject, QPoint
from PySide6.QtGui import QSinglePointEvent
from PySide6.QtWidgets import QWidget

from bamstudio.errors import shortened
from bamstudio.ui.forms.rules.parts import Option
from bamstudio.ui.kit import icons
from bamstudio.ui.kit.suggestion_list import SuggestionList

_VISIBLE_ROWS = 13
_MAX_ROWS = 300
_MARGIN = 8


class OptionList(SuggestionList):
    """This list floats over the window without taking the focus. A click or the wheel elsewhere calls `close`."""

    def __init__(self, blank: QWidget, close: Callable[[], None]) -> None:
        super().__init__("Choices", blank.window(), _VISIBLE_ROWS)
        self._blank = blank
        self.options: Sequence[Option] = ()
        self.setProperty("role", "popup")
        self.ensurePolished()
        self._outside = _OutsideClicks(self, blank, close)
        blank.window().windowHandle().installEventFilter(self._outside)

    @property
    def chosen(self) -> Option | None:
        index = self.currentIndex()
        return self.options[index.row()] if index.isValid() else None

    def offer(self, options: Sequence[Option], chosen: int) -> None:
        """List the options with one of them highlighted, or none for -1. Typing narrows a list that is cut short."""
        self.options = options[:_MAX_ROWS]
        self.set_entries(
            (
                icons.icon(*option.style or ("circle-small",)),
                shortened(" ".join(option.label.split()), 200),
                option.detail,
            )
            for option in self.options
        )
        self.setCurrentIndex(self.model().index(chosen, 0))
        self.place()
        self.setVisible(bool(options))
        self.raise_()

    def place(self) -> None:
        window = self._blank.window()
        corner = self._blank.mapTo(window, QPoint(0, self._blank.height() + 2))
        wanted = self.columnWidth(0) + self.sizeHintForColumn(1) + 3 * _MARGIN
        width = min(max(wanted, self._blank.width()), window.width() - 2 * _MARGIN)
        room_below, room_above = window.height() - corner.y(), corner.y() - self._blank.height() - 4
        is_below = room_below >= min(self.height(), room_above)
        self.setFixedHeight(min(self.height(), room_below if is_below else room_above))
        top = corner.y() if is_below else room_above - self.height()
        self.setGeometry(min(corner.x(), window.width() - width - _MARGIN), top, width, self.height())


class _OutsideClicks(QObject):
    def __init__(self, listed: QWidget, blank: QWidget, close: Callable[[], None]) -> None:
        super().__init__(listed)
        self._list, self._blank, self._close = listed, blank, close

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_pointing = event.type() in (QEvent.Type.MouseButtonPress, QEvent.Type.Wheel)
        if is_pointing and isinstance(event, QSinglePointEvent) and self._list.isVisible():
            own = (self._list, self._blank) if event.type() == QEvent.Type.MouseButtonPress else (self._list,)
            if not any(part.rect().contains(part.mapFromGlobal(event.globalPosition().toPoint())) for part in own):
                self._close()
        return False
