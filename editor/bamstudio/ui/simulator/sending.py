"""The ways to give a simulation events: one by one from a form, or from a file."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QFormLayout, QLineEdit, QWidget

from bamstudio.errors import shortened
from bamstudio.events.conversion import convert
from bamstudio.events.event import Event
from bamstudio.events.fields import Field
from bamstudio.expressions import lexical
from bamstudio.expressions.errors import EvaluationError
from bamstudio.project.folders import sample_event_files
from bamstudio.simulation.live.inputs import Send
from bamstudio.simulation.live.sendable import sendable_events
from bamstudio.ui.forms.notes import Complaints
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.simulator.controller import Controller

_MARGINS = (12, 10, 12, 8)
_EVENT_FILES = "Event files (*.jsonl *.ndjson *.json *.csv *.tsv *.xlsx *.xes *.xml *.gz);;All files (*)"


class SendForm(QWidget):
    def __init__(self, simulation: Controller) -> None:
        super().__init__()
        self._simulation = simulation
        self._events: dict[str, list[Field]] = {}
        self._typed: dict[str, str] = {}
        """By field name, so that a key typed for one type of event is there for the next."""
        self.inputs: dict[str, QLineEdit] = {}
        self.type = widgets.Picker("Event type")
        self.type.activated.connect(self._build)
        self.button = widgets.button("Send", self._send, "primary")
        self.complaints = Complaints()
        self._page = widgets.Page()
        top = widgets.row(self.type, self.button)
        top.setStretch(0, 1)
        head = widgets.panel(widgets.column(top, self.complaints, margins=_MARGINS), "page")
        self.setLayout(widgets.column(head, self._page, spacing=0))
        simulation.changed.connect(self._show)

    def _show(self) -> None:
        study = self._simulation.study
        events = sendable_events(study.project.analysis) if study and study.project else {}
        self.button.setEnabled(bool(events))
        if events != self._events:
            self._events = events
            self.type.offer({name: name for name in events})
            self._build()

    def _build(self) -> None:
        rows = QFormLayout(rowWrapPolicy=QFormLayout.RowWrapPolicy.WrapLongRows)
        rows.setContentsMargins(12, 0, 12, 8)
        self.inputs = {}
        for field in self._events.get(self.type.currentData(), []):
            example = lexical.EXAMPLES.get(field.type)
            hint = field.default or (f"{field.type}: {example}" if example else field.type)
            line = self.inputs[field.label] = QLineEdit(self._typed.get(field.label, ""), placeholderText=hint)
            line.setAccessibleName(field.label)
            line.textEdited.connect(partial(self._typed.__setitem__, field.label))
            line.returnPressed.connect(self._send)
            rows.addRow(widgets.label(shortened(field.label, 36)), line)
        self.complaints.hide()
        self._page.put(widgets.panel(rows))

    def _send(self) -> None:
        event = Event(self.type.currentData(), None, {})
        for field in self._events[self.type.currentData()]:
            line = self.inputs[field.label]
            try:
                if line.text():
                    # Whatever its place in XML, a model also finds a field among the data.
                    Field(field.steps, field.type).write(event, convert(field.type, line.text()))
            except EvaluationError as error:
                self.complaints.tell(f"In {field.label}, {error}.")
                line.setFocus()
                line.selectAll()
                return
        self.complaints.hide()
        self._simulation.add(Send(self.type.currentData(), event.data))


class FilePanel(widgets.Page):
    def __init__(self, simulation: Controller) -> None:
        super().__init__()
        self._simulation = simulation
        self._model: Path | None = None
        simulation.changed.connect(self._show)

    def _show(self) -> None:
        study = self._simulation.study
        self.setEnabled(study is not None)
        if study is None or study.path == self._model:
            return
        self._model = study.path
        files = [
            widgets.link(file.name, icons.icon("play", icons.GOOD), partial(self._simulation.feed, file))
            for file in sample_event_files(study.path)
        ]
        note = widgets.label("A file's events arrive as the clock passes their times.", "help", wraps=True)
        other = widgets.row(widgets.button("Play another file…" if files else "Play a file…", self._choose), None)
        self.put(widgets.panel(widgets.column(note, *files, other, None, margins=_MARGINS)))

    def _choose(self) -> None:
        name, _ = QFileDialog.getOpenFileName(
            self, "Play events", str(self._model and self._model.parent), _EVENT_FILES
        )
        if name:
            self._simulation.feed(Path(name))
