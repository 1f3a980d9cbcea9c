"""Qt's small widgets, set up the way this window uses them. Users' text is never taken for markup."""

import html
from collections.abc import Callable
from itertools import pairwise

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QIcon, QKeyEvent, QKeySequence, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSplitter,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from bamstudio.errors import shortened
from bamstudio.ui.kit import icons

Part = QWidget | QLayout | None
"""None is stretch."""
Margins = tuple[int, int, int, int]
_SMALLEST_SHRUNK = 13


def label(text: str = "", role: str = "", wraps: bool = False) -> QLabel:
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wraps)
    widget.setProperty("role", role)
    if wraps:
        widget.setMinimumWidth(1)  # One long word must not widen the whole page.
    return widget


def set_role(widget: QWidget, value: object, name: str = "role") -> None:
    """Change a property that the style sheet looks at."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def tooltip(text: str) -> str:
    return f"<p style='white-space: pre-wrap'>{html.escape(text[:2000])}</p>" if text else ""


def without_mnemonic(text: str) -> str:
    return text.replace("&", "&&")


def button(text: str, on_click: Callable[[], object], role: str = "") -> QPushButton:
    widget = QPushButton(text)
    widget.setProperty("role", role)
    widget.clicked.connect(lambda: on_click())
    return widget


def icon_button(glyph: str, name: str, on_click: Callable[[], object]) -> QToolButton:
    widget = QToolButton()
    widget.setIcon(icons.icon(glyph))
    widget.setToolTip(tooltip(name))
    widget.setAccessibleName(name)
    widget.clicked.connect(lambda: on_click())
    return widget


def link(text: str, icon: QIcon, on_click: Callable[[], object] | None = None) -> QToolButton:
    widget = QToolButton()
    widget.setText(without_mnemonic(shortened(text, 60)))
    widget.setIcon(icon)
    widget.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    widget.setProperty("role", "link")
    widget.setCursor(Qt.CursorShape.PointingHandCursor)
    if on_click:
        widget.clicked.connect(lambda: on_click())
    return widget


def row(*parts: Part, spacing: int = 6, margins: Margins = (0, 0, 0, 0)) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, spacing, margins)


def column(*parts: Part, spacing: int = 6, margins: Margins = (0, 0, 0, 0)) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, spacing, margins)


def panel(layout: QLayout, role: str = "") -> QWidget:
    widget = QWidget()
    widget.setProperty("role", role)
    widget.setAttribute(Qt.WidgetAttribute.WA_StyledBackground, bool(role))
    widget.setLayout(layout)
    return widget


def splitter(name: str, orientation: Qt.Orientation, panes: dict[QWidget, int], stretching: int) -> QSplitter:
    """`panes` gives each its first size, and `stretching` is the position of the one that takes spare room."""
    widget = QSplitter(orientation, handleWidth=1)
    for pane in panes:
        widget.addWidget(pane)
    widget.setObjectName(name)
    widget.setSizes(list(panes.values()))
    widget.setProperty("usual sizes", list(panes.values()))
    widget.splitterMoved.connect(lambda: widget.setProperty("was moved", True))
    widget.setStretchFactor(stretching, 1)
    widget.setCollapsible(stretching, False)
    return widget


def clear(layout: QLayout) -> None:
    """Of its widgets, one of which may be in the middle of the click that asks for this."""
    while (item := layout.takeAt(0)) and (old := item.widget()):
        old.hide()
        old.deleteLater()


def put_in_tab_order(*stops: QWidget) -> None:
    for first, second in pairwise(stops):
        QWidget.setTabOrder(first, second)


def _filled(layout: QBoxLayout, parts: tuple[Part, ...], spacing: int, margins: Margins) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(*margins)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


class ElidedLabel(QLabel):
    """One line that gives way when there is no room for it. Large type shrinks first."""

    def __init__(self, role: str = "", cut: Qt.TextElideMode = Qt.TextElideMode.ElideRight) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self._cut = cut
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            font, needed = self.font(), self.fontMetrics().horizontalAdvance(self.text())
            if needed > self.width() and font.pixelSize() > _SMALLEST_SHRUNK:
                font.setPixelSize(max(_SMALLEST_SHRUNK, font.pixelSize() * self.width() // needed - 1))
                painter.setFont(font)
            shown = painter.fontMetrics().elidedText(" ".join(self.text().split()), self._cut, self.width())
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, shown)


class Picker(QComboBox):
    """A combo box that the wheel scrolls past, and whose longest entry does not widen the page."""

    opening = Signal()
    """The user is about to choose, with the list or with keys."""

    def __init__(self, name: str, characters: int = 12) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(characters)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.setMaxVisibleItems(20)
        self._offered: list[tuple[str, str]] = []

    def offer(
        self, wordings: dict[str, str], chosen: str | None = None, pictures: dict[str, QIcon] | None = None
    ) -> None:
        """Each entry's data is its key. With nothing `chosen`, the present entry stays, or else the first is taken."""
        wanted = self.currentData() if chosen is None else chosen
        if list(wordings.items()) != self._offered:
            self._offered = list(wordings.items())
            self.clear()
            for key, wording in self._offered:
                self.addItem((pictures or {}).get(key, QIcon()), wording, key)
        self.setCurrentIndex(max(self.findData(wanted), 0 if chosen is None else -1))

    def showPopup(self) -> None:
        self.opening.emit()
        super().showPopup()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.opening.emit()
        super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Page(QScrollArea):
    """Content that scrolls down, and never sideways."""

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def put(self, content: QWidget, role: str = "page") -> None:
        # The old content may be in the middle of the click that replaces it.
        if old := self.takeWidget():
            old.setParent(self)
            old.hide()
            old.deleteLater()
        content.setProperty("role", role)
        content.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setWidget(content)
        content.show()


class Fold(QWidget):
    """Content that stays out of the way until it is asked for."""

    def __init__(self, title: str, content: QWidget) -> None:
        super().__init__()
        self._content = content
        self.handle = link(title, icons.NONE, lambda: self.open(not self.is_open))
        self.setLayout(column(row(self.handle, None), content))
        self.open(False)

    @property
    def is_open(self) -> bool:
        return not self._content.isHidden()

    def open(self, is_open: bool = True) -> None:
        self._content.setVisible(is_open)
        self.handle.setIcon(icons.icon("chevron-down" if is_open else "chevron-right"))


class UndoPassesOn(QObject):
    """Text widgets keep Undo and Redo for themselves. Those that edit a document must leave them to its history."""

    def __init__(self, widget: QWidget) -> None:
        super().__init__(widget)
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.ShortcutOverride, QEvent.Type.KeyPress) and isinstance(event, QKeyEvent):
            return event.matches(QKeySequence.StandardKey.Undo) or event.matches(QKeySequence.StandardKey.Redo)
        return False
