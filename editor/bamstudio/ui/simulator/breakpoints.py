"""What a playing simulation stops at."""

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QIcon, QShowEvent
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.expressions.errors import ExpressionError
from bamstudio.model import kinds
from bamstudio.runtime.engine import Engine, EngineOptions
from bamstudio.runtime.inspection import Inspection
from bamstudio.simulator.inputs import Breakpoint
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.error_label import ErrorLabel
from bamstudio.ui.simulator.controller import Controller
from bamstudio.validation.problems import Severity

_EFFECTS = {
    kinds.TRIGGER: "fires",
    **dict.fromkeys(kinds.AGENTS, "runs"),
    kinds.OUTBOUND: "is emitted",
    kinds.INBOUND: "is delivered",
    **dict.fromkeys(kinds.VALUES, "is updated"),
}


class Breakpoints(QWidget):
    def __init__(self, simulation: Controller) -> None:
        super().__init__()
        self._simulation = simulation
        self._snapshot: ProjectSnapshot | None = None
        self._offered: list[Breakpoint] = []
        self.setAccessibleName("Stop at")
        self.list = QListWidget()
        self.list.setAccessibleName("Breakpoints")
        self.list.setIconSize(QSize(16, 16))
        self.list.itemChanged.connect(self._apply)
        self.condition = QLineEdit(placeholderText="Type a condition on the context above, and press Enter")
        self.condition.setAccessibleName("Breakpoint condition")
        self.condition.returnPressed.connect(self._add_condition)
        self.complaints = ErrorLabel()
        head = widgets.column(self.condition, self.complaints, margins=(8, 6, 8, 6))
        self.setLayout(widgets.column(widgets.panel(head, "page"), self.list, spacing=0))
        simulation.changed.connect(self._show)

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def _show(self) -> None:
        snapshot, ticked = self._simulation.loaded, self._simulation.breakpoints
        self.setEnabled(snapshot is not None)
        if not (snapshot and snapshot.project and self.isVisible()) or snapshot is self._snapshot:
            return
        self._snapshot = snapshot
        offers = {each: (f"{each.condition} turns true", icons.icon("function")) for each in ticked if each.condition}
        offers[Breakpoint()] = "An event or timer fails", icons.of_severity(Severity.ERROR)
        for kind, deed in _EFFECTS.items():
            offers |= {
                Breakpoint(each.path): (f"{each.name} {deed}", icons.of_element(each))
                for each in snapshot.project.model.of_kind(kind)
            }
        self._fill(offers)

    def _fill(self, offers: dict[Breakpoint, tuple[str, QIcon]]) -> None:
        self._offered = list(offers)
        with QSignalBlocker(self.list):
            self.list.clear()
            for offer, (text, icon) in offers.items():
                is_ticked = offer in self._simulation.breakpoints
                QListWidgetItem(icon, text, self.list).setCheckState(
                    Qt.CheckState.Checked if is_ticked else Qt.CheckState.Unchecked
                )

    def _apply(self) -> None:
        states = (self.list.item(position).checkState() for position in range(self.list.count()))
        self._simulation.break_on(
            [each for each, state in zip(self._offered, states, strict=True) if state is Qt.CheckState.Checked]
        )

    def _add_condition(self) -> None:
        simulation, text = self._simulation, self.condition.text().strip()
        project = self._snapshot.project if self._snapshot else None
        contexts = project.model.of_kind(kinds.CONTEXT) if project else ()
        context = next((each for each in contexts if each.id == simulation.view.context), None)
        if not (text and project and context):
            return
        try:
            Inspection(Engine(project, EngineOptions(loads_agents=False)), context, text)
        except ExpressionError as error:
            self.complaints.tell(str(error))
            return
        self.complaints.hide()
        self.condition.clear()
        simulation.break_on([Breakpoint(context.path, text), *simulation.breakpoints])
        self._snapshot = None
        self._show()
