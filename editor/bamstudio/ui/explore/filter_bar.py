"""This module holds the bar that shows and changes the filter, in Explore and on the dashboard."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QHideEvent, QKeyEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QFrame, QToolButton, QWidget

from bamstudio.errors import counted, shortened
from bamstudio.explore.filter_choices import CaseCount, choice_text, chosen_in, flaw_of
from bamstudio.explore.filters import CaseFilter, Condition, StartedBetween, StartedWithin
from bamstudio.model import kinds
from bamstudio.model.elements import Element
from bamstudio.ui.explore.explorer import Explorer
from bamstudio.ui.explore.filter_popup import FilterPopup
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.picker import Picker
from bamstudio.ui.kit.popups import show_popup
from bamstudio.ui.kit.wrapping_row import WrappingRow
from bamstudio.validation.problems import Severity

_SHORTCUT = QKeySequence("Ctrl+Shift+L")
_LINE_HEIGHT = 26
_CHIP_CHARACTERS = 72
_LONGEST_COUNT = "00,000 of 00,000 cases so far"
_PARTIAL = "The run has not played all of its events. In Explore, Run plays the rest at once."


class Chip(QFrame):
    """A chip shows one condition. A click or Enter edits it, and its cross or Delete removes it."""

    def __init__(self, condition: Condition, context: Element, edit: Callable[[], None], remove: Callable[[], None]):
        super().__init__()
        self.condition, self._edit, self._remove = condition, edit, remove
        words, self.flaw = " ".join(condition.in_words(context).split()), flaw_of(condition, context)
        self.text = shortened(words, _CHIP_CHARACTERS) + (self.flaw and f" ({self.flaw})")
        self.button = QToolButton()
        self.button.setText(widgets.without_mnemonic(self.text))
        self.button.setMinimumWidth(40)
        self.button.clicked.connect(edit)
        if self.flaw:
            self.button.setIcon(icons.of_severity(Severity.ERROR))
            self.button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        whole = ", ".join(map(choice_text, chosen_in(condition)[0]))
        advice = "No figure is shown until you change or remove it." if self.flaw else "Click to change it."
        self.button.setToolTip(widgets.tooltip("\n".join((words, *[whole] * (whole not in words), advice))))
        self.cross = widgets.icon_button("close", f"Remove the filter: {words}", remove)
        self.cross.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setProperty("role", "faulty chip" if self.flaw else "chip")
        self.setLayout(widgets.row(self.button, self.cross, spacing=0, margins=(2, 0, 0, 0)))
        self.setFocusProxy(self.button)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._remove()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._edit()
        else:
            super().keyPressEvent(event)


class FilterBar(QFrame):
    """The filter bar has the kind of case, a chip for each condition, and the number of cases that are left."""

    def __init__(self, explorer: Explorer) -> None:
        super().__init__()
        self._explorer = explorer
        self._shown: tuple[CaseFilter, Element | None] | None = None
        self._counted: CaseFilter | None = None
        self.picker = Picker("Kind of case", characters=14)
        self.chips: list[Chip] = []
        self.add = widgets.link("Add a filter", icons.icon("filter-plus-outline"), self.add_filter)
        self.add.setToolTip(_SHORTCUT.toString(QKeySequence.SequenceFormat.NativeText))
        self.clear = widgets.link("Clear", icons.NONE, self._clear)
        self.count = widgets.label()
        self.count.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        # A count that changed its width would move chips to another line.
        self.count.setFixedWidth(self.fontMetrics().horizontalAdvance(_LONGEST_COUNT))
        self.popup: FilterPopup | None = None
        self._row = WrappingRow(max(_LINE_HEIGHT, self.fontMetrics().height() + 10))
        layout = widgets.row(self.picker, self._row, self.count, spacing=8, margins=(8, 4, 10, 4))
        layout.setStretchFactor(self._row, 1)
        for beside in (self.picker, self.count):
            beside.setFixedHeight(self._row.line_height)
            layout.setAlignment(beside, Qt.AlignmentFlag.AlignTop)
        self.setLayout(layout)
        self.setProperty("role", "bar")
        self.picker.activated.connect(self._choose_context)
        QShortcut(_SHORTCUT, self).activated.connect(self.add_filter)
        explorer.answered.connect(self._show)

    def add_filter(self) -> None:
        self._open(self.add, None)

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def hideEvent(self, event: QHideEvent) -> None:
        self._explorer.ask(self)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        focused = self.focusWidget()
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and isinstance(focused, QToolButton):
            focused.click()
        else:
            super().keyPressEvent(event)

    def _show(self) -> None:
        explorer = self._explorer
        if not self.isVisible():
            return
        if self._shown != (explorer.filter, explorer.context):
            self._shown = explorer.filter, explorer.context
            self._show_contexts()
            self._show_chips()
        # Without a condition, the count needs no table of cases, which takes time and memory to build.
        explorer.ask(self, *[CaseCount()] * bool(explorer.filter.conditions))
        self._show_count()

    def _show_contexts(self) -> None:
        project, context, wanted = self._explorer.project, self._explorer.context, self._explorer.filter.context
        contexts = project.model.of_kind(kinds.CONTEXT) if project else []
        names = {context.id: context.name for context in contexts}
        is_lost = bool(project and wanted and not context)
        if is_lost:
            names[wanted] = f"{wanted} (no longer in the model)"
        pictures = {context.id: icons.of_element(context) for context in contexts}
        self.picker.offer(names, context.id if context else wanted, pictures)
        self.picker.setVisible(len(names) > 1 or is_lost)

    def _show_chips(self) -> None:
        case_filter, context = self._explorer.filter, self._explorer.context
        had_focus = self._row.isAncestorOf(self.window().focusWidget() or self)
        self.add.setEnabled(context is not None)
        if had_focus:
            self.add.setFocus()
        for chip in self.chips:
            widgets.discard(chip)
        self.chips = [self._chip(condition, context) for condition in case_filter.conditions] if context else []
        self.clear.setEnabled(bool(case_filter.conditions or (case_filter.context and not context)))
        self._row.set_items([*self.chips, self.add, self.clear])
        widgets.put_in_tab_order(self.picker, *(chip.button for chip in self.chips), self.add, self.clear)

    def _chip(self, condition: Condition, context: Element) -> Chip:
        chip: Chip = Chip(condition, context, lambda: self._open(chip, condition), partial(self._put, condition, ()))
        return chip

    def _show_count(self) -> None:
        explorer = self._explorer
        snapshot, exploration = explorer.simulation.snapshot, explorer.exploration
        so_far, counted_role, tip = (" so far", "warning-text", _PARTIAL) if snapshot.is_partial else ("", "", "")
        if exploration and exploration.filter_error:
            text, role, tip = "The filter does not fit", "error-text", exploration.filter_error
        elif not explorer.filter.conditions and explorer.context:
            text, role = counted(snapshot.case_counts.get(explorer.context.id, 0), "case") + so_far, counted_role
        elif exploration:
            text, role = f"{exploration.count:,} of {counted(exploration.total, 'case')}{so_far}", counted_role
        elif self._counted == explorer.filter and snapshot.clock:  # A run that plays is busy every other moment.
            text, role = self.count.text(), "muted"
        else:
            text, role = "Counting…" if explorer.context and snapshot.clock else "", "muted"
        self._counted = explorer.filter
        self.count.setText(text)
        self.count.setToolTip(widgets.tooltip(tip))
        widgets.set_role(self.count, role)

    def _open(self, anchor: QWidget, edited: Condition | None) -> None:
        if self._explorer.context:
            if self.popup:
                widgets.discard(self.popup)
            self.popup = FilterPopup(self, self._explorer, edited)
            self.popup.applied.connect(partial(self._put, edited))
            show_popup(self.popup, anchor.mapToGlobal(QPoint(0, anchor.height() + 2)), anchor.height() + 4)

    def _put(self, old: Condition | None, new: Sequence[Condition]) -> None:
        """Put conditions in the place of another, or else after all."""
        conditions = list(self._explorer.filter.conditions)
        position = conditions.index(old) if old in conditions else len(conditions)
        conditions[position : position + 1] = new
        self._explorer.set_filter(replace(self._explorer.filter, conditions=tuple(dict.fromkeys(conditions))))

    def _clear(self) -> None:
        self._explorer.set_filter(CaseFilter(self._explorer.filter.context if self._explorer.context else ""))

    def _choose_context(self) -> None:
        """Turn to another kind of case. Only dates mean the same for that."""
        context, conditions = self._explorer.context, self._explorer.filter.conditions
        if not context or self.picker.currentData() != context.id:
            dates = tuple(kept for kept in conditions if isinstance(kept, StartedBetween | StartedWithin))
            self._explorer.set_filter(CaseFilter(self.picker.currentData(), dates))
