"""This module holds the pane that looks for a way in which something can happen, and plays it in the simulator."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QBoxLayout, QFrame, QListWidget

from bamstudio.editing.edit import Place
from bamstudio.model import kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.simulator.inputs import RunOptions, WholeRun
from bamstudio.simulator.step_words import step_in_words
from bamstudio.ui.kit import widgets
from bamstudio.ui.session import Session
from bamstudio.ui.simulator.controller import Controller
from bamstudio.ui.simulator.model_run import ShownExample
from bamstudio.ui.simulator.project_logs import has_logs
from bamstudio.ui.testing.job import Job

HAPPENINGS = {kinds.TRIGGER: "fires", kinds.OUTBOUND: "is emitted", **dict.fromkeys(rule_kinds.RULES, "is violated")}
"""These are the kinds of element of which an example can be asked, each with what it then does."""
_STEPS_IN_SIGHT = 4


class _Question(NamedTuple):
    """A question asks for one of an element's outcomes or, without one, for what the element is there to do."""

    element: Element
    outcome: str

    @property
    def name(self) -> str:
        owner = self.element.owner
        return f"“{owner.name}”: {self.outcome}" if self.outcome else f"“{owner.name}” {HAPPENINGS[owner.kind]}"


class SearchPane(QFrame):
    """This pane lies below all modes while a search runs, and while an example stands in for the user's run."""

    example_shown = Signal(Place, bool)
    """This is emitted with the element that a new example is about, and whether that fails in it."""

    def __init__(self, session: Session, simulation: Controller, shows_steps: Callable[[], bool]) -> None:
        super().__init__()
        self._session, self._simulation, self._shows_steps = session, simulation, shows_steps
        self._question: _Question | None = None
        self._status = ""
        """This tells of the search, from its start until its example is shown or the user closes the pane."""
        self._listed: ShownExample | None = None
        self.job = Job(session, self)
        self.setProperty("role", "notice")
        self.message = widgets.label(wraps=True)
        self.steps = QListWidget()
        self.steps.setAccessibleName("Steps of the example")
        self.steps.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.stop = widgets.button("Stop", self.job.stop)
        self.trust = widgets.button("Trust this folder", self._trust)
        self.save = widgets.button("Save as a test", self._save)
        self.back = widgets.button("", self._close)
        self._head = widgets.row(
            self.message, widgets.row(self.stop, self.trust, self.save, self.back, None), spacing=4
        )
        self._head.setStretch(0, 1)
        layout = widgets.row(self._head, self.steps, spacing=10, margins=(12, 4, 8, 4))
        layout.setStretch(0, 1)
        layout.setStretch(1, 2)
        self.setLayout(layout)
        self.steps.currentRowChanged.connect(self._play_up_to)
        self.job.reported.connect(self._take)
        self.job.ended.connect(self._end)
        session.example_wanted.connect(self.search)
        session.switched.connect(lambda: self._say(self._status if self.job.is_of_current_model else ""))
        for signal in (simulation.changed, session.analysed):
            signal.connect(self.refresh)
        self.hide()

    def search(self, element: Element, outcome: str = "") -> None:
        from bamstudio.scenarios.coverage import CoverageItem
        from bamstudio.scenarios.search.finding import Happens
        from bamstudio.simulator.searches import search_example

        self._question = _Question(element, outcome)
        self._status = f"Wanted: {self._question.name}. Looking for a way…"
        self.job.start(search_example, CoverageItem(element.address, outcome) if outcome else Happens(element.address))
        self.refresh()

    def show_example(self, example: ShownExample) -> None:
        """Play an example beside the user's run, which waits as it is."""
        self.job.stop()
        self._play(example, len(example.steps))
        self._say("")
        project = self._session.snapshot.project
        same = (one.owner for one in (project.model.elements if project else ()) if one.path == example.element.path)
        self.example_shown.emit(next(map(Place.of, same), Place(self._session.model.path)), bool(example.failure))

    def refresh(self) -> None:
        simulation, is_running = self._simulation, self.job.is_running
        aside = simulation.set_aside if self._session.current else None
        self.setVisible(bool(self._session.current and (self._status or aside)))
        if self.isHidden():
            return
        example = None if self._status else simulation.model_run.example
        self.message.setText(self._status or self._describe(example))
        self._list(example)
        self.steps.setVisible(example is not None and self._shows_steps())
        ways = QBoxLayout.Direction
        self._head.setDirection(ways.LeftToRight if self.steps.isHidden() else ways.TopToBottom)
        self.stop.setVisible(is_running)
        self.trust.setVisible(bool(self._status) and self._session.needs_trust)
        self.save.setVisible(example is not None)
        self.back.setVisible(not is_running)
        if self._status or not aside:
            self.back.setText("Close")
        elif aside.logs_state is not None or (aside.wants_logs and has_logs(self._session.snapshot)):
            self.back.setText("Back to the logs")
        else:
            self.back.setText("Back to my run" if aside.inputs else "Close")

    def _describe(self, example: ShownExample | None) -> str:
        if test := self._simulation.model_run.test:
            return f"The run is a replay of the test “{test.name}”."
        if example is None:
            return "This run began as an example or a test."
        text = f"Example: {example.name}. {example.failure}".strip()
        is_outdated = example.sources != self._session.snapshot.sources
        return f"{text} The model has changed since, so this may no longer happen." if is_outdated else text

    def _list(self, example: ShownExample | None) -> None:
        if example is self._listed:
            return
        self._listed, steps = None, example.steps if example else ()
        self.steps.clear()
        zone = self._simulation.zone
        self.steps.addItems([f"{at}. {step_in_words(step, zone)}" for at, step in enumerate(steps, 1)])
        for item in map(self.steps.item, range(len(steps))):
            item.setToolTip(widgets.tooltip(f"{item.text()}\nClick to see the run just after this step."))
        height = self.steps.sizeHintForRow(0) * _STEPS_IN_SIGHT
        self.steps.setFixedHeight(max(height, 0) + 2 * self.steps.frameWidth() + 2)
        self.steps.setCurrentRow(len(steps) - 1)
        self._listed = example

    def _play(self, example: ShownExample, count: int) -> None:
        simulation, options = self._simulation, RunOptions(example.start)
        if simulation.model_run.is_replaceable:
            simulation.update_model()
        else:
            simulation.begin_beside(options)
        simulation.restart(options, list(example.steps[:count]), example)

    def _play_up_to(self, row: int) -> None:
        if self._listed and row >= 0:
            self._play(self._listed, row + 1)

    def _save(self) -> None:
        if example := self._listed:
            if self._simulation.model_run.is_replaceable:
                self._play(example, len(example.steps))
            self._simulation.write_tests(WholeRun(example.name, example.element.is_in_kpi_context))

    def _take(self, report: object) -> None:
        from bamstudio.scenarios.search.finding import Example
        from bamstudio.simulator.searches import Progress

        question, snapshot = self._question, self.job.snapshot
        assert question
        assert snapshot
        if isinstance(report, Example):
            self.show_example(
                ShownExample(question.name, question.element, report.start, report.steps, snapshot.sources)
            )
        elif isinstance(report, Progress):
            self._say(f"Wanted: {question.name}. Looking for a way… {report.text}")

    def _end(self, problem: str) -> None:
        from bamstudio.scenarios.search.finding import NOTHING_FOUND

        if self.job.was_stopped or self._question is None:
            self._say("")
        else:
            self._say(f"Wanted: {self._question.name}. {problem or NOTHING_FOUND}")

    def _trust(self) -> None:
        self._session.trust()
        if self._question:
            self.search(*self._question)

    def _close(self) -> None:
        if not self._status:
            self._simulation.go_back()
        self._say("")

    def _say(self, status: str) -> None:
        self._status = status
        self.refresh()
