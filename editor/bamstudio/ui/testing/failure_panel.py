"""This module shows a failed test on the canvas: its run up to the failing step, and what differs there."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame

from bamstudio.editing.edit import Place
from bamstudio.expressions.display import readable
from bamstudio.model.elements import Element
from bamstudio.scenarios.failure_sites import Difference, FailureSite
from bamstudio.scenarios.runner import ScenarioResult
from bamstudio.simulator.instance_ref import InstanceRef
from bamstudio.ui.flow.marks import Layer, NodeMark
from bamstudio.ui.flow.view import FlowView
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.elided_label import ElidedLabel
from bamstudio.ui.kit.table import Column, TableView
from bamstudio.ui.session import Session
from bamstudio.ui.simulator.controller import Controller
from bamstudio.ui.simulator.model_run import ReplayedTest
from bamstudio.ui.simulator.test_replay import replay_test

_WIDTH, _MARGIN, _MOST_ROWS = 440, 8, 4
_COLUMNS: list[Column[Difference]] = [
    Column("What differs", lambda row: row.name, 180),
    Column("Expected", lambda row: row.expected, 115),
    Column("Actual", lambda row: row.actual, 100),
]


class FailurePanel(QFrame):
    """This panel lies over a corner of the canvas while that shows a failed test's run. It follows later results."""

    def __init__(
        self, view: FlowView, session: Session, simulation: Controller, show_steps: Callable[[ScenarioResult], None]
    ) -> None:
        super().__init__(view)
        self._view, self._session, self._simulation = view, session, simulation
        self._result: ScenarioResult | None = None
        self._replayed: ReplayedTest | None = None
        self._text = ""
        self.setProperty("role", "popup")
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.title, self.state = ElidedLabel("heading"), widgets.label(wraps=True)
        self.differences = TableView("Differences", "", _COLUMNS)
        steps = widgets.link("Show the steps", icons.NONE, lambda: show_steps(self._result) if self._result else None)
        head = widgets.row(
            self.title, steps, widgets.icon_button("close", "Close, and go back to the run before (Esc)", self._leave)
        )
        head.setStretch(0, 1)
        self.setLayout(widgets.column(head, self.state, self.differences, spacing=2, margins=(8, 4, 4, 6)))
        self.differences.on_pick(self._select)
        session.tests.changed.connect(self._show)
        simulation.updated.connect(self._mark)
        view.redrawn.connect(self._mark)
        view.installEventFilter(self)
        self.hide()

    def open(self, site: FailureSite) -> None:
        """Replay the test up to its failing step, follow its instance, and select the first element that differs."""
        snapshot, simulation = self._session.snapshot, self._simulation
        assert snapshot.project
        replay_test(simulation, snapshot.project, site.result)
        self._result, self._text = site.result, snapshot.texts[site.result.file]
        self._replayed = simulation.model_run.test
        if site.instance:
            context, key = site.instance
            simulation.follow(InstanceRef(0, context, key, ", ".join(map(readable, key))))
        self.title.setText(site.result.name)
        self.show()
        self._show()
        if first := next(filter(self._element, site.differences), None):
            self._select(first)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Leave on Escape, and keep all other keys from the canvas, where they would edit the model."""
        if event.key() == Qt.Key.Key_Escape:
            self._leave()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    @property
    def _stands_at_the_step(self) -> bool:
        run = self._simulation.model_run
        return bool(run.test and run.is_replaceable) and run.snapshot.position == run.snapshot.moment_count

    def _leave(self) -> None:
        self._view.setFocus()
        self._simulation.go_back()

    def _element(self, difference: Difference) -> Element | None:
        snapshot = self._session.snapshot
        return snapshot.element(Place(snapshot.path, difference.address)) if difference.address else None

    def _select(self, difference: Difference) -> None:
        if element := self._element(difference):
            self._session.select(Place.of(element))

    def _show(self) -> None:
        session, tests, opened = self._session, self._session.tests, self._result
        if opened is None or not session.current or session.snapshot.texts.get(opened.file) != self._text:
            self._result = None
            self._mark()
            return
        site = next((site for site in tests.sites if site.result.is_of_same_test(opened)), None)
        failure = site and site.result.failure
        is_same_step = bool(failure and opened.failure and failure.line == opened.failure.line)
        differences = site.differences if site and is_same_step else ()
        if not (tests.is_current and any(map(opened.is_of_same_test, tests.results))):
            text, role = tests.summary, "muted"
        elif failure is None:
            text, role = "This test passes now.", ""
        else:
            where = f"{'Fails' if is_same_step else 'Now fails'} at line {failure.line} of {opened.file.name}"
            text, role = f"{where}." if differences else f"{where}: {failure.message}", "error-text"
        self.state.setText(text)
        widgets.set_role(self.state, role)
        table = self.differences
        table.set_rows(differences)
        table.setVisible(bool(differences))
        rows = min(len(differences), _MOST_ROWS) * table.verticalHeader().defaultSectionSize()
        table.setFixedHeight(table.horizontalHeader().sizeHint().height() + rows + 2 * table.frameWidth())
        self._mark()

    def _mark(self) -> None:
        """Put expected beside actual on the nodes, for as long as the run stands at the failing step."""
        simulation, scene, marks = self._simulation, self._view.drawn, {}
        if self.isHidden():
            return
        if self._result is None or simulation.model_run.test is not self._replayed:
            self._result = None
            self.hide()
        elif self._stands_at_the_step:
            for difference in reversed(self.differences.rows):
                if element := self._element(difference):
                    marks[element] = NodeMark(f"{difference.actual}, expected {difference.expected}", "error", True)
        if scene:
            scene.set_layer("test", Layer(marks))
        self._place()

    def _place(self) -> None:
        """Take the top left corner, or the bottom left if the selected node would be covered."""
        view = self._view
        room = view.viewport().geometry().adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
        width = min(_WIDTH, room.width())
        self.setGeometry(room.left(), room.top(), width, self.heightForWidth(width))
        nodes = (view.flow_scene.node_of(element) for element in view.selected_nodes) if view.drawn else ()
        if any(node and view.mapFromScene(node.area).boundingRect().intersects(self.geometry()) for node in nodes):
            self.move(room.left(), room.bottom() - self.height())
