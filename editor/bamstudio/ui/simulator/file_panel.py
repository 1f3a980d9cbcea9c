"""The files that a simulation can play."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QLineEdit

from bamstudio.errors import InputError
from bamstudio.simulation.live.inputs import Feed
from bamstudio.simulation.live.typed_times import typed_length
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.complaints import Complaints
from bamstudio.ui.kit.containers import Page
from bamstudio.ui.kit.lengths import editable_length
from bamstudio.ui.simulator.controller import Controller
from bamstudio.ui.simulator.preview import PreviewDialog

_EVENT_FILES = "Event files (*.jsonl *.ndjson *.json *.csv *.tsv *.xlsx *.xes *.xml *.gz);;All files (*)"


class FilePanel(Page):
    def __init__(self, simulation: Controller) -> None:
        super().__init__()
        self._simulation = simulation
        self._model: Path | None = None
        self._samples = widgets.column(spacing=0)
        self.delay = QLineEdit(placeholderText="None: sort by time")
        self.delay.setAccessibleName("Reorder delay")
        self.delay.setToolTip(widgets.tooltip("Events keep the file's order, and are held this long, such as 5 min."))
        self.delay.editingFinished.connect(self._set_delay)
        self._complaints = Complaints()
        note = widgets.label("A file's events arrive as the clock passes their times.", "help", wraps=True)
        other = widgets.row(widgets.button("Preview and play a file…", self._choose), None)
        delay = widgets.row(widgets.label("Reorder delay"), self.delay)
        parts = note, self._samples, other, delay, self._complaints, None
        self.put(widgets.panel(widgets.column(*parts, margins=(12, 10, 12, 8))))
        simulation.changed.connect(self._show)

    def _show(self) -> None:
        study, delay = self._simulation.study, self._simulation.setup.reorder_delay
        self.setEnabled(study is not None)
        if not self.delay.hasFocus():
            self.delay.setText(editable_length(delay))
        if study is None or study.path == self._model:
            return
        self._model = study.path
        while (item := self._samples.takeAt(0)) and (link := item.widget()):
            link.deleteLater()
        for file in study.sample_files:
            play = partial(self._simulation.play, Feed(file))
            self._samples.addWidget(widgets.link(file.name, icons.icon("play", icons.GOOD), play))

    def _set_delay(self) -> None:
        try:
            self._simulation.set_reorder_delay(typed_length(self.delay.text()) if self.delay.text().strip() else None)
            self._complaints.hide()
        except InputError as error:
            self._complaints.tell(f"{error} Write it like 5 min.")

    def _choose(self) -> None:
        study = self._simulation.study
        assert study
        assert study.project
        name, _ = QFileDialog.getOpenFileName(self, "Play events", str(study.path.parent), _EVENT_FILES)
        if name and (dialog := PreviewDialog(self, Path(name), study.project)).exec():
            self._simulation.play(Feed(Path(name), dialog.options))
