"""This module holds the panel that answers "why?" on top of the canvas."""

from PySide6.QtCore import QEvent, QObject, QRect, Qt
from PySide6.QtGui import QHideEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from bamstudio.simulator.snapshot import Question, TraceLine, WhyNode
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.elided_label import ElidedLabel
from bamstudio.ui.simulator.controller import Controller
from bamstudio.ui.simulator.trace_list import TraceList

_WIDTH, _HEIGHT, _MARGIN = 370, 290, 8
_NO_RUN = [TraceLine("Nothing has happened yet. Send an event, or play the run.")]


class WhyPanel(QFrame):
    """The why panel lies over a corner of the canvas. Its answer follows the timeline and the chosen instance."""

    def __init__(self, view: QAbstractScrollArea, simulation: Controller) -> None:
        super().__init__(view)
        self._view, self._simulation = view, simulation
        self._questions: list[Question | WhyNode] = []
        self._subject, self._kept_free = "", QRect()
        self.setProperty("role", "popup")
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.title, self.answer = ElidedLabel("heading"), TraceList("Why", has_links=True)
        self._back = widgets.icon_button("arrow-left", "Back to the question before", self._go_back)
        head = widgets.row(self._back, self.title, widgets.icon_button("close", "Close (Esc)", self.dismiss))
        head.setStretch(1, 1)
        self.setLayout(widgets.column(head, self.answer, spacing=2, margins=(4, 4, 4, 4)))
        self.answer.itemClicked.connect(self._follow)
        self.answer.itemActivated.connect(self._follow)
        simulation.updated.connect(self._show)
        view.installEventFilter(self)
        self.hide()

    def ask(self, subject: str, question: Question | WhyNode, kept_free: QRect | None = None) -> None:
        """Show the answer to a question, in a corner of the canvas that covers the least of `kept_free`."""
        self._subject, self._questions, self._kept_free = subject, [question], kept_free or QRect()
        self.show()
        self._place()
        self._request()
        self.answer.setFocus()

    def dismiss(self) -> None:
        had_focus = self.isAncestorOf(self.window().focusWidget() or self._view)
        self.hide()
        if had_focus:
            self._view.setFocus()

    def showEvent(self, event: QShowEvent) -> None:
        self._request()

    def hideEvent(self, event: QHideEvent) -> None:
        if self._simulation.view.live:
            self._simulation.watch_live(question=None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Close on Escape, and keep all other keys from the canvas, where they would edit the model."""
        if event.key() == Qt.Key.Key_Escape:
            self.dismiss()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _place(self) -> None:
        room = self._view.viewport().geometry().adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
        width, height = min(_WIDTH, room.width()), min(_HEIGHT, room.height())
        lefts, tops = (room.right() - width, room.left()), (room.bottom() - height, room.top())
        corners = (QRect(left, top, width, height) for top in tops for left in lefts)
        self.setGeometry(min(corners, key=lambda corner: _area(corner & self._kept_free)))

    def _request(self) -> None:
        self._simulation.watch_live(question=self._questions[-1])
        self._back.setEnabled(len(self._questions) > 1)
        self._show()

    def _show(self) -> None:
        simulation, snapshot = self._simulation, self._simulation.snapshot
        if not (self.isVisible() and simulation.loaded and (project := simulation.loaded.project)):
            return
        self.title.setText(f"Why: {self._subject}{' (out of date)' if simulation.is_out_of_date else ''}")
        is_answered = snapshot.view.live and snapshot.view.live.question == self._questions[-1]
        if not snapshot.clock:
            self.answer.set_lines(_NO_RUN, project.model)
        elif not is_answered:
            self.answer.set_lines([], project.model)
        elif snapshot.live and not snapshot.is_busy:
            self.answer.set_lines(snapshot.live.answer, project.model)

    def _follow(self) -> None:
        line = self.answer.current
        if line and (question := line.node or line.question):
            self._questions += [question] if question != self._questions[-1] else []
            self._request()
        elif line and line.moment is not None:
            self._simulation.seek(line.moment + 1)

    def _go_back(self) -> None:
        self._questions.pop()
        self._request()


def _area(rectangle: QRect) -> int:
    return rectangle.width() * rectangle.height()
