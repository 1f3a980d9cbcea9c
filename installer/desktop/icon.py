"""The logo in the form that Windows and macOS want in a program. Linux takes the SVG file as it is."""

import sys
from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

_SUFFIXES = {"win32": ".ico", "darwin": ".icns"}
_SIZE = QSize(256, 256)


def native_icon(folder: Path) -> str | None:
    if sys.platform not in _SUFFIXES:
        return None
    reader = QImageReader(str(files("bamstudio_resources") / "icons" / "bamstudio.svg"))
    reader.setScaledSize(_SIZE)
    path = str(folder / f"bamstudio{_SUFFIXES[sys.platform]}")
    if not reader.read().save(path):
        raise SystemExit(f"Qt could not write {path}.")
    return path
