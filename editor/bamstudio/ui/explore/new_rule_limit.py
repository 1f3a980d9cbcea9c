"""This module holds the controls with which a promise's limit is chosen: a histogram, and a field to type in."""

from bisect import bisect_left, bisect_right
from datetime import timedelta

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from bamstudio.editing.rules.limit_edits import working_calendar
from bamstudio.editing.rules.limits import recounted
from bamstudio.errors import InputError
from bamstudio.explore.rule_drafts import Rounds, Tally, Times
from bamstudio.explore.time_scale import DAY, round_limits
from bamstudio.expressions.calendars import Calendar
from bamstudio.project.loading import Project
from bamstudio.sentences.durations import exact_duration, parse_typed_duration, says_working_time
from bamstudio.ui.explore.new_rule_histogram import Histogram
from bamstudio.ui.kit import widgets

_FIRST_PERCENT = 80
"""The limit that is offered first is the lowest round one that this share of the times keeps."""
_STEPS = {Qt.Key.Key_Up: 1, Qt.Key.Key_Down: -1}


class LimitChooser(QWidget):
    """A limit chooser keeps the limit as text in its field. Dragging, Up and Down write round values there."""

    changed = Signal()

    def __init__(self, project: Project | None, activity: str) -> None:
        super().__init__()
        self._office = working_calendar(project) if project else None
        self._calendar: Calendar | None = None
        self._rounds: list[Rounds] = []
        self._times: list[Times] = []
        self._limit: timedelta | None = None
        self.error = ""
        self.field = QLineEdit(placeholderText="such as 5 days")
        self.field.setAccessibleName("Within")
        self.field.setToolTip(widgets.tooltip("Type a time, or step through round ones with Up and Down."))
        self.field.setFixedWidth(190)
        self.field.textEdited.connect(self._read_field)
        self.working = QCheckBox("Count only working time")
        self.working.clicked.connect(self._switch_calendar)
        named = next(iter(project.analysis.calendars), "") if project else ""
        hours = f"the calendar {named}" if named else "a new calendar, Monday to Friday from 9 to 17"
        self.working.setToolTip(widgets.tooltip(f"By {hours}."))
        self._hours = widgets.label(named or "Mon-Fri, 09:00-17:00", "help")
        self._hours.hide()
        self.histogram = Histogram(activity)
        self.histogram.dragged.connect(self._write)
        line = widgets.row(widgets.label("Within"), self.field, self.working, self._hours, None, spacing=8)
        self.setLayout(widgets.column(line, self.histogram))

    @property
    def tallies(self) -> tuple[Tally | None, Tally | None]:
        """Return the verdicts under the limit: of all cases, and of the filtered ones if there is a filter."""
        whole, filtered, *_ = *(times.at(self._limit) for times in self._times if self._limit is not None), None, None
        return whole, filtered

    def show_rounds(self, whole: Rounds, filtered: Rounds | None) -> None:
        self._rounds = [whole, filtered] if filtered else [whole]
        self._count_by(self._calendar)
        if not self.field.text():
            took, limits = self._times[0].took, self.histogram.limits
            usual = took[(len(took) - 1) * _FIRST_PERCENT // 100] if took else DAY
            self._write(limits[min(bisect_left(limits, usual), len(limits) - 1)])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step, limits = _STEPS.get(Qt.Key(event.key())), self.histogram.limits
        if not (step and limits):
            super().keyPressEvent(event)
        elif self._limit is None:
            self._write(limits[0])
        elif 0 <= (at := (bisect_right if step > 0 else bisect_left)(limits, self._limit) - (step < 0)) < len(limits):
            self._write(limits[at])

    def _write(self, limit: timedelta) -> None:
        self.field.setText(exact_duration(limit, self._calendar))
        self.field.selectAll()
        self.field.setFocus()
        self._read_field()

    def _read_field(self) -> None:
        text, self._limit, self.error = self.field.text(), None, ""
        calendar = self._office if says_working_time(text) else None
        try:
            self._limit = parse_typed_duration(text, calendar) if text.strip() else None
        except InputError:
            self.error = "Type a time such as 30 min, 4 working hours or 5 days."
        if self._limit is not None and calendar is not self._calendar:
            self._count_by(calendar)
        self.histogram.show_limit(self._limit)
        self.changed.emit()

    def _switch_calendar(self, is_working: bool) -> None:
        earlier = self._calendar
        self._count_by(self._office if is_working else None)
        self._write(recounted(self._limit or DAY, earlier, self._calendar))

    def _count_by(self, calendar: Calendar | None) -> None:
        self._calendar, self._times = calendar, [rounds.times(calendar) for rounds in self._rounds]
        self.working.setChecked(calendar is not None)
        self._hours.setVisible(calendar is not None)
        if self._times:
            limits = round_limits(self._times[0].positive, calendar.usual_day if calendar else DAY)
            self.histogram.show_times(self._times[0], limits, calendar)
