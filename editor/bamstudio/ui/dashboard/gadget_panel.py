"""This module holds the side panel in which a gadget is edited."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from bamstudio.analysis.cubes import Axis, Cube
from bamstudio.dashboard.splits import split_of
from bamstudio.model import kinds, rule_kinds
from bamstudio.project.formats.dashboard_layout import WIDTHS, Gadget
from bamstudio.project.formats.gadget_kinds import GADGET_KINDS, SOURCES, TREND_GRAINS, Display, kinds_offered_for
from bamstudio.project.loading import Project
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.picker import Picker
from bamstudio.ui.kit.undo_keys import UndoPassesOn

_SPLIT = "split"
"""This is offered for a rule like a kind of gadget, and turns the gadget into a chart of the rule's cube."""
_FIRST_QUERY = "SELECT type, count(*) AS events\nFROM bam_inputs\nGROUP BY type"
_ABOUT_QUERIES = "A service runs it on its store. A chart takes labels and then numbers; a tile, the last column."


class GadgetPanel(QWidget):
    """The gadget panel is a form for choosing which data a gadget shows, and how."""

    changed = Signal(object)
    typed = Signal(str, str)
    """This is emitted on typing in a text field, with the name of the gadget's field and the new text."""

    def __init__(self, move: Callable[[int], None], remove: Callable[[], None], done: Callable[[], None]) -> None:
        super().__init__()
        names = ("Data", "Shown as", "Measure", "Group by", "Columns", "Width")
        self.pickers = {name: Picker(name) for name in names}
        self.title = QLineEdit(placeholderText="Automatic")
        self.title.setAccessibleName("Title")
        self._gadget = Gadget("alerts")
        self._form = QFormLayout()
        for name, picker in self.pickers.items():
            self._form.addRow(name, picker)
            picker.activated.connect(self._choose_data if name == "Data" else self._choose)
        self._form.addRow("Title", self.title)
        self.title.textEdited.connect(lambda text: self.typed.emit("title", text))
        self.query = widgets.code_box("SQL")
        self.query.setUndoRedoEnabled(False)
        self.query.textChanged.connect(self._type_query)
        about = widgets.label(_ABOUT_QUERIES, "help", wraps=True)
        self._query_panel = widgets.panel(widgets.column(widgets.label("SQL"), self.query, about))
        self._form.addRow(self._query_panel)
        for field in (self.title, self.query):
            UndoPassesOn(field)
        self.earlier = widgets.icon_button("arrow-left", "Move earlier", lambda: move(-1))
        self.later = widgets.icon_button("arrow-right", "Move later", lambda: move(1))
        buttons = widgets.row(
            self.earlier, self.later, None, widgets.button("Remove", remove), widgets.button("Done", done, "primary")
        )
        page = widgets.column(
            widgets.label("Gadget", "title"), self._form, buttons, None, spacing=12, margins=(14, 12, 14, 12)
        )
        self.setLayout(widgets.column(widgets.panel(page, "page")))
        self.setFixedWidth(330)
        self.hide()

    def show_gadget(self, gadget: Gadget, project: Project) -> None:
        self._gadget, self._project = gadget, project
        source_kind = next((source for source in SOURCES if getattr(gadget, source)), "")
        self._fill_data_picker(f"{source_kind}:{gadget.source_id}")
        cube = project.cubes.get(gadget.cube)
        is_grouped, is_pivot = "by" in gadget.kind.axis_keys, gadget.kind.display is Display.PIVOT
        measures = {measure.id: measure.name for measure in cube.measures.values()} if cube else {}
        axes = _axes(cube) if cube and is_grouped else {}
        if gadget.kind.display is Display.TREND:
            axes = {"": "A fitting period"} | {grain: f"{grain} started" for grain in TREND_GRAINS}
        choices = {
            "Shown as": (self._gadget_kinds(source_kind, gadget.source_id), gadget.show),
            "Measure": (
                {"": "All"} | measures if cube and is_pivot and not gadget.across else measures,
                gadget.measure,
            ),
            "Group by": (axes, gadget.by),
            "Columns": ({"": "The measures"} | axes if cube and is_pivot else {}, gadget.across),
            "Width": ({} if gadget.is_small else {name: name for name in WIDTHS}, gadget.width or "half"),
        }
        for name, (labels, chosen) in choices.items():
            self.pickers[name].offer(labels, chosen or next(iter(labels), ""))
            self._form.setRowVisible(self.pickers[name], bool(labels))
        if self.title.text() != gadget.title:
            self.title.setText(gadget.title)
        self._form.setRowVisible(self._query_panel, source_kind == "query")
        is_cleared = self.query.hasFocus() and not self.query.toPlainText().strip()
        if self.query.toPlainText() != gadget.query and not is_cleared:
            with QSignalBlocker(self.query):
                self.query.setPlainText(gadget.query)

    def _type_query(self) -> None:
        if (text := self.query.toPlainText()).strip():  # A gadget without data could not be read back.
            self.typed.emit("query", text)

    def _fill_data_picker(self, chosen: str) -> None:
        model = self._project.model
        rules = model.of_kind(*rule_kinds.RULES)
        entries = {f"rule:{rule.id}": (rule.name, icons.of_kind(rule.kind)) for rule in rules}
        entries |= {f"kpi:{kpi.id}": (kpi.name, icons.of_kind(kpi.kind)) for kpi in model.of_kind(kinds.KPI)}
        for cube in self._project.cubes.values():
            is_declared = cube.id != cube.context.id or cube.name != cube.context.name
            entries[f"cube:{cube.id}"] = (
                cube.name if is_declared else f"{cube.name}, grouped",
                icons.of_kind(kinds.CUBE),
            )
        for context in model.of_kind(*kinds.CONTEXTS):
            if self._gadget_kinds("context", context.id):
                entries[f"context:{context.id}"] = context.name, icons.of_kind(context.kind)
        entries[":"] = "Alerts, all rules and KPIs" if rules else "Alerts and all KPIs", icons.of_kind(kinds.OUTBOUND)
        entries["query:"] = "SQL on a service's store", icons.icon("database-outline")
        labels = {key: label for key, (label, _) in entries.items()}
        self.pickers["Data"].offer(labels, chosen, {key: icon for key, (_, icon) in entries.items()})

    def _gadget_kinds(self, source_kind: str, id_: str) -> dict[str, str]:
        """Return the labels of the gadget kinds that can show this data, by the name of the kind."""
        listable = {context.id for context in self._project.model.of_kind(kinds.CONTEXT)}
        rules = {rule.id: rule for rule in self._project.model.of_kind(*rule_kinds.RULES)}
        quantities = {kpi.id for kpi in self._project.model.of_kind(kinds.KPI) if kpi.is_quantity}
        possible = {
            Display.RULES: bool(rules),
            Display.AT_RISK: bool(rules),
            Display.TREND: source_kind != "kpi" or id_ in quantities,
            Display.DIAGRAM: id_ in self._project.visualizations,
            Display.INSTANCES: source_kind != "context" or id_ in listable,
        }
        offered = kinds_offered_for(source_kind).items()
        labels = {kind.name: label for kind, label in offered if possible.get(kind.display, True)}
        if source_kind == "rule" and id_ in rules:
            labels[_SPLIT] = "Share kept, by a dimension"
            if rules[id_].kind not in rule_kinds.TIMED_RULES:
                labels["at-risk"] = "Latest violations"
        return labels

    def _choose_data(self) -> None:
        source_kind, _, id_ = self.pickers["Data"].currentData().partition(":")
        gadget_kinds, old = self._gadget_kinds(source_kind, id_), self._gadget
        data: dict[str, Any] = (
            {source_kind: (old.query or _FIRST_QUERY) if source_kind == "query" else id_} if source_kind else {}
        )
        show = old.show if old.show in gadget_kinds else next(iter(gadget_kinds))
        self.changed.emit(Gadget(show, **data, title=self.title.text(), width=old.width))

    def _choose(self) -> None:
        show, measure, by, across, width = (picker.currentData() or "" for picker in list(self.pickers.values())[1:])
        old = self._gadget
        if show == _SPLIT:
            [rule] = (rule for rule in self._project.model.of_kind(*rule_kinds.RULES) if rule.id == old.rule)
            self.changed.emit(replace(split_of(rule, self._project), title=self.title.text(), width=width))
            return
        chosen = replace(
            old,
            show=show or old.show,
            measure=measure,
            by=by if old.cube or GADGET_KINDS[show or old.show].display is Display.TREND else "",
            across=across if "across" in GADGET_KINDS[show or old.show].axis_keys else "",
            width=width,
            title=self.title.text(),
            query=self.query.toPlainText() if self.query.toPlainText().strip() else old.query,
        )
        if chosen != old:
            self.changed.emit(chosen)


def _axes(cube: Cube) -> dict[str, str]:
    axes: dict[str, str] = {}
    for dimension in cube.dimensions.values():
        axes |= {dimension.id: f"{dimension.name} (a fitting step)"} if dimension.is_time else {}
        axes |= {str(axis): axis.name for axis in (Axis(dimension, step) for step in dimension.steps)}
    return axes
