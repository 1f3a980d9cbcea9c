"""File dialogs that several views open."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from bamstudio.events.readers.log_formats import LOG_SUFFIXES


def choose_log(parent: QWidget, title: str, start: Path) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(
        parent, title, str(start), f"{files_like('Event logs', LOG_SUFFIXES)};;All files (*)"
    )
    return Path(name) if name else None


def files_like(description: str, suffixes: tuple[str, ...]) -> str:
    return f"{description} ({' '.join(f'*{suffix}' for suffix in suffixes)})"
