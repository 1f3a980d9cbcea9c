"""This module holds the log wizard's Promises page."""

from collections.abc import Callable
from datetime import timedelta

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFrame, QLineEdit

from bamstudio.errors import InputError
from bamstudio.expressions.errors import EVALUATION_ERRORS, cause_of
from bamstudio.importing.logs import advice
from bamstudio.importing.logs.new_project import NewProject
from bamstudio.importing.logs.plan import START, Early, Missing, Promise, WorkingWeek
from bamstudio.sentences.durations import exact_duration, parse_typed_duration
from bamstudio.ui.importing.page import WizardPage, activity_picker, fill_activity_picker
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.containers import ScrollPage
from bamstudio.ui.kit.picker import Picker
from bamstudio.ui.kit.weekday_picker import WeekdayPicker

_DEFAULT_LIMIT = timedelta(hours=4)
_ABOUT_WORKING_TIME = (
    "A limit of 1 d is 24 working hours. Times in the log that state no zone are read as {}, which the first page can "
    "change. Add holidays to the model's calendar afterwards."
)
_HOW_TO_WRITE_A_LIMIT = "Write the limit as in 4 h, 30 min or 2 d."


class PromiseCard(QFrame):
    """A promise card is the form for one promise, with a line on how well the log has kept it."""

    changed = Signal()

    def __init__(self, project: NewProject, promise: Promise, remove: Callable[[], None]) -> None:
        super().__init__()
        self.activity = activity_picker("Promised activity", project, promise.activity, includes_start=False)
        self.after = activity_picker("Counted from", project, promise.after, includes_start=True)
        self.limit = _short_field("Limit", exact_duration(promise.limit), 90)
        self.working = QCheckBox("Only working time counts")
        self.working.setChecked(promise.in_working_time)
        self.missing, self.early = Picker("If it never follows", 14), Picker("If it comes first", 14)
        self.missing.offer({choice.name: choice.value for choice in Missing}, promise.when_missing.name)
        self.early.offer({choice.name: choice.value for choice in Early}, promise.when_early.name)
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
        choices = widgets.row(
            *(
                part
                for picker in (self.missing, self.early)
                for part in (widgets.label(picker.accessibleName()), picker)
            ),
            None,
        )
        self.setLayout(widgets.column(sentence, self.outcome, choices, spacing=8, margins=(12, 10, 8, 10)))
        self.setProperty("role", "box")
        for picker in (self.activity, self.after, self.missing, self.early):
            picker.activated.connect(self.changed)
        self.limit.textEdited.connect(self.changed)
        self.working.clicked.connect(self.changed)

    def adapt_to(self, project: NewProject) -> bool:
        """Refill the pickers from the project's log, and return whether it still has the promise's activities."""
        for picker in (self.activity, self.after):
            fill_activity_picker(picker, project, picker.currentData(), includes_start=picker is self.after)
        return None not in (self.activity.currentData(), self.after.currentData())

    def promise(self) -> Promise:
        """Return the promise that the card describes, or raise `InputError` if it is not valid."""
        activity, after = self.activity.currentData(), self.after.currentData()
        self.early.setEnabled(after != START)
        if activity == after:
            raise InputError("Choose two different activities.")
        try:
            limit = parse_typed_duration(self.limit.text())
        except InputError as error:
            raise InputError(f"{error} {_HOW_TO_WRITE_A_LIMIT}") from error
        if not limit:
            raise InputError(_HOW_TO_WRITE_A_LIMIT)
        return Promise(
            activity,
            after,
            limit,
            self.working.isChecked(),
            Missing[self.missing.currentData()],
            Early[self.early.currentData()],
        )


class PromisesPage(WizardPage):
    """The promises page asks for promises of the form "B within T of A", and shows how the log has kept each."""

    step = "Promises"
    question = "Is there a promise to keep?"
    explanation = "Each one raises an alert at the moment when its deadline passes. You can go on without any."

    def __init__(self) -> None:
        super().__init__()
        self.cards: list[PromiseCard] = []
        self.days = WeekdayPicker()
        self.opens, self.closes, self.zone = (
            _short_field("Opens", "", 60),
            _short_field("Closes", "", 60),
            _short_field("Time zone", "", 170),
        )
        hours = widgets.row(
            widgets.label("Working time", "heading"),
            self.days,
            self.opens,
            widgets.label("to"),
            self.closes,
            widgets.label("in"),
            self.zone,
            None,
        )
        self._note = widgets.label(role="muted", wraps=True)
        self._week = widgets.panel(widgets.column(hours, self._note))
        self._rows = widgets.column(spacing=10)
        adding = widgets.row(widgets.link("Add a promise", icons.icon("plus"), self._add), None)
        page = ScrollPage()
        page.put(widgets.panel(widgets.column(self._rows, adding, self._week, None, spacing=12)))
        self.setLayout(widgets.column(page))
        for signal in (self.days.changed, self.opens.textEdited, self.closes.textEdited, self.zone.textEdited):
            signal.connect(self._choose)

    def enter(self, project: NewProject) -> None:
        self._project, week = project, project.plan.week
        self.days.show_days(week.days)
        self._note.setText(_ABOUT_WORKING_TIME.format(project.options.model_zone))
        for field, text in ((self.opens, week.opens), (self.closes, week.closes), (self.zone, week.zone)):
            field.setText(text)
        # The cards stay as they were typed, since the plan holds only those that are valid.
        for card in [card for card in self.cards if not card.adapt_to(project)]:
            self._discard(card)
        self._choose()

    def _add(self) -> None:
        promise = Promise(self._project.survey.likely_answer, START, _DEFAULT_LIMIT)
        card: PromiseCard = PromiseCard(self._project, promise, lambda: self._remove(card))
        card.changed.connect(self._choose)
        self.cards.append(card)
        self._rows.addWidget(card)
        self._choose()

    def _remove(self, card: PromiseCard) -> None:
        self._discard(card)
        self._choose()

    def _discard(self, card: PromiseCard) -> None:
        self.cards.remove(card)
        widgets.discard(card)

    def _choose(self) -> None:
        plan, self.error = self._project.plan, ""
        plan.week = WorkingWeek(
            self.days.text, *(field.text().strip() for field in (self.opens, self.closes, self.zone))
        )
        plan.promises = []
        self._week.setVisible(any(card.working.isChecked() for card in self.cards))
        for card in self.cards:
            card.outcome.setText("")
            try:
                promise = card.promise()
                calendar = plan.week.calendar() if promise.in_working_time else None
                card.outcome.setText(advice.promise_advice(promise, self._project.survey.keeping(promise, calendar)))
                plan.promises.append(promise)
            except InputError as error:
                self.error = error.message
            except EVALUATION_ERRORS as error:
                self.error = f"This deadline cannot be worked out: {cause_of(error)}."
        self.changed.emit()


def _short_field(name: str, text: str, width: int) -> QLineEdit:
    field = QLineEdit(text)
    field.setAccessibleName(name)
    field.setFixedWidth(width)
    return field
