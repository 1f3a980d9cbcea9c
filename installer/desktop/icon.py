"""This module converts the logo to the icon formats of Windows and macOS. Linux takes the SVG file as it is."""

import sys
from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

_SUFFIXES = {"win32": ".ico", "darwin": ".icns"}
_SIZE = QSize(256, 256)


def native_icon(folder: Path) -> str | None:
    """Write this platform's icon into the folder and return its path, or return None if it needs none."""
    if sys.platform not in _SUFFIXES:
        return None
    reader = QImageReader(str(files("bamstudio_resources") / "icons" / "bamstudio.svg"))
    reader.setScaledSize(_SIZE)
    path = str(folder / f"bamstudio{_SUFFIXES[sys.platform]}")
    if not reader.read().save(path):
        raise SystemExit(f"Qt could not write {path}.")
    return path
