"""This module holds the first page of the log wizard."""

from collections.abc import Callable
from dataclasses import replace
from datetime import UTC
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QGridLayout, QLineEdit

from bamstudio.errors import InputError
from bamstudio.events.readers.event_file import EventFile
from bamstudio.events.readers.option_checks import checked_encoding, checked_time_format
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.tables.columns import added_columns
from bamstudio.expressions import lexical
from bamstudio.expressions.errors import EvaluationError
from bamstudio.importing.logs import advice
from bamstudio.importing.logs.column_roles import guess_roles
from bamstudio.importing.logs.new_project import NewProject
from bamstudio.importing.logs.plan_transfer import with_choices_of
from bamstudio.importing.logs.sample import Roles, Sample, sample_of
from bamstudio.importing.logs.survey_reader import survey
from bamstudio.ui.advice import WIZARD_ADVICE
from bamstudio.ui.importing.page import WizardPage
from bamstudio.ui.importing.step_columns import StepColumns
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.background import Background
from bamstudio.ui.kit.containers import Fold
from bamstudio.ui.kit.picker import Picker
from bamstudio.ui.kit.table import Column, TableView

_ROWS_SHOWN = 100
_ROLES = {
    "Case": "The same in all rows of one ticket or order",
    "Activity": "What happened",
    "Time": "When it happened",
}
_FORMAT_FIELDS = {
    "time_format": ("Time format", "Usual ones, or %d/%m/%Y %H:%M"),
    "zone": ("Time zone", "UTC, or Europe/Berlin"),
    "encoding": ("Encoding", "utf-8, or cp1252"),
    "decimal_mark": ("Decimal mark", ". or ,"),
    "sheet": ("Sheet", "The one with events"),
}
_CHECKS: dict[str, Callable[[str], Any]] = {
    "time_format": checked_time_format,
    "zone": lexical.parse_zone,
    "encoding": checked_encoding,
}


class ColumnsPage(WizardPage):
    """The columns page previews the log, and asks which columns hold the case, the activity and the time."""

    step = "Columns"
    question = "Which columns say what?"
    explanation = "A log has a row for each thing that happened to a case, or a row for each case."

    def __init__(self, log: Path, background: Background) -> None:
        super().__init__()
        self.project: NewProject | None = None
        self._returned_with: NewProject | None = None
        self._log = log
        self._background = background
        self._sample: Sample | None = None
        self.pickers = {name: Picker(name) for name in _ROLES}
        self.spellings = {name: QLineEdit(placeholderText=hint) for name, (_, hint) in _FORMAT_FIELDS.items()}
        self.preview: TableView[list[str]] = TableView("First rows", "No rows could be read.")
        self.steps = StepColumns()
        self.steps.changed.connect(self._read)
        self.findings = widgets.label(wraps=True)
        roles, format_grid = QGridLayout(), QGridLayout()
        for position, (name, picker) in enumerate(self.pickers.items()):
            for line, part in enumerate((widgets.label(name, "heading"), picker, widgets.label(_ROLES[name], "help"))):
                roles.addWidget(part, line, position)
            roles.setColumnStretch(position, 1)
            picker.setPlaceholderText("Choose…")
            picker.activated.connect(self._read)
        for position, (name, field) in enumerate(self.spellings.items()):
            field.setAccessibleName(_FORMAT_FIELDS[name][0])
            field.textEdited.connect(self._read)
            format_grid.addWidget(widgets.label(_FORMAT_FIELDS[name][0], "help"), 0, position)
            format_grid.addWidget(field, 1, position)
            format_grid.setColumnStretch(position, 2 if position else 3)
        self._fold = Fold("How the file is written", widgets.panel(format_grid))
        self.setLayout(widgets.column(roles, self.steps, self.preview, self._fold, self.findings, spacing=8))
        self._read()

    def enter(self, project: NewProject) -> None:
        """Remember the project when the user comes back to this page, so that the choices in its plan are kept.

        Only now does the plan hold the user's choices, and not just guesses.
        """
        self._returned_with = project

    def _read(self) -> None:
        try:
            sample, options = self._sampled()
        except InputError as error:
            self._background.cancel()
            self._show_survey(error)
            return
        old, self._sample = self._sample, sample
        self.preview.set_columns([Column(name, itemgetter(at), 160) for at, name in enumerate(sample.columns)])
        self.preview.set_rows(sample.rows(_ROWS_SHOWN))
        kept = (
            (picker.currentData() or "" for picker in self.pickers.values())
            if old and old.columns == sample.columns
            else ()
        )
        for picker, column in zip(self.pickers.values(), guess_roles(sample, options, *kept).roles, strict=False):
            picker.offer({name: name for name in (*added_columns(options), *sample.columns)}, column)
        roles = Roles(*(picker.currentData() or "" for picker in self.pickers.values()))
        self._show(None, "", "Reading the whole log…")
        self._background.start(partial(_surveyed, self._log, sample, roles, options), self._show_survey)

    def _sampled(self) -> tuple[Sample, ReadOptions]:
        """Read the log's first rows, and return them with the options used. Raise `InputError` if that fails."""
        file, options = EventFile(self._log, self._log.name), self._typed_options()
        sample = sample_of(file, options)
        self.steps.show_sample(sample)
        options = replace(options, step_columns=self.steps.chosen)
        return sample, options

    def _typed_options(self) -> ReadOptions:
        """Return the read options that the user has typed, or raise `InputError` if one is not valid."""
        values: dict[str, Any] = {}
        for name, field in self.spellings.items():
            try:
                values[name] = _CHECKS.get(name, str)(text) if (text := field.text().strip()) else None
            except (InputError, EvaluationError) as error:
                raise InputError(f"{_FORMAT_FIELDS[name][0]}: {error}.") from error
        if values["decimal_mark"] not in (None, ".", ","):
            raise InputError("The decimal mark is a dot or a comma.")
        return ReadOptions(**values, model_zone=values["zone"] or UTC, advice=WIZARD_ADVICE)

    def _show_survey(self, result: NewProject | Exception) -> None:
        if isinstance(result, NewProject):
            if self._returned_with:
                result = with_choices_of(self._returned_with, result)
            date = result.sample.date_column(result.roles.time)
            days = [f"The day is in the column {date}."] if date else []
            self._show(
                result,
                "",
                " ".join([advice.overview(result.survey), *days, *result.survey.notices, *result.survey.remarks]),
            )
            return
        if isinstance(result, InputError) and result.advised(WIZARD_ADVICE).advice:
            self._fold.open()
        self._show(None, str(result), "")

    def _show(self, project: NewProject | None, error: str, findings: str) -> None:
        self.project, self.error = project, error
        self.findings.setText(findings)
        widgets.set_role(self.findings, "warning-text" if project and project.survey.remarks else "")
        self.changed.emit()


def _surveyed(log: Path, sample: Sample, roles: Roles, options: ReadOptions) -> NewProject | InputError:
    """Read the whole log, and return a new project with a suggested plan, or the error that stopped the reading."""
    try:
        found = survey([EventFile(log, log.name)], sample, roles, options)
    except InputError as error:
        return error
    plan = advice.suggested_plan(log.name.partition(".")[0], found)
    plan.week = replace(plan.week, zone=str(options.zone or "UTC"))
    return NewProject(sample, roles, options, found, plan)
