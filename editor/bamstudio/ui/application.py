"""This module starts the Qt application and opens the main window."""

import signal
from pathlib import Path

from PySide6.QtWidgets import QApplication

from bamstudio import garbage_collection, native_threads
from bamstudio.ui.frame.internal_errors import show_internal_errors_in
from bamstudio.ui.kit import icons
from bamstudio.ui.window import MainWindow


def start_application() -> QApplication:
    application = QApplication(["bamstudio"])
    application.setApplicationName("BAM Studio")
    application.setDesktopFileName("bamstudio")
    application.setWindowIcon(icons.logo())
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's own handler would wait for Qt's loop to end.
    return application


def run_editor(path: Path | None) -> int:
    """Open the main window on any recovered models and the given path. Return the exit code when it closes."""
    application = start_application()
    garbage_collection.exempt_loaded_modules()
    native_threads.have_polars_return_memory()  # The simulation's process inherits this.
    window = MainWindow()
    show_internal_errors_in(window.banner)
    window.show()
    window.files.open_recovered()
    if path:
        window.files.open(path)
    return application.exec()
