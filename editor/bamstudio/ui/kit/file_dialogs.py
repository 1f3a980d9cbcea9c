"""This module holds the file dialogs that several views open."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from bamstudio.events.readers.log_formats import LOG_SUFFIXES


def choose_log(parent: QWidget, title: str, start: Path) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, str(start), _log_filter())
    return Path(name) if name else None


def choose_logs(parent: QWidget, title: str, start: Path) -> list[Path]:
    return list(map(Path, QFileDialog.getOpenFileNames(parent, title, str(start), _log_filter())[0]))


def choose_log_folder(parent: QWidget, title: str, start: Path) -> list[Path]:
    """Ask for a folder of logs, and return it in a list, which is empty if the user cancels."""
    name = QFileDialog.getExistingDirectory(parent, title, str(start))
    return [Path(name)] if name else []


def _log_filter() -> str:
    return f"{name_filter('Event logs', LOG_SUFFIXES)};;All files (*)"


def name_filter(description: str, suffixes: tuple[str, ...]) -> str:
    """Return a file dialog's filter for these suffixes, such as `Schemas (*.xsd *.wsdl)`."""
    return f"{description} ({' '.join(f'*{suffix}' for suffix in suffixes)})"
