"""This module opens or imports the files that are dropped anywhere on the window."""

import os
from functools import partial
from itertools import islice
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QWidget

from bamstudio.events.readers.log_formats import LOG_SUFFIXES
from bamstudio.model import kinds
from bamstudio.project.folders import is_stream
from bamstudio.ui.actions.definitions import DEFINITION_SUFFIXES, Definitions
from bamstudio.ui.actions.files import Files
from bamstudio.ui.actions.imports import Imports
from bamstudio.ui.flow.canvas_tab import CanvasTab
from bamstudio.ui.kit.banner import Banner
from bamstudio.ui.logs.actions import LogActions

_MAX_FOLDERS_SEARCHED = 200
_ACCEPTED_FILES = "a model, an event log, event definitions or a Decision Server Insights file"


class FileDropFilter(QObject):
    """This event filter catches dropped files on the native window, before a text field or a drawing can take them."""

    def __init__(
        self,
        window: QWidget,
        files: Files,
        definitions: Definitions,
        imports: Imports,
        logs: LogActions,
        banner: Banner,
        canvas: CanvasTab,
    ) -> None:
        super().__init__(window)
        self._files, self._definitions, self._imports, self._banner = files, definitions, imports, banner
        self._window, self._logs, self._canvas = window, logs, canvas
        canvas.logs_chosen.connect(lambda logs: self._draw_log(logs, None))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QDropEvent):
            return False
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        position = self._on_canvas(event.position().toPoint())
        is_text = position is not None and not event.mimeData().hasUrls() and event.mimeData().hasText()
        if not (paths or is_text):
            return False
        event.setDropAction(Qt.DropAction.CopyAction)  # After a move, the source program would delete it.
        event.accept()
        if event.type() == QEvent.Type.Drop:
            take = partial(self._open_all, paths) if paths else partial(self._paste, event.mimeData().text())
            QTimer.singleShot(0, self, partial(take, position))  # The drag must end before a dialog opens.
        return True

    def _on_canvas(self, in_window: QPoint) -> QPoint | None:
        """Return a position of the window as one on the canvas, or None if it lies elsewhere."""
        if not self._canvas.isVisible():
            return None
        viewport = self._canvas.view.viewport()
        position = viewport.mapFrom(self._window, in_window)
        return position if viewport.rect().contains(position) else None

    def _paste(self, text: str, position: QPoint | None) -> None:
        if tools := self._canvas.ready_tools():
            tools.adding.paste(text, position)

    def _draw_log(self, logs: list[Path], position: QPoint | None) -> None:
        """Add inbound events for the events of a log, and then add the logs to the project."""
        if tools := self._canvas.ready_tools():
            tools.adding.log(logs[0], position, partial(self._logs.add_drawn, logs))

    def _drop_on_canvas(self, logs: list[Path], position: QPoint) -> None:
        """Add logs to the project if the model reads them already, and else draw their events."""
        project = self._canvas.view.session.snapshot.project
        if project and project.model.of_kind(kinds.INBOUND):
            self._logs.add(logs, if_misfit=partial(self._draw_log, logs, position))
        else:
            self._draw_log(logs, position)

    def _open_all(self, paths: list[Path], on_canvas: QPoint | None) -> None:
        from bamstudio.importing.insights.sources import SUFFIXES  # The window starts sooner without it.

        solution = [path for path in paths if path.suffix.lower() in SUFFIXES]
        logs = sorted(filter(_is_log, paths))
        for path in sorted(paths, key=lambda path: not _is_model(path)):
            if path not in (*solution, *logs):
                self._open(path)
        if logs and on_canvas is not None:
            self._drop_on_canvas(logs, on_canvas)
        elif logs and self._logs.is_possible():
            self._logs.add(logs, if_misfit=partial(self._imports.from_logs, logs))
        elif logs:
            self._imports.from_logs(logs)
        if solution:
            self._imports.from_insights(solution)

    def _open(self, path: Path) -> None:
        if _is_model(path):
            self._files.open(path)
        elif _holds_definitions(path) and self._definitions.is_possible():
            self._definitions.import_from(path)
        elif _holds_definitions(path):
            self._banner.show_message(f"Open a model first, to import the event definitions of {path.name} into it.")
        else:
            self._banner.show_message(f"By its name, {path.name} is not {_ACCEPTED_FILES}.")


def _is_model(path: Path) -> bool:
    return path.suffix.lower() == ".mm" or path.is_dir()


def _is_log(path: Path) -> bool:
    """Return whether a path is a log, or a folder that holds logs and no model."""
    if not path.is_dir():
        return path.suffix.lower() in LOG_SUFFIXES and not _holds_definitions(path)
    suffixes: set[str] = set()
    for _, _, names in islice(os.walk(path), _MAX_FOLDERS_SEARCHED):
        suffixes.update(Path(name).suffix.lower() for name in names)
    return ".mm" not in suffixes and not suffixes.isdisjoint(LOG_SUFFIXES)


def _holds_definitions(path: Path) -> bool:
    """Return whether a file holds event definitions. A JSON file is read, as it can be a log or a stream definition."""
    if path.suffix.lower() in LOG_SUFFIXES:
        return path.is_file() and is_stream(path)
    return path.suffix.lower() in DEFINITION_SUFFIXES
