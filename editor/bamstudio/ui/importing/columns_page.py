"""This module holds the first page of the log wizard."""

from collections.abc import Callable
from functools import partial
from operator import itemgetter
from typing import Any

from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit

from bamstudio.errors import ErrorCode, InputError
from bamstudio.events.readers.option_checks import checked_encoding, checked_time_format
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.tables.columns import added_columns
from bamstudio.expressions import lexical
from bamstudio.expressions.errors import EvaluationError
from bamstudio.importing.logs import advice
from bamstudio.importing.logs.new_project import NewProject
from bamstudio.importing.logs.plan_transfer import with_choices_of
from bamstudio.importing.logs.unknown_log import Layout, UnknownLog
from bamstudio.ui.advice import WIZARD_ADVICE
from bamstudio.ui.importing.doubt_question import DoubtQuestion, column_label
from bamstudio.ui.importing.page import WizardPage
from bamstudio.ui.importing.step_columns import StepColumns
from bamstudio.ui.importing.zone_question import ZoneQuestion
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.background import Background
from bamstudio.ui.kit.containers import Fold
from bamstudio.ui.kit.picker import Picker
from bamstudio.ui.kit.table import Column, TableView

_ROLES = {
    "Case": "Such as a ticket or order",
    "Activity": "What happened",
    "Time": "When it happened",
    "Start": "If the time is its end",
    "Lifecycle": "Says start or complete",
}
_OPTIONAL_ROLES = ("start", "lifecycle")
"""A log has at most one of these."""
_FORMAT_FIELDS = {
    "time_format": ("Time format", "Usual ones, or %d/%m/%Y %H:%M"),
    "encoding": ("Encoding", "utf-8, or cp1252"),
    "decimal_mark": ("Decimal mark", ". or ,"),
    "sheet": ("Sheet", "The one with events"),
}
_CHECKS: dict[str, Callable[[str], Any]] = {
    "time_format": checked_time_format,
    "zone": lexical.parse_zone,
    "encoding": checked_encoding,
}
_MAX_NOTICES = 4
_MAX_LENGTH_IN_SIGHT = 35


