"""This module holds the file dialogs that several views open."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from bamstudio.events.readers.log_formats import LOG_SUFFIXES


def choose_log(parent: QWidget, title: str, start: Path) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(
        parent, title, str(start), f"{name_filter('Event logs', LOG_SUFFIXES)};;All files (*)"
    )
    return Path(name) if name else None


def name_filter(description: str, suffixes: tuple[str, ...]) -> str:
    """Return a file dialog's filter for these suffixes, such as `Schemas (*.xsd *.wsdl)`."""
    return f"{description} ({' '.join(f'*{suffix}' for suffix in suffixes)})"
