"""This module completes the names of time zones in a text field."""

from functools import cache
from zoneinfo import available_timezones

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCompleter, QWidget

from bamstudio.ui.kit import widgets


def zone_completer(parent: QWidget) -> QCompleter:
    """Return a completer that finds a zone by any part of its name."""
    completer = widgets.completer(_zone_names(), parent)
    completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
    completer.setFilterMode(Qt.MatchFlag.MatchContains)
    return completer


@cache
def _zone_names() -> list[str]:
    return sorted(available_timezones() - {"localtime", "Factory"})
