"""This module holds the tab in which the user sets breakpoints."""

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QIcon, QShowEvent
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.expressions.errors import ExpressionError
from bamstudio.model import kinds, rule_kinds
from bamstudio.runtime.engine import Engine, EngineOptions
from bamstudio.runtime.inspection import Inspection
from bamstudio.simulator.inputs import Breakpoint
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.error_label import ErrorLabel
from bamstudio.ui.simulator.controller import Controller
from bamstudio.validation.problems import Severity

EFFECTS = {
    **dict.fromkeys(rule_kinds.RULES, "is violated"),
    kinds.TRIGGER: "fires",
    **dict.fromkeys(kinds.AGENTS, "runs"),
    kinds.OUTBOUND: "is emitted",
    kinds.INBOUND: "is delivered",
    **dict.fromkeys(kinds.VALUES, "is updated"),
}


class Breakpoints(QWidget):
    """This panel lists what a playing simulation can stop at, with a checkbox for each, and takes new conditions."""

    def __init__(self, simulation: Controller) -> None:
        super().__init__()
        self._simulation = simulation
        self._snapshot: ProjectSnapshot | None = None
        self._listed: list[Breakpoint] = []
        self.setAccessibleName("Stop at")
        self.list = QListWidget()
        self.list.setAccessibleName("Breakpoints")
        self.list.setIconSize(QSize(16, 16))
        self.list.itemChanged.connect(self._apply)
        self.condition = QLineEdit(placeholderText="Type a condition on the context above, and press Enter")
        self.condition.setAccessibleName("Breakpoint condition")
        self.condition.returnPressed.connect(self._add_condition)
        self.error_label = ErrorLabel()
        head = widgets.column(self.condition, self.error_label, margins=(8, 6, 8, 6))
        self.setLayout(widgets.column(widgets.panel(head, "page"), self.list, spacing=0))
        simulation.changed.connect(self._show)

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def _show(self) -> None:
        snapshot, ticked = self._simulation.loaded, self._simulation.model_run.breakpoints
        self.setEnabled(snapshot is not None)
        if not (snapshot and snapshot.project and self.isVisible()):
            return
        if snapshot is self._snapshot and set(ticked) == set(self._ticked()):
            return
        self._snapshot = snapshot
        choices = {
            point: (f"{point.condition} turns true", icons.icon("function")) for point in ticked if point.condition
        }
        choices[Breakpoint()] = "An event or timer fails", icons.of_severity(Severity.ERROR)
        for kind, effect in EFFECTS.items():
            choices |= {
                Breakpoint(element.path): (f"{element.name} {effect}", icons.of_element(element))
                for element in snapshot.project.model.of_kind(kind)
            }
        self._fill(choices)

    def _fill(self, choices: dict[Breakpoint, tuple[str, QIcon]]) -> None:
        self._listed = list(choices)
        with QSignalBlocker(self.list):
            self.list.clear()
            for point, (text, icon) in choices.items():
                is_ticked = point in self._simulation.model_run.breakpoints
                QListWidgetItem(icon, text, self.list).setCheckState(
                    Qt.CheckState.Checked if is_ticked else Qt.CheckState.Unchecked
                )

    def _ticked(self) -> list[Breakpoint]:
        states = (self.list.item(position).checkState() for position in range(self.list.count()))
        return [point for point, state in zip(self._listed, states, strict=True) if state is Qt.CheckState.Checked]

    def _apply(self) -> None:
        self._simulation.break_on(self._ticked())

    def _add_condition(self) -> None:
        simulation, text = self._simulation, self.condition.text().strip()
        project = self._snapshot.project if self._snapshot else None
        contexts = project.model.of_kind(kinds.CONTEXT) if project else ()
        context = next((element for element in contexts if element.id == simulation.view.context), None)
        if not (text and project and context):
            return
        try:
            Inspection(Engine(project, EngineOptions(loads_agents=False)), context, text)
        except ExpressionError as error:
            self.error_label.show_message(str(error))
            return
        self.error_label.hide()
        self.condition.clear()
        simulation.break_on([Breakpoint(context.path, text), *simulation.model_run.breakpoints])
