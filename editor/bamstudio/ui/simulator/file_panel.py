"""This module holds the simulator's File tab."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLineEdit

from bamstudio.errors import InputError
from bamstudio.sentences.durations import parse_typed_duration
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.containers import ScrollPage
from bamstudio.ui.kit.duration_text import editable_duration
from bamstudio.ui.kit.error_label import ErrorLabel
from bamstudio.ui.kit.file_dialogs import choose_log
from bamstudio.ui.logs.actions import LogActions
from bamstudio.ui.session import Session
from bamstudio.ui.simulator.controller import Controller
from bamstudio.ui.simulator.preview import PreviewDialog


class FilePanel(ScrollPage):
    """The file panel plays one of the project's logs or samples, or any other file, and sets the reorder delay."""

    def __init__(self, session: Session, simulation: Controller, logs: LogActions) -> None:
        super().__init__()
        self._session = session
        self._simulation = simulation
        self._logs = logs
        self._listed: list[Path] = []
        self._samples = widgets.column(spacing=0)
        self.delay = QLineEdit(placeholderText="None: sort by time")
        self.delay.setAccessibleName("Reorder delay")
        self.delay.setToolTip(widgets.tooltip("Events keep the file's order, and are held this long, such as 5 min."))
        self.delay.editingFinished.connect(self._set_delay)
        self._error_label = ErrorLabel()
        note = widgets.label(
            "A file's events arrive as the clock passes their times. Several files are read as one log.",
            "help",
            wraps=True,
        )
        other = widgets.row(widgets.button("Preview and play a file…", self._choose), None)
        delay = widgets.row(widgets.label("Reorder delay"), self.delay)
        parts = note, self._samples, other, delay, self._error_label, None
        self.put(widgets.panel(widgets.column(*parts, margins=(12, 10, 12, 8))))
        simulation.changed.connect(self._show)

    def _show(self) -> None:
        snapshot, delay = self._simulation.loaded, self._simulation.model_run.options.reorder_delay
        self.setEnabled(snapshot is not None)
        if not self.delay.hasFocus():
            self.delay.setText(editable_duration(delay))
        current = self._session.snapshot if snapshot and self._session.current else None
        samples = [*current.log_stamps, *current.sample_files] if current else []
        if samples == self._listed:
            return
        self._listed = samples
        widgets.clear(self._samples)
        for file in samples:
            play = partial(self._logs.play, file)
            self._samples.addWidget(widgets.link(file.name, icons.icon("play", icons.GOOD), play))

    def _set_delay(self) -> None:
        try:
            self._simulation.set_reorder_delay(
                parse_typed_duration(self.delay.text()) if self.delay.text().strip() else None
            )
            self._error_label.hide()
        except InputError as error:
            self._error_label.show_message(f"{error} Write it like 5 min.")

    def _choose(self) -> None:
        snapshot = self._simulation.loaded
        assert snapshot
        assert snapshot.project
        if file := choose_log(self, "Play events", snapshot.path.parent):
            dialog = PreviewDialog(self, file, snapshot.project)
            if dialog.exec():
                self._logs.play(file)
            dialog.deleteLater()