class ColumnsPage(WizardPage):
    """The columns page previews the log, and asks which column has which role. It reads only in the background."""

    step = "Columns"
    question = "Which columns say what?"
    explanation = "A log has a row for each thing that happened to a case, or a row for each case."

    def __init__(self, log: UnknownLog, background: Background) -> None:
        super().__init__()
        self.project: NewProject | None = None
        self._returned_with: NewProject | None = None
        self._log = log
        self._background = background
        self._answers: dict[str, str] = {}
        """This maps each role that the user has chosen a column for to that column. The others are guessed."""
        self._ticked_steps: tuple[str, ...] | None = None
        self._previewed: list[list[str]] = []
        self.pickers = {name: Picker(name) for name in _ROLES}
        self.spellings = {name: QLineEdit(placeholderText=hint) for name, (_, hint) in _FORMAT_FIELDS.items()}
        self.preview: TableView[list[str]] = TableView("First rows", "Reading the log…")
        self.steps, self.doubt, self.zone = StepColumns(), DoubtQuestion(), ZoneQuestion()
        self.findings = widgets.label(wraps=True)
        self.far_times = QCheckBox("Accept times that lie over ten years from all the others")
        self.far_times.hide()
        roles, format_grid = QGridLayout(), QGridLayout()
        for position, (name, picker) in enumerate(self.pickers.items()):
            for line, part in enumerate((widgets.label(name, "heading"), picker, widgets.label(_ROLES[name], "help"))):
                roles.addWidget(part, line, position)
            roles.setColumnStretch(position, 1)
            picker.setPlaceholderText("Choose…")
            picker.activated.connect(partial(self._pick, name))
        for position, (name, field) in enumerate(self.spellings.items()):
            field.setAccessibleName(_FORMAT_FIELDS[name][0])
            field.textEdited.connect(self._read)
            format_grid.addWidget(widgets.label(_FORMAT_FIELDS[name][0], "help"), 0, position)
            format_grid.addWidget(field, 1, position)
            format_grid.setColumnStretch(position, 2 if position else 3)
        self._fold = Fold("How the file is written", widgets.panel(format_grid))
        parts = roles, self.doubt, self.steps, self.zone, self.preview, self._fold, self.findings, self.far_times
        layout = widgets.column(*parts, spacing=8)
        layout.setStretchFactor(self.preview, 1)
        self.setLayout(layout)
        self.steps.changed.connect(self._tick_steps)
        self.doubt.answered.connect(self._answer)
        self.zone.changed.connect(self._read)
        self.far_times.clicked.connect(self._read)
        self._read()

    def enter(self, project: NewProject) -> None:
        """Remember the project when the user comes back to this page, so that the choices in its plan are kept.

        Only now does the plan hold the user's choices, and not just guesses.
        """
        self._returned_with = project

    def _pick(self, name: str, _position: int) -> None:
        self._answer(name.lower(), self.pickers[name].currentData())

    def _answer(self, role: str, column: str) -> None:
        self._answers = {other: own for other, own in self._answers.items() if not column or own != column}
        if column and role in _OPTIONAL_ROLES:
            self._answers |= dict.fromkeys(_OPTIONAL_ROLES, "")
        self._answers[role] = column
        self._read()

    def _tick_steps(self) -> None:
        self._ticked_steps = self.steps.chosen
        self._read()

    def _read(self) -> None:
        try:
            options = self._typed_options()
        except InputError as error:
            self._background.cancel()
            self._show(None, str(error), "")
            return
        self._show(None, "", "Reading the log…")
        guessing = partial(self._log.layout, options, dict(self._answers), self._ticked_steps)
        self._background.attempt(guessing, self._show_layout, self._show_error)

    def _typed_options(self) -> ReadOptions:
        """Return the read options that the user has typed, or raise `InputError` if one is not valid."""
        fields = {**self.spellings, "zone": self.zone.field}
        texts = {name: field.text().strip() for name, field in fields.items()} | {"zone": self.zone.answer}
        values: dict[str, Any] = {}
        for name, text in texts.items():
            try:
                values[name] = _CHECKS.get(name, str)(text) if text else None
            except (InputError, EvaluationError) as error:
                raise InputError(f"{fields[name].accessibleName()}: {error}.") from error
        if values["decimal_mark"] not in (None, ".", ","):
            raise InputError("The decimal mark is a dot or a comma.")
        accepts = self.far_times.isChecked()
        return ReadOptions(**values, model_zone=self.zone.suggestion, accepts_far_times=accepts, advice=WIZARD_ADVICE)

    def _show_layout(self, layout: Layout) -> None:
        columns, steps = layout.sample.columns, layout.options.step_columns
        if (previewed := [columns, *layout.first_rows]) != self._previewed:
            self._previewed = previewed
            self.preview.set_columns([self._preview_column(at) for at in range(len(columns))])
            self.preview.set_rows(layout.first_rows)
        labels = {name: column_label(name) for name in (*added_columns(layout.options), *columns)}
        for (name, picker), column in zip(self.pickers.items(), layout.roles, strict=True):
            picker.offer({"": "None"} | labels if name.lower() in _OPTIONAL_ROLES else labels, column)
            picker.setEnabled(name == "Case" or not steps)
        self.steps.show_columns(layout.possible_steps, steps, layout.step_guess)
        self.doubt.show_layout(layout)
        self.zone.show_layout(layout)
        if layout.doubts:
            self._show(None, "", "")
        else:
            self._show(None, "", "Reading the whole log…")
            self._background.attempt(partial(self._log.project, layout), self._show_project, self._show_error)

    def _preview_column(self, position: int) -> Column[list[str]]:
        """Return a column that is wide enough for a whole time, since its offset and spelling are what is checked."""
        longest = max((row[position] for row in self._previewed), key=len)
        width = self.preview.fontMetrics().horizontalAdvance(longest[:_MAX_LENGTH_IN_SIGHT]) + 40
        return Column(self._previewed[0][position], itemgetter(position), width)

    def _show_project(self, project: NewProject) -> None:
        if self._returned_with:
            project = with_choices_of(self._returned_with, project)
        survey = project.survey
        self.far_times.setVisible(bool(survey.far_events) or self.far_times.isChecked())
        overview = " ".join([advice.overview(survey), *advice.about_columns(project.sample, project.roles)])
        rest = len(survey.notices) - _MAX_NOTICES
        notices = [*survey.notices[:_MAX_NOTICES], *([f"The dashboard will list {rest:,} more."] if rest > 0 else [])]
        self._show(project, "", "\n".join([overview, *notices, *survey.remarks]))

    def _show_error(self, error: InputError) -> None:
        if error.advised(WIZARD_ADVICE).advice and error.code is not ErrorCode.AMBIGUOUS_ZONE:
            self._fold.open()
        self.preview.when_empty = "No rows could be read."
        self.preview.viewport().update()
        self._show(None, str(error), "")

    def _show(self, project: NewProject | None, error: str, findings: str) -> None:
        self.project, self.error = project, error
        self.findings.setText(findings)
        widgets.set_role(self.findings, "warning-text" if project and project.survey.remarks else "")
        self.changed.emit()
