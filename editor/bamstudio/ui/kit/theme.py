"""This module supplies the window's colours and fonts."""

import json
from functools import cache
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QFontInfo, QPalette
from PySide6.QtWidgets import QApplication

_Role = QPalette.ColorRole
_ROLES = {
    "window": (_Role.Window,),
    "surface": (_Role.Base, _Role.ToolTipBase, _Role.Button),
    "raised": (_Role.AlternateBase,),
    "text": (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText),
    "muted": (_Role.PlaceholderText,),
    "accent": (_Role.Highlight, _Role.Link, _Role.Accent),
    "on_accent": (_Role.HighlightedText,),
    "line": (_Role.Mid, _Role.Midlight, _Role.Light),
    "outline": (_Role.Dark, _Role.Shadow),
}
_TEXT_PIXELS = 13
_FOLDER = files("bamstudio_resources") / "themes"


def _resource(name: str) -> str:
    return (_FOLDER / name).read_text("utf-8")


@cache
def colours_of(name: str) -> dict[str, Any]:
    """Return the named theme's colours, keyed by token."""
    colours: dict[str, Any] = json.loads(_resource(f"{name}.json"))
    return colours


class Theme(QObject):
    """This object holds the current theme, light or dark, and applies it to the application."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.name = "light"
        self._is_applied = False

    def colour(self, token: str) -> QColor:
        return QColor(colours_of(self.name)[token])

    def series(self, position: int) -> QColor:
        """Return the colour of a chart's series at this position. The colours repeat when they run out."""
        series = colours_of(self.name)["series"]
        return QColor(series[position % len(series)])

    def apply(self, name: str) -> None:
        if self._is_applied and name == self.name:
            return
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        if not self._is_applied:
            application.setStyle("Fusion")
            font = application.font()
            font.setPixelSize(max(_TEXT_PIXELS, QFontInfo(font).pixelSize()))
            application.setFont(font)
        self.name, self._is_applied = name, True
        application.setPalette(self._palette())
        images = {image: Path(str(_FOLDER / f"{image}-{name}.svg")).as_posix() for image in ("tick", "up", "down")}
        application.setStyleSheet(Template(_resource("style.qss")).substitute(colours_of(name), **images))
        self.changed.emit()

    def _palette(self) -> QPalette:
        palette = QPalette(self.colour("window"))
        for token, roles in _ROLES.items():
            for role in roles:
                palette.setColor(role, self.colour(token))
        for role in _ROLES["text"]:
            palette.setColor(QPalette.ColorGroup.Disabled, role, self.colour("disabled"))
        return palette


theme = Theme()


def code_font() -> QFont:
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    font.setPixelSize(QApplication.font().pixelSize())
    return font


def bold_font() -> QFont:
    font = QApplication.font()
    font.setBold(True)
    return font
