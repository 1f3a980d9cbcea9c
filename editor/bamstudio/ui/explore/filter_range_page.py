"""This module holds the page on which a range of dates, times, numbers or durations is chosen."""

from datetime import datetime, timedelta
from functools import partial

from PySide6.QtCore import QDate, Qt, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent, QShowEvent, QTextCharFormat
from PySide6.QtWidgets import QAbstractButton, QCalendarWidget, QLineEdit, QWidget

from bamstudio.errors import InputError
from bamstudio.explore.columns import START, Column
from bamstudio.explore.filter_choices import Extremes
from bamstudio.explore.filter_ranges import EXAMPLES, RangeText
from bamstudio.explore.filters import Condition, InRange, StartedWithin
from bamstudio.expressions.display import readable
from bamstudio.expressions.types import Type
from bamstudio.ui.explore.explorer import Explorer
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.picker import Picker
from bamstudio.ui.kit.theme import theme

_SPANS = {
    "hour": timedelta(hours=1),
    "24 hours": timedelta(days=1),
    "7 days": timedelta(days=7),
    "30 days": timedelta(days=30),
    "365 days": timedelta(days=365),
}
_MOST_MARKED_DAYS = 4000


class RangePage(QWidget):
    """This page has a field for each end of a range. Dates also have a calendar, and the start has presets."""

    applied = Signal(object)
    values_wanted = Signal()

    def __init__(self, explorer: Explorer, column: Column, edited: Condition | None, shown: Condition | None) -> None:
        """Show the range of `shown`. The extremes are those of the cases that the filter leaves without `edited`."""
        super().__init__()
        assert explorer.project
        self._explorer, self._query = explorer, Extremes(column.name, edited)
        self._range_text = RangeText(column, explorer.project.analysis)
        self._has_extremes = False
        has_days = column.type in (Type.DATE, Type.DATE_TIME)
        self.low, self.high = map(QLineEdit, self._range_text.texts(shown))
        self.upper = Picker("Whether the upper end is included", characters=6)
        self.upper.addItems(["at most", "below"])
        self.upper.setCurrentIndex(isinstance(shown, InRange) and not shown.includes_high)
        self.calendar = self._calendar()
        self._hint = f"Leave an end blank for no limit. Write them like {EXAMPLES[column.type]}."
        if has_days:
            self._hint = f"Type the days, or click the first and the last. They are in {explorer.simulation.zone}."
        self.note = widgets.label(self._hint, "help", wraps=True)
        self.note.setFixedHeight(2 * self.fontMetrics().lineSpacing())
        self.note.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.apply = widgets.button("Apply", self._apply, "primary")
        single = widgets.link("Choose single or empty values", icons.NONE, self.values_wanted.emit)
        to = widgets.label("to")
        fields = widgets.row(widgets.label("From" if has_days else "At least"), self.low, to, self.upper, self.high)
        presets = self._presets(shown) if column.name == START else ()
        self.setLayout(
            widgets.column(*presets, fields, self.calendar, self.note, widgets.row(single, None, self.apply))
        )
        is_upper_fixed = column.type is Type.DATE_TIME or (has_days and not self.upper.currentIndex())
        self.upper.setVisible(not is_upper_fixed)
        to.setText("to" if is_upper_fixed else "and")
        self.calendar.setVisible(has_days)
        single.setVisible(column.name != START)
        self.setFocusProxy(self.low)
        for field, name in ((self.low, "From"), (self.high, "To")):
            field.setAccessibleName(name)
            field.textChanged.connect(self._show_range)
        self._show_range()
        explorer.answered.connect(self._show_extremes)

    def showEvent(self, event: QShowEvent) -> None:
        self._explorer.ask(self, self._query)

    def hideEvent(self, event: QHideEvent) -> None:
        self._explorer.ask(self)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif isinstance(focused := self.focusWidget(), QAbstractButton):
            focused.click()
        elif not self.calendar.isAncestorOf(focused):
            self._apply()

    def _presets(self, shown: Condition | None) -> tuple[widgets.Part, ...]:
        clock = self._explorer.simulation.snapshot.clock
        buttons = [
            widgets.button(name, partial(self.applied.emit, [StartedWithin(span)]), "primary" * is_shown)
            for name, span in _SPANS.items()
            for is_shown in [shown == StartedWithin(span)]
        ]
        title = widgets.label(f"Up to the run's clock{f', {readable(clock)}' if clock else ''}, the last")
        return title, widgets.row(*buttons, spacing=4)

    def _calendar(self) -> QCalendarWidget:
        calendar = QCalendarWidget()
        calendar.setAccessibleName("Days")
        calendar.setVerticalHeaderFormat(QCalendarWidget.VerticalHeaderFormat.NoVerticalHeader)
        for day in (Qt.DayOfWeek.Saturday, Qt.DayOfWeek.Sunday):
            calendar.setWeekdayTextFormat(day, QTextCharFormat())
        for name, glyph in (("prevmonth", "chevron-left"), ("nextmonth", "chevron-right")):
            if button := calendar.findChild(QAbstractButton, f"qt_calendar_{name}"):
                button.setIcon(icons.icon(glyph))
        if (first := _day_in(self.low)).isValid():
            calendar.setSelectedDate(first)
        calendar.clicked.connect(self._take_day)
        calendar.activated.connect(self._take_day)
        return calendar

    def _take_day(self, day: QDate) -> None:
        """Begin a range with a day or, if one has just been begun, end it there."""
        first = _day_in(self.low)
        days = sorted((first, day)) if first.isValid() and not self.high.text() else [day, QDate()]
        for field, taken in zip((self.low, self.high), days, strict=True):
            field.setText(taken.toString(Qt.DateFormat.ISODate))

    def _show_range(self) -> None:
        self._say(self._hint, "help")
        self.calendar.setDateTextFormat(QDate(), QTextCharFormat())
        marked, first = QTextCharFormat(), _day_in(self.low)
        marked.setBackground(theme.colour("selection"))
        for days in range(min(first.daysTo(_day_in(self.high)) + 1, _MOST_MARKED_DAYS) if first.isValid() else 0):
            self.calendar.setDateTextFormat(first.addDays(days), marked)

    def _show_extremes(self) -> None:
        """Show the cases' extremes in the blank fields, and turn the calendar to where the cases are."""
        if self._has_extremes or (extremes := self._explorer.answer(self._query)) is None:
            return
        self._has_extremes = True
        for field, value in zip((self.low, self.high), extremes, strict=True):
            field.setPlaceholderText(value.date().isoformat() if isinstance(value, datetime) else readable(value))
        if isinstance(latest := extremes[1], datetime) and not self.low.text():
            self.calendar.setSelectedDate(QDate(latest.year, latest.month, latest.day))

    def _apply(self) -> None:
        try:
            condition = self._range_text.condition(self.low.text(), self.high.text(), not self.upper.currentIndex())
        except InputError as error:
            self._say(error.message, "error-text")
        else:
            self.applied.emit([condition] if condition else [])

    def _say(self, text: str, role: str) -> None:
        self.note.setText(text)
        widgets.set_role(self.note, role)


def _day_in(field: QLineEdit) -> QDate:
    return QDate.fromString(field.text().strip()[:10], Qt.DateFormat.ISODate)
