"""This module holds the simulator's table of instances."""

from functools import partial
from typing import Any

from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QLineEdit, QWidget

from bamstudio.analysis.instance_columns import InstanceColumns
from bamstudio.errors import counted
from bamstudio.model import kinds
from bamstudio.model.elements import Element, RuleValue
from bamstudio.replay.inputs import End
from bamstudio.simulator.rule_results import RuleCase
from bamstudio.simulator.snapshot import InstanceRow, WhyValue
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.elided_label import ElidedLabel
from bamstudio.ui.kit.picker import Picker
from bamstudio.ui.kit.table import Column, TableView
from bamstudio.ui.simulator.controller import Controller

_NONE_YET = "No instances yet. Send an event that creates one, or play a file."


class Instances(QWidget):
    """This panel lists the instances of one context with their values, and lets the user search or end them."""

    changed = Signal()
    """This is emitted when the context, the search text or the selection changes."""
    asked = Signal(object)

    def __init__(self, simulation: Controller) -> None:
        super().__init__()
        self._simulation = simulation
        self._contexts: list[Element] = []
        self._members: list[Element | None] = []
        """This holds the element whose value each column shows, or None for the state and for inherited keys."""
        self._wanted: int | None = None
        """This is the number of an instance that is to be selected once it is listed."""
        self.picker = Picker("Context", characters=16)
        self.picker.setMinimumWidth(110)
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.setMinimumWidth(70)
        self.search.setMaximumWidth(200)
        self.search.setAccessibleName("Search instances")
        self.table: TableView[InstanceRow] = TableView("Instances", _NONE_YET)
        self.end_button = widgets.button("End instance", self._end)
        self.test_button = widgets.icon_button("flask-plus-outline", "Make a test of this case", self._make_test)
        self._count = ElidedLabel("muted")
        buttons = self.test_button, self.end_button
        bar = widgets.row(self.picker, self.search, self._count, *buttons, spacing=8, margins=(8, 4, 8, 4))
        bar.setStretchFactor(self._count, 1)
        self.setLayout(widgets.column(bar, self.table, spacing=0))
        self.picker.activated.connect(self._show_columns)
        self.search.textChanged.connect(self.changed)
        self.table.selectionModel().selectionChanged.connect(self.changed)
        self.table.clicked.connect(self._ask)
        self.table.entered_by_key.connect(self._ask)
        self.changed.connect(self._enable_buttons)
        simulation.changed.connect(self._show_contexts)
        simulation.updated.connect(self._show)

    @property
    def context(self) -> Element | None:
        return next((context for context in self._contexts if context.id == self.picker.currentData()), None)

    def show_case(self, case: RuleCase, value: str) -> None:
        """Search for an instance, select it as soon as it is listed, and ask how it came by one of its values."""
        self._show_contexts()
        self.picker.setCurrentIndex(self.picker.findData(case.context))
        self.search.setText(case.label)
        self._wanted = case.number
        self._show_columns()
        self.asked.emit(WhyValue(case.number, value))

    def _show_contexts(self) -> None:
        snapshot = self._simulation.loaded
        contexts = snapshot.project.model.of_kind(kinds.CONTEXT) if snapshot and snapshot.project else []
        if contexts != self._contexts:
            self._contexts = contexts
            pictures = {context.id: icons.of_element(context) for context in contexts}
            self.picker.offer({context.id: context.name for context in contexts}, None, pictures)
            self._show_columns()

    def _show_columns(self) -> None:
        columns: list[Column[InstanceRow]] = []
        if context := self.context:
            table = InstanceColumns(context)
            keys = [Column(key.name, partial(_key_part, at), 100) for at, key in enumerate(table.keys)]
            others = sorted(table.shown[len(keys) :], key=lambda value: not isinstance(value, RuleValue))
            columns = table.with_state([*keys, *map(_column, others)], Column("State", lambda row: row.shown_state, 60))
            own = (None if member in table.inherited_keys else member for member in (*table.keys, *others))
            self._members = table.with_state(own, None)
        self.table.set_columns(columns)
        self.changed.emit()
        self._show()

    def _show(self) -> None:
        snapshot = self._simulation.snapshot
        is_of_context = snapshot.view.context == self.picker.currentData()
        self.table.when_empty = "No instance has that text." if snapshot.instance_count else _NONE_YET
        self.table.set_rows(snapshot.instances if is_of_context else [])
        if any(row.number == self._wanted for row in self.table.rows):
            wanted, self._wanted = self._wanted, None
            self.table.choose(lambda row: row.number == wanted)
        total, shown = snapshot.instance_count, len(snapshot.instances)
        self._count.setText((f"{shown:,} of " if shown < total else "") + counted(total, "instance"))
        self._enable_buttons()

    def _ask(self, cell: QModelIndex) -> None:
        member = self._members[cell.column()]
        self.asked.emit(member and WhyValue(self.table.rows[cell.row()].number, member.id))

    def _enable_buttons(self) -> None:
        self.test_button.setEnabled(len(self.table.chosen) == 1)
        self.end_button.setEnabled(any(row.state == "active" for row in self.table.chosen))

    def _make_test(self) -> None:
        self._simulation.write_tests(self.table.chosen[0].reference)

    def _end(self) -> None:
        for row in self.table.chosen:
            if row.state == "active":
                self._simulation.add(End(self.picker.currentData(), row.key))


def _key_part(position: int, row: InstanceRow) -> Any:
    return row.key[position]


def _verdict_icon(id_: str, row: InstanceRow) -> QIcon | None:
    style = icons.VERDICTS.get(row.values.get(id_, ""))
    return icons.icon(*style) if style else None


def _column(member: Element) -> Column[InstanceRow]:
    return Column(
        member.owner.name,
        lambda row: row.values.get(member.id),
        156 if member.value_type == "dateTime" else 90,
        partial(_verdict_icon, member.id) if isinstance(member, RuleValue) else None,
        is_number=member.is_quantity,
        is_marked=lambda row: member.id in row.changed,
    )
