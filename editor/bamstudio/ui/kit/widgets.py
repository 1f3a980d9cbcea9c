"""These functions make small widgets and layouts in the window's style. They never treat users' text as markup."""

import html
from collections.abc import Callable
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import (
    QBoxLayout,
    QCompleter,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPlainTextEdit,
    QPushButton,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from bamstudio.errors import shortened
from bamstudio.ui.kit import icons
from bamstudio.ui.kit.theme import code_font, theme

Part = QWidget | QLayout | None
"""A part of a layout is a widget, a nested layout, or None for stretchable space."""
Margins = tuple[int, int, int, int]


def label(text: str = "", role: str = "", wraps: bool = False) -> QLabel:
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wraps)
    widget.setProperty("role", role)
    if wraps:
        widget.setMinimumWidth(1)  # One long word must not widen the whole page.
    return widget


def set_role(widget: QWidget, value: object, name: str = "role") -> None:
    """Set a property that the style sheet selects on, and restyle the widget."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def tooltip(text: str) -> str:
    """Return plain text as an escaped tooltip that wraps, cut to 2,000 characters."""
    return f"<p style='white-space: pre-wrap'>{html.escape(text[:2000])}</p>" if text else ""


def without_mnemonic(text: str) -> str:
    """Escape each & so that Qt shows it instead of making the next letter a shortcut."""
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
    """Return a button that looks like a link."""
    widget = QToolButton()
    widget.setText(without_mnemonic(shortened(text, 60)))
    widget.setIcon(icon)
    widget.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    widget.setProperty("role", "link")
    widget.setCursor(Qt.CursorShape.PointingHandCursor)
    if on_click:
        widget.clicked.connect(lambda: on_click())
    return widget


def code_box(name: str, hint: str = "") -> QPlainTextEdit:
    """Return a plain multi-line text field in the code font."""
    widget = QPlainTextEdit(placeholderText=hint, tabChangesFocus=True)
    widget.setAccessibleName(name)
    widget.setProperty("role", "field")
    widget.setFont(code_font())
    widget.setMinimumHeight(40)
    return widget


def row(*parts: Part, spacing: int = 6, margins: Margins = (0, 0, 0, 0)) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, spacing, margins)


def column(*parts: Part, spacing: int = 6, margins: Margins = (0, 0, 0, 0)) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, spacing, margins)


def panel(layout: QLayout, role: str = "") -> QWidget:
    """Wrap a layout in a widget."""
    widget = QWidget()
    widget.setProperty("role", role)
    widget.setAttribute(Qt.WidgetAttribute.WA_StyledBackground, bool(role))
    widget.setLayout(layout)
    return widget


def discard(widget: QWidget) -> None:
    """Hide a widget now and delete it later, because it may still be handling the click that removes it."""
    widget.hide()
    widget.deleteLater()


def clear(layout: QLayout) -> None:
    """Remove and discard the widgets of a layout."""
    while (item := layout.takeAt(0)) and (old := item.widget()):
        discard(old)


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


def tab_title(name: str, count: int) -> str:
    return f"{name} ({count:,})" if count else name


def completer(choices: list[str], parent: QWidget) -> QCompleter:
    """Return a completer whose list has a border, without which it would merge with the page behind it."""
    made = QCompleter(choices, parent)
    if popup := made.popup():
        popup.setStyleSheet(f"border: 1px solid {theme.colour('muted').name()}")
    return made
