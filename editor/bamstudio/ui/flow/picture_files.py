"""This module has what the flow and the process map share when they are saved as pictures."""

import math
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QBuffer, QSizeF
from PySide6.QtGui import QImage, QImageWriter
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from bamstudio.errors import InputError
from bamstudio.ui.kit.theme import theme

_FORMATS = {"SVG drawing (*.svg)": ".svg", "PNG picture (*.png)": ".png", "Graphviz graph (*.dot)": ".dot"}
_PIXELS_PER_UNIT = 2
_MAX_PIXELS, _MAX_SIDE = 60_000_000, 30_000


def start_without_screen() -> None:
    """Start an offscreen Qt application, unless one is running."""
    if QApplication.instance() is None:
        QApplication(["bamstudio", "-platform", "offscreen"])
        theme.apply("light")


def as_png(size: QSizeF, paint: Callable[[QImage], object], description: str) -> bytes:
    """Return a PNG file of a drawing of this size. `paint` must fill the image, which has more pixels than that."""
    max_scales = math.sqrt(_MAX_PIXELS / (size.width() * size.height())), _MAX_SIDE / max(size.width(), size.height())
    image = QImage((size * min(_PIXELS_PER_UNIT, *max_scales)).toSize(), QImage.Format.Format_RGB32)
    paint(image)
    image.setText("Description", description)
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(image)
    return bytes(buffer.data().data())


def choose_picture_file(parent: QWidget, title: str, start: Path) -> Path | None:
    """Ask for a file's name, and add the chosen format's suffix unless it has a known one.

    Raise `InputError` if that file exists, since the dialog asks before replacing only the file that was named.
    """
    name, chosen = QFileDialog.getSaveFileName(parent, title, str(start), ";;".join(_FORMATS))
    if not name:
        return None
    if Path(name).suffix.lower() in _FORMATS.values():
        return Path(name)
    if (path := Path(name + _FORMATS[chosen])).exists():
        raise InputError("This file exists already. To replace it, give its whole name.", path)
    return path
