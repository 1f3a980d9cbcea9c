"""This module holds the popup in which a condition is added or changed: first its subject, and then its values."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent, QIcon
from PySide6.QtWidgets import QFrame, QWidget

from bamstudio.explore.columns import Column
from bamstudio.explore.filter_choices import (
    FoundConditions,
    Path,
    Subject,
    flaw_of,
    subject_of,
    subject_title,
    subjects_of,
)
from bamstudio.explore.filter_ranges import EXAMPLES
from bamstudio.explore.filters import Condition, HasValue
from bamstudio.expressions.types import Type
from bamstudio.ui.explore.explorer import Explorer
from bamstudio.ui.explore.filter_range_page import RangePage
from bamstudio.ui.explore.filter_values_page import ValuesPage
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.elided_label import ElidedLabel
from bamstudio.ui.kit.searched_list import Entry, SearchedList

_WIDTH, _WIDTH_FOR_PATHS, _HEIGHT = 440, 720, 430
_PATH_GLYPHS = {Path.ACTIVITY: "ray-vertex", Path.EDGE: "ray-start-arrow", Path.VARIANT: "source-branch"}
_TYPE_GLYPHS = {Type.DATE_TIME: "calendar-range", Type.DURATION: "timer-outline"}


class SubjectsPage(SearchedList):
    """This page lists what a condition can be about. A search also finds values, which are conditions at once."""

    def __init__(self, explorer: Explorer, edited: Condition | None) -> None:
        super().__init__("What to filter by", "Search for a column, a value or an activity")
        self._explorer, self._edited = explorer, edited
        self.line.textChanged.connect(self._show)
        explorer.answered.connect(self._show)
        self._show()

    def _show(self) -> None:
        explorer, context = self._explorer, self._explorer.context
        if not context or (self.parent() and not self.isVisible()):
            return
        query = FoundConditions(self.search, self._edited)
        explorer.ask(self, *[query] * bool(self.search))
        titled = ((subject, subject_title(subject)) for subject in subjects_of(context))
        entries = [
            Entry(subject, title, "verdict" * (isinstance(subject, Column) and subject.is_verdict), _icon(subject))
            for subject, title in titled
            if self.search.casefold() in title.casefold()
        ]
        found = explorer.answer(query) if self.search else None
        entries += (
            Entry(condition, condition.in_words(context), f"{count:,}", icons.icon("filter-outline"))
            for condition, count in (found.counts if found else ())
        )
        self.show_entries(entries, "Nothing has that text." if found else "Searching…", is_final=bool(entries or found))

    def hideEvent(self, event: QHideEvent) -> None:
        self._explorer.ask(self)


class FilterPopup(QFrame):
    """This popup makes the conditions that are added, or that take the place of the one that is edited."""

    applied = Signal(object)
    """This carries a list of conditions, which is empty if all values have been taken out of the edited one."""

    def __init__(self, parent: QWidget, explorer: Explorer, edited: Condition | None) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self._explorer, self._edited = explorer, edited
        self.page: SubjectsPage | ValuesPage | RangePage | None = None
        self.title = ElidedLabel("heading")
        self._back = widgets.icon_button("arrow-left", "Filter by something else", self._show_subjects)
        self._column = widgets.column(widgets.row(self._back, self.title), margins=(8, 8, 8, 8))
        self.setLayout(self._column)
        self.setProperty("role", "popup")
        context = explorer.context
        subject = subject_of(edited, context) if edited and context and not flaw_of(edited, context) else None
        if subject is None:
            self._show_subjects()
        else:
            self._show_subject(subject, edited)

    def _show_subjects(self) -> None:
        page = SubjectsPage(self._explorer, self._edited)
        page.picked.connect(self._pick)
        self._show_page(page, "Replace the filter" if self._edited else "Add a filter", _WIDTH)

    def _pick(self, picked: Any) -> None:
        if isinstance(picked, Condition):
            self._apply([picked])
        else:
            self._show_subject(picked, None)

    def _show_subject(self, subject: Subject, shown: Condition | None) -> None:
        if isinstance(subject, Column) and subject.type in EXAMPLES and not isinstance(shown, HasValue):
            page = RangePage(self._explorer, subject, self._edited, shown)
            page.values_wanted.connect(lambda: self._show_values(subject, None))
            page.applied.connect(self._apply)
            self._show_page(page, subject_title(subject), _WIDTH)
        else:
            self._show_values(subject, shown)

    def _show_values(self, subject: Subject, shown: Condition | None) -> None:
        page = ValuesPage(self._explorer, subject, self._edited, shown)
        page.applied.connect(self._apply)
        self._show_page(
            page, subject_title(subject), _WIDTH_FOR_PATHS if subject in (Path.EDGE, Path.VARIANT) else _WIDTH
        )

    def _show_page(self, page: "SubjectsPage | ValuesPage | RangePage", title: str, width: int) -> None:
        if self.page:
            widgets.discard(self.page)
        self.page = page
        self._column.addWidget(page, 1)
        self._back.setVisible(not isinstance(page, SubjectsPage))
        self.title.setText(title)
        page.show()
        self._column.activate()
        self.resize(width, self.sizeHint().height() if isinstance(page, RangePage) else _HEIGHT)
        screen = self.screen().availableGeometry()
        self.move(max(screen.left(), min(self.x(), screen.right() - self.width())), self.y())
        page.setFocus()

    def _apply(self, conditions: Sequence[Condition]) -> None:
        self.close()
        self.applied.emit(conditions)


def _icon(subject: Subject) -> QIcon:
    if isinstance(subject, Path):
        return icons.icon(_PATH_GLYPHS[subject], icons.GOOD)
    if subject.element:
        return icons.of_element(subject.element.owner)
    return icons.icon(_TYPE_GLYPHS.get(subject.type, "label-outline"))
