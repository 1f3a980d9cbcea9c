"""This module holds the pane that explains a simulation's results."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLineEdit, QTabWidget, QWidget

from bamstudio.editing.edit import Place
from bamstudio.errors import shortened
from bamstudio.model import kinds
from bamstudio.simulator.snapshot import Question, Scratch
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.containers import Splitter
from bamstudio.ui.kit.error_label import ErrorLabel
from bamstudio.ui.kit.theme import code_font
from bamstudio.ui.simulator.controller import Controller
from bamstudio.ui.simulator.trace_list import TraceList
from bamstudio.ui.simulator.values import ValueTree

_BAR_MARGINS = (6, 4, 6, 4)
_MIN_WIDTH = 280


class Inspector(QWidget):
    """The inspector shows an instance's values, the steps that an event caused, and the answer to a "why" question."""

    opened = Signal(Place)
    timeline_wanted = Signal()

    def __init__(self, simulation: Controller) -> None:
        super().__init__()
        self._simulation = simulation
        self._questions: list[Question] = []
        self.values = ValueTree()
        self.steps = TraceList("Steps", has_links=False)
        self.failure = ErrorLabel()
        """This label says why the chosen event failed, which the list of steps shows only at its end."""
        self.failure.setContentsMargins(*_BAR_MARGINS)
        self.answer = TraceList("Why", has_links=True)
        self.scratch = QLineEdit(placeholderText="Evaluate an expression")
        self.scratch.setAccessibleName("Scratch pad")
        self.scratch.setFont(code_font())
        self._back = widgets.icon_button("arrow-left", "Back to the question before", self._go_back)
        self._step = widgets.button("Step", self.step_through)
        self._why = widgets.button("Why?", self._explain_step)
        self._open = widgets.icon_button("pencil-outline", "Open its form", self._open_form)
        self.tabs = QTabWidget()
        self.tabs.addTab(_page(self.answer, bar=(self._back,)), "Why")
        self.tabs.addTab(_page(self.failure, self.steps, bar=(self._step, self._why)), "Steps")
        self.tabs.setCornerWidget(self._open)
        self._timeline = widgets.icon_button("chart-timeline", "Show its timeline", self.timeline_wanted.emit)
        close = widgets.icon_button("close", "Close", self.hide)
        head = widgets.row(self.scratch, self._timeline, close, margins=_BAR_MARGINS)
        panes = Splitter("inspector", Qt.Orientation.Vertical, {self.values: 230, self.tabs: 330}, 1)
        self.setLayout(widgets.column(head, panes, spacing=0))
        self.setMinimumWidth(_MIN_WIDTH)
        self.values.asked.connect(self.ask)
        self.scratch.returnPressed.connect(self._evaluate)
        self.answer.itemClicked.connect(self._follow)
        self.answer.itemActivated.connect(self._follow)
        self.steps.itemActivated.connect(self._explain_step)
        for signal in (self.steps.currentRowChanged, self.answer.currentRowChanged, self.tabs.currentChanged):
            signal.connect(self._show_values)
        simulation.updated.connect(self._show)
        self.hide()

    def ask(self, question: Question | None) -> None:
        """Show the inspector, and request the answer to the question if there is one."""
        self.show()
        if question is not None:
            if self._questions[-1:] != [question]:
                self._questions.append(question)
            self._simulation.watch(question=question)
            self.tabs.setCurrentIndex(0)

    def show_moment(self, number: int) -> None:
        """Show the steps of the event or timer with this number on the timeline."""
        self._simulation.watch(moment=number)
        self.tabs.setCurrentIndex(1)
        self.show()

    def step_through(self) -> None:
        """Show the values as they were after the next step of the chosen event, or of the latest."""
        simulation = self._simulation
        moment = simulation.snapshot.position - 1 if simulation.view.moment is None else simulation.view.moment
        self.show_moment(moment)
        if simulation.snapshot.position != moment + 1:
            simulation.seek(moment + 1)
        self.steps.setCurrentRow(min(self.steps.currentRow() + 1, self.steps.count() - 1))

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def _show(self) -> None:
        loaded, snapshot = self._simulation.loaded, self._simulation.snapshot
        if self.isVisible() and loaded and loaded.project:
            if not snapshot.is_busy:
                self.steps.set_lines(snapshot.steps, loaded.project.model)
                self.answer.set_lines(snapshot.answer, loaded.project.model)
                reasons = (failure.reason for moment, failure in snapshot.failures if moment == snapshot.view.moment)
                self.failure.show_message(shortened(next(reasons, ""), 300))
            self._show_values()

    def _show_values(self) -> None:
        loaded, snapshot, step = self._simulation.loaded, self._simulation.snapshot, self.steps.current
        contexts = loaded.project.model.of_kind(kinds.CONTEXT) if loaded and loaded.project else []
        is_stepping = step and self.steps.isVisible() and snapshot.view.moment == snapshot.position - 1
        later = self.steps.remarks[self.steps.currentRow() + 1 :] if is_stepping else ()
        earlier = {(number, id_): old for line in reversed(later) for number, id_, old in line.writes}
        self.values.show_instance(snapshot.focus, {context.id: context for context in contexts}, earlier)
        self.scratch.setEnabled(snapshot.focus is not None)
        self._timeline.setEnabled(snapshot.focus is not None)
        self._back.setEnabled(len(self._questions) > 1)
        self._step.setEnabled(snapshot.position > 0)
        self._why.setEnabled(bool(step and step.question))
        self._open.setEnabled(self._place() is not None)

    def _evaluate(self) -> None:
        if (focus := self._simulation.snapshot.focus) and self.scratch.text().strip():
            self.ask(Scratch(focus.number, self.scratch.text()))

    def _follow(self) -> None:
        if line := self.answer.current:
            if line.moment is not None and line.question is None:
                self.show_moment(line.moment)
            self.ask(line.question)

    def _explain_step(self) -> None:
        self.ask(self.steps.current.question if self.steps.current else None)

    def _go_back(self) -> None:
        self._questions.pop()
        self.ask(self._questions[-1])
        self._show_values()

    def _place(self) -> Place | None:
        loaded, listed = self._simulation.loaded, self.steps if self.tabs.currentIndex() else self.answer
        addresses = (line.address for line in (listed.current, *listed.remarks) if line and line.address is not None)
        address = next(addresses, None)
        return Place.of(loaded.outlines[loaded.path].nearest(address).owner) if loaded and address is not None else None

    def _open_form(self) -> None:
        self.opened.emit(self._place())


def _page(*parts: QWidget, bar: tuple[QWidget, ...]) -> QWidget:
    return widgets.panel(widgets.column(*parts, widgets.row(*bar, None, margins=_BAR_MARGINS), spacing=0), "page")
