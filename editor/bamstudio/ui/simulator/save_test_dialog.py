"""This module holds the dialog that saves a run as a test."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from bamstudio.errors import counted
from bamstudio.expressions.display import readable
from bamstudio.model import kinds
from bamstudio.model.elements import Element
from bamstudio.model.monitor import Model
from bamstudio.project.folders import SCENARIO_SUFFIX, scenario_stem
from bamstudio.scenarios.recording import RecordingOptions
from bamstudio.simulator.snapshot import InstanceRow, RunSnapshot
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.error_label import ErrorLabel

_MAX_INSTANCES = 50
_Check = Qt.CheckState


class SaveTestDialog(QDialog):
    """This dialog asks for a test's name, and which of the run's alerts, values and KPIs it should expect."""

    def __init__(self, parent: QWidget, model: Model, snapshot: RunSnapshot, unsaved: list[Path]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Save as a test")
        self._model, self._unsaved = model, unsaved
        self._ticks: list[tuple[int, str, QTreeWidgetItem]] = []
        self.name = QLineEdit(placeholderText="What it shows, such as: a long session raises an alert")
        self.name.setAccessibleName("Name")
        self.alerts = QCheckBox(f"Expect exactly the {counted(snapshot.alert_count, 'alert')} so far")
        self.alerts.setChecked(True)
        self.values = QTreeWidget()
        self.values.setAccessibleName("Values to expect")
        self.values.setHeaderLabels(["Expect these values", "Value"])
        self.values.setColumnWidth(0, 300)
        self._kpi_ticks = self._add_kpis(snapshot)
        contexts = {context.id: context for context in model.of_kind(kinds.CONTEXT)}
        for row in snapshot.instances[:_MAX_INSTANCES]:
            self._add_instance(row, contexts[row.context], is_ticked=row is snapshot.instances[0])
        self.error_label = ErrorLabel()
        save = widgets.button("Save", self._save, "primary")
        save.setDefault(True)
        buttons = widgets.row(None, widgets.button("Cancel", self.reject), save)
        parts = widgets.row(widgets.label("Name"), self.name), self.alerts, self.values, self.error_label, buttons
        self.setLayout(widgets.column(*parts, spacing=8, margins=(12, 12, 12, 12)))
        self.resize(560, 460)

    @property
    def file(self) -> Path:
        return self._model.path.with_name(scenario_stem(self.name.text()) + SCENARIO_SUFFIX)

    @property
    def options(self) -> RecordingOptions:
        values: dict[int, list[str]] = {}
        for number, member, item in self._ticks:
            if item.checkState(0) is _Check.Checked:
                values.setdefault(number, []).append(member)
        kpis = tuple(id_ for id_, item in self._kpi_ticks.items() if item.checkState(0) is _Check.Checked)
        return RecordingOptions(self.name.text().strip(), self.alerts.isChecked(), values, kpis)

    def _add_kpis(self, snapshot: RunSnapshot) -> dict[str, QTreeWidgetItem]:
        kpis = self._model.of_kind(kinds.KPI)
        return self._branch(["KPIs", ""], kpis, snapshot.kpis, is_ticked=True) if kpis else {}

    def _add_instance(self, row: InstanceRow, context: Element, is_ticked: bool) -> None:
        title = [f"{context.name} {', '.join(map(readable, row.key))}", row.shown_state]
        items = self._branch(title, context.values, row.values, is_ticked)
        self._ticks += ((row.number, *entry) for entry in items.items())

    def _branch(
        self, title: list[str], members: list[Element], values: dict[str, Any], is_ticked: bool
    ) -> dict[str, QTreeWidgetItem]:
        parent, items = QTreeWidgetItem(self.values, title), {}
        parent.setFlags(parent.flags() | Qt.ItemFlag.ItemIsAutoTristate)
        parent.setExpanded(is_ticked)
        for member in members:
            item = items[member.id] = QTreeWidgetItem(parent, [member.name, readable(values.get(member.id))])
            item.setIcon(0, icons.of_element(member))
            item.setCheckState(0, _Check.Checked if is_ticked else _Check.Unchecked)
        return items

    def _save(self) -> None:
        options = self.options
        if not options.name:
            self.error_label.show_message("Give the test a name.")
        elif self.file.exists() or self.file in self._unsaved:
            self.error_label.show_message(f"{self.file.name} exists already. Choose another name.")
        elif not (options.expects_alerts or options.values or options.kpis):
            self.error_label.show_message("Tick something to expect.")
        else:
            self.accept()
