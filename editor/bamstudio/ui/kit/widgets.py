"""Makes Qt's small widgets and layouts the way this window uses them. Users' text is never taken for markup."""

import html
from collections.abc import Callable
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import (
    QBoxLayout,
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
from bamstudio.ui.kit.theme import code_font

Part = QWidget | QLayout | None
"""None is stretch."""
Margins = tuple[int, int, int, int]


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


def code_box(name: str, hint: str = "") -> QPlainTextEdit:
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
    widget = QWidget()
    widget.setProperty("role", role)
    widget.setAttribute(Qt.WidgetAttribute.WA_StyledBackground, bool(role))
    widget.setLayout(layout)
    return widget


def discard(widget: QWidget) -> None:
    """It may be in the middle of the click that asks for this."""
    widget.hide()
    widget.deleteLater()


def clear(layout: QLayout) -> None:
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
