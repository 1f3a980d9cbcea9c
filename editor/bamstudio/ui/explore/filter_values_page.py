"""This module holds the page on which the values, activities or variants of a condition are ticked."""

from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from bamstudio.errors import counted
from bamstudio.explore.columns import Column
from bamstudio.explore.filter_choices import (
    ChoicesQuery,
    Path,
    PathChoices,
    Subject,
    ValueChoices,
    choice_text,
    chosen_in,
    conditions_for,
)
from bamstudio.explore.filters import Condition
from bamstudio.expressions import lexical
from bamstudio.expressions.local_times import localized
from bamstudio.ui.explore.explorer import Explorer
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.elided_label import ElidedLabel
from bamstudio.ui.kit.picker import Picker
from bamstudio.ui.kit.searched_list import Entry, SearchedList

_OF_VALUES = ("is one of", "is not")
_OF_STEPS = ("passes through all of", "does not pass through")
_WORDINGS = {Path.ACTIVITY: _OF_STEPS, Path.EDGE: _OF_STEPS, Path.VARIANT: ("follows", "does not follow")}


class ValuesPage(QWidget):
    """This page lists the choices for one subject, each with its number of cases under the rest of the filter."""

    applied = Signal(object)

    def __init__(self, explorer: Explorer, subject: Subject, edited: Condition | None, shown: Condition | None) -> None:
        """List a subject's choices. `edited` is left out of the counts, and `shown` is ticked."""
        super().__init__()
        self._explorer, self._subject, self._edited = explorer, subject, edited
        chosen, is_negated = chosen_in(shown)
        self._first_chosen = localized(chosen, explorer.simulation.zone)
        self.sense = Picker("Is or is not", characters=18 if isinstance(subject, Path) else 8)
        self.sense.addItems(_WORDINGS[subject] if isinstance(subject, Path) else _OF_VALUES)
        self.sense.setCurrentIndex(is_negated)
        self.list = SearchedList("Values", "Search", ticked=self._first_chosen)
        self.list.bar.insertWidget(0, self.sense)
        self.list.rows.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # Many variants begin alike.
        self.note = ElidedLabel("muted")
        self.apply = widgets.button("Apply", self._apply, "primary")
        foot = widgets.row(self.note, self.apply)
        foot.setStretchFactor(self.note, 1)
        self.setLayout(widgets.column(self.list, foot))
        self.setFocusProxy(self.list)
        widgets.put_in_tab_order(self.sense, self.list.line, self.list.rows, self.apply)
        self.list.picked.connect(self._apply)
        self.list.ticks_changed.connect(self._show)
        self.list.line.textChanged.connect(self._show)
        self.sense.currentIndexChanged.connect(self._show)
        explorer.answered.connect(self._show)

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def hideEvent(self, event: QHideEvent) -> None:
        self._explorer.ask(self)

    @property
    def _query(self) -> ChoicesQuery:
        if isinstance(self._subject, Path):
            return PathChoices(self.list.search, self._edited, self._subject)
        return ValueChoices(self.list.search, self._edited, self._subject.name)

    def _show(self) -> None:
        if not self.isVisible():
            return
        # No case has two variants.
        self.list.allow_several(self._subject is not Path.VARIANT or self.sense.currentIndex() == 1)
        self._explorer.ask(self, self._query)
        choices, exploration = self._explorer.answer(self._query), self._explorer.exploration
        ticks = f"{len(self.list.ticked):,} ticked. " * bool(self.list.ticked)
        self.apply.setEnabled(bool(self.list.ticked or self._first_chosen))
        if choices is not None:
            counts = dict(choices.counts)
            first = () if self.list.search else self._first_chosen
            values = dict.fromkeys((*(value for value in first if value not in counts), *counts))
            entries = [self._entry(value, counts.get(value, None if choices.more else 0)) for value in values]
            self.list.show_entries(entries, "No value has that text." if self.list.search else "No case is left.")
            more = f"Search to find {counted(choices.more, 'rarer one')}." if choices.more else "The numbers are cases."
            self.note.setText(ticks + more)
        elif exploration and exploration.filter_error:
            self.list.show_entries([], "First remove the filter that no longer fits the model.")
        else:
            self.list.await_entries("Counting…")

    def _entry(self, value: Any, count: int | None) -> Entry:
        is_of_rule = isinstance(self._subject, Column) and self._subject.is_verdict
        icon = icons.icon(*icons.VERDICTS[value]) if is_of_rule and value in icons.VERDICTS else None
        exact = "" if isinstance(value, tuple) else lexical.to_output(value)
        return Entry(value, choice_text(value), "" if count is None else f"{count:,}", icon, exact)

    def _apply(self) -> None:
        self.applied.emit(conditions_for(self._subject, self.list.ticked, self.sense.currentIndex() == 1))
