"""This module holds the log wizard's Promises page."""

from collections.abc import Iterator
from contextlib import contextmanager

from bamstudio.errors import InputError
from bamstudio.expressions.errors import EVALUATION_ERRORS, cause_of
from bamstudio.importing.logs import advice
from bamstudio.importing.logs.new_project import NewProject
from bamstudio.importing.logs.plan import Promise, WorkingWeek
from bamstudio.importing.logs.promise_preview import previews
from bamstudio.model.public_holidays import countries, regions
from bamstudio.ui.importing.page import WizardPage, short_field
from bamstudio.ui.importing.promise_card import PromiseCard
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.containers import ScrollPage
from bamstudio.ui.kit.picker import Picker
from bamstudio.ui.kit.weekday_picker import WeekdayPicker

_ABOUT_WORKING_TIME = (
    "In a limit, a day is one working day of these hours. Times in the log that state no zone are read as {}, which "
    "the first page can change."
)


class PromisesPage(WizardPage):
    """The promises page asks for promises of the form "B within T of A", and shows how the log has kept each."""

    step = "Promises"
    question = "Is there a promise to keep?"
    explanation = "Each one raises an alert when its deadline passes. You can also add and change them later."

    def __init__(self) -> None:
        super().__init__()
        self.cards: list[PromiseCard] = []
        self.days = WeekdayPicker()
        self.opens, self.closes, self.zone = (
            short_field("Opens", "", 60),
            short_field("Closes", "", 60),
            short_field("Time zone", "", 170),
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
        self.country, self.region = Picker("Public holidays", 22), Picker("Region", 22)
        holidays = widgets.row(widgets.label("Public holidays"), self.country, self.region, None)
        self._note = widgets.label(role="muted", wraps=True)
        self._week = widgets.panel(widgets.column(hours, holidays, self._note))
        self._rows = widgets.column(spacing=10)
        adding = widgets.row(widgets.link("Add a promise", icons.icon("plus"), self._add), None)
        page = ScrollPage()
        page.put(widgets.panel(widgets.column(self._rows, adding, self._week, None, spacing=12)))
        self.setLayout(widgets.column(page))
        for signal in (self.days.changed, self.opens.textEdited, self.closes.textEdited, self.zone.textEdited):
            signal.connect(self._choose)
        self.country.activated.connect(self._choose_country)
        self.region.activated.connect(self._choose)

    def enter(self, project: NewProject) -> None:
        self._project, week = project, project.plan.week
        self.days.show_days(week.days)
        self._note.setText(_ABOUT_WORKING_TIME.format(project.options.model_zone))
        for field, text in ((self.opens, week.opens), (self.closes, week.closes), (self.zone, week.zone)):
            field.setText(text)
        self.country.offer({"": "None"} | countries(), week.country)
        self._show_regions(week.region)
        # The cards stay as they were typed, since the plan holds only those that are valid.
        for card in [card for card in self.cards if not card.adapt_to(project)]:
            self._discard(card)
        self._choose()

    def _choose_country(self) -> None:
        self._show_regions("")
        self._choose()

    def _show_regions(self, chosen: str) -> None:
        known = regions(country) if (country := self.country.currentData()) else {}
        self.region.offer({"": "The whole country"} | known, chosen)
        self.region.setVisible(bool(known))

    def _add(self) -> None:
        card: PromiseCard = PromiseCard(self._project, lambda: self._remove(card))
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
        opens, closes, zone = (field.text().strip() for field in (self.opens, self.closes, self.zone))
        plan.week = WorkingWeek(
            self.days.text, opens, closes, zone, self.country.currentData(), self.region.currentData()
        )
        self._week.setVisible(any(card.working.isChecked() for card in self.cards))
        promises: dict[PromiseCard, Promise] = {}
        for card in self.cards:
            card.outcome.setText("")
            with self._showing_errors():
                promises[card] = card.promise(plan.week)
        plan.promises = list(promises.values())
        with self._showing_errors():
            for card, preview in zip(promises, previews(plan, self._project.survey), strict=True):
                card.outcome.setText(advice.promise_advice(preview))
        self.changed.emit()

    @contextmanager
    def _showing_errors(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.error = error.message
        except EVALUATION_ERRORS as error:
            self.error = f"This deadline cannot be worked out: {cause_of(error)}."
