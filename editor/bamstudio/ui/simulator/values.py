"""This module holds the inspector's tree of values."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from bamstudio.expressions import lexical
from bamstudio.expressions.display import readable
from bamstudio.model import kinds, rule_kinds
from bamstudio.model.elements import Element, RuleValue
from bamstudio.simulator.snapshot import InstanceRow, WhyNotFired, WhyValue
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.theme import bold_font, theme


class _Line(NamedTuple):
    """A line is one row of the tree: an element of an instance, with the index of its parent row."""

    instance: InstanceRow
    element: Element
    parent: int | None

    @property
    def identity(self) -> tuple[int, Element]:
        return self.instance.number, self.element


class ValueTree(QTreeWidget):
    """The value tree shows one instance with its rules, values, triggers and descendants. A click asks why."""

    asked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._lines: list[_Line] = []
        self.rows: list[QTreeWidgetItem] = []
        self.setAccessibleName("Values of the instance")
        self.setHeaderLabels(["Click to ask why", "Value"])
        self.setIndentation(12)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.itemClicked.connect(self._ask)
        self.itemActivated.connect(self._ask)

    def show_instance(
        self, instance: InstanceRow | None, contexts: Mapping[str, Element], earlier: Mapping[tuple[int, str], Any]
    ) -> None:
        """Show an instance. While the user steps through an event, `earlier` has the values to show instead."""
        lines: list[_Line] = []
        if instance and instance.context in contexts:
            _add_lines(lines, instance, contexts, None)
        if [line.identity for line in lines] != [line.identity for line in self._lines]:
            self._build(lines)
        self._lines = lines
        for item, (row, element, _) in zip(self.rows, lines, strict=True):
            value = earlier.get((row.number, element.id), row.values.get(element.id))
            is_changed = element.id in row.changed and (row.number, element.id) not in earlier
            item.setText(1, row.shown_state if element.kind is kinds.CONTEXT else readable(value))
            item.setToolTip(1, widgets.tooltip(lexical.to_output(value)))
            item.setFont(1, bold_font() if is_changed else QFont())
            item.setForeground(1, theme.colour("accent" if is_changed else "text"))

    def _build(self, lines: list[_Line]) -> None:
        self.clear()
        self.rows = []
        for row, element, parent in lines:
            key = " " + ", ".join(map(readable, row.key)) if element.kind is kinds.CONTEXT else ""
            item = QTreeWidgetItem(self if parent is None else self.rows[parent], [_title(element) + key])
            item.setIcon(0, icons.of_element(element if element.is_hidden else element.owner))
            item.setExpanded(parent is None)
            self.rows.append(item)

    def _ask(self, item: QTreeWidgetItem) -> None:
        row, element, _ = self._lines[self.rows.index(item)]
        if element.kind is not kinds.CONTEXT:
            self.asked.emit((WhyNotFired if element.kind is kinds.TRIGGER else WhyValue)(row.number, element.id))


def _title(element: Element) -> str:
    """Return a row's title. A verdict stands for its rule, and has the rule's other values below it."""
    if isinstance(element, RuleValue):
        return element.short_name if element.is_hidden else element.rule.name
    return element.name


def _add_lines(lines: list[_Line], row: InstanceRow, contexts: Mapping[str, Element], parent: int | None) -> None:
    context, position = contexts[row.context], len(lines)
    lines.append(_Line(row, context, parent))
    for rule in context.of_kind(*rule_kinds.RULES):
        verdict, *others = rule.by_id.values()
        lines += (_Line(row, verdict, position), *(_Line(row, value, len(lines)) for value in others))
    lines += (
        _Line(row, member, position) for member in (*context.of_kind(*kinds.VALUES), *context.of_kind(kinds.TRIGGER))
    )
    for child in row.children:
        if child.context in contexts:
            _add_lines(lines, child, contexts, position)
