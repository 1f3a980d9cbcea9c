"""This module holds the form for one promise in the log wizard."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFrame, QGridLayout, QLineEdit, QWidget

from bamstudio.errors import InputError, shortened
from bamstudio.expressions.calendars import Calendar
from bamstudio.importing.logs.new_project import NewProject
from bamstudio.importing.logs.plan import (
    LATEST_ACTIVITY,
    MAX_LIMITS,
    START,
    Early,
    LimitTable,
    Missing,
    Pause,
    Promise,
    WorkingWeek,
    parse_limit,
)
from bamstudio.importing.logs.survey import Survey
from bamstudio.sentences.durations import says_working_time
from bamstudio.ui.importing.page import MAX_ACTIVITIES, TickList, activity_picker, fill_activity_picker, short_field
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.picker import Picker

_NO_COLUMN = "\0"
_LIMITS_IN_A_ROW = 4
_LIST_HEIGHT = 130


class PauseChoice(QWidget):
    """This part of a promise's card asks during which values of a column, or which activities, its clock stands."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.column = Picker("Paused by", 18)
        self.values = TickList("Pausing values", ["The clock stands while it is", "Cases"])
        self.values.setFixedHeight(_LIST_HEIGHT)
        self.setLayout(widgets.column(self.values))
        self.column.activated.connect(self._choose_column)
        self.values.ticked.connect(self.changed)

    @property
    def pause(self) -> Pause | None:
        return Pause(self.column.currentData(), tuple(chosen)) if (chosen := self.values.chosen) else None

    def adapt_to(self, survey: Survey) -> None:
        self._survey = survey
        columns = {_NO_COLUMN: "Nothing", LATEST_ACTIVITY: "The latest activity"}
        self.column.offer(columns | {column: column for column in survey.cells})
        self._show_values()

    def _choose_column(self) -> None:
        self._show_values()
        self.changed.emit()

    def _show_values(self) -> None:
        counts = _commonest(self._survey, self.column, MAX_ACTIVITIES)
        self.values.set_rows({value: [value, f"{count:,}"] for value, count in counts.items()}, self.values.chosen)
        self.setVisible(bool(counts))


class LimitChoice(QWidget):
    """This part of a promise's card asks for other limits by the values of a column, such as a priority."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.column = Picker("Other limits by", 18)
        self.fields: dict[str, QLineEdit] = {}
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setColumnStretch(2 * _LIMITS_IN_A_ROW, 1)
        self.column.activated.connect(self._choose_column)

    def table(self, calendar: Calendar | None) -> LimitTable | None:
        """Return the limits that are filled in, or raise `InputError` if one is not valid."""
        texts = ((value, field.text()) for value, field in self.fields.items())
        limits = tuple((value, parse_limit(text, calendar)) for value, text in texts if text.strip())
        return LimitTable(self.column.currentData(), limits) if limits else None

    def adapt_to(self, survey: Survey) -> None:
        self._survey = survey
        self.column.offer({_NO_COLUMN: "Nothing"} | {column: column for column in survey.cells})
        self.column.setEnabled(bool(survey.cells))
        self._show_fields()

    def _choose_column(self) -> None:
        self._show_fields()
        self.changed.emit()

    def _show_fields(self) -> None:
        typed = {value: field.text() for value, field in self.fields.items()}
        widgets.clear(self._grid)
        self.fields = {}
        for position, value in enumerate(sorted(_commonest(self._survey, self.column, MAX_LIMITS))):
            field = self.fields[value] = short_field(f"Limit for {value}", typed.get(value, ""), 110)
            field.setPlaceholderText("As above")
            field.textEdited.connect(self.changed)
            row, place = divmod(position, _LIMITS_IN_A_ROW)
            self._grid.addWidget(widgets.label(shortened(value, 16)), row, 2 * place)
            self._grid.addWidget(field, row, 2 * place + 1)
        self.setVisible(bool(self.fields))


class PromiseCard(QFrame):
    """A promise card is the form for one promise, with a line on how well the log has kept it."""

    changed = Signal()

    def __init__(self, project: NewProject, remove: Callable[[], None]) -> None:
        super().__init__()
        self.activity = activity_picker(
            "Promised activity", project, project.survey.likely_answer, includes_start=False
        )
        self.after = activity_picker("Counted from", project, START, includes_start=True)
        self.limit = short_field("Limit", "4 h", 130)
        self.working = QCheckBox("Only working time counts")
        self.limits, self.pausing = LimitChoice(), PauseChoice()
        self.missing, self.early = Picker("If it never follows", 18), Picker("If it comes first", 18)
        self.missing.offer({choice.name: choice.value for choice in Missing})
        self.early.offer({choice.name: choice.value for choice in Early})
        self.outcome = widgets.label(wraps=True)
        sentence = widgets.row(
            self.activity,
            widgets.label("within"),
            self.limit,
            widgets.label("of"),
            self.after,
            self.working,
            None,
            widgets.icon_button("close", "Remove", remove),
        )
        choices = QGridLayout()
        choices.setColumnStretch(4, 1)
        for position, picker in enumerate((self.missing, self.early, self.limits.column, self.pausing.column)):
            row, place = divmod(position, 2)
            choices.addWidget(widgets.label(picker.accessibleName()), row, 2 * place)
            choices.addWidget(picker, row, 2 * place + 1)
        parts = sentence, choices, self.limits, self.pausing, self.outcome
        self.setLayout(widgets.column(*parts, spacing=8, margins=(12, 10, 8, 10)))
        self.setProperty("role", "box")
        self.adapt_to(project)
        for picker in (self.activity, self.after, self.missing, self.early):
            picker.activated.connect(self.changed)
        for signal in (self.limit.textEdited, self.limits.changed):
            signal.connect(self._follow_limits)
        for signal in (self.working.clicked, self.pausing.changed):
            signal.connect(self.changed)

    def adapt_to(self, project: NewProject) -> bool:
        """Refill the pickers from the project's log, and return whether it still has the promise's activities."""
        for picker in (self.activity, self.after):
            fill_activity_picker(picker, project, picker.currentData(), includes_start=picker is self.after)
        self.limits.adapt_to(project.survey)
        self.pausing.adapt_to(project.survey)
        return None not in (self.activity.currentData(), self.after.currentData())

    def promise(self, week: WorkingWeek) -> Promise:
        """Return the promise that the card describes. Raise `InputError` or `EvaluationError` if it is not valid."""
        activity, after = self.activity.currentData(), self.after.currentData()
        self.early.setEnabled(after != START)
        if activity == after:
            raise InputError("Choose two different activities.")
        calendar = week.calendar if self.working.isChecked() else None
        if not (limit := parse_limit(self.limit.text(), calendar)):
            raise InputError("The limit must be more than zero.")
        return Promise(
            activity,
            after,
            limit,
            self.working.isChecked(),
            Missing[self.missing.currentData()],
            Early[self.early.currentData()],
            self.pausing.pause,
            self.limits.table(calendar),
        )

    def _follow_limits(self) -> None:
        if any(says_working_time(field.text()) for field in (self.limit, *self.limits.fields.values())):
            self.working.setChecked(True)
        self.changed.emit()


def _commonest(survey: Survey, column: Picker, count: int) -> dict[str, int]:
    """Return the commonest values of the chosen column, with their numbers of cases."""
    return {} if column.currentData() == _NO_COLUMN else dict(survey.values_of(column.currentData()).most_common(count))
