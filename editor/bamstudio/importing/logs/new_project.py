"""This module writes the files of a new project for an event log."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bamstudio.editing.identifiers import model_id
from bamstudio.editing.templates.elements import definitions_text
from bamstudio.errors import InputError, quoted, suggestion
from bamstudio.events.definitions import EventDefinition, FieldDefinition
from bamstudio.events.readers.options import ReadOptions
from bamstudio.importing.logs.case_model import CaseModel
from bamstudio.importing.logs.first_scenario import FirstScenario
from bamstudio.importing.logs.plan import LATEST_ACTIVITY, MAX_LIMITS, START, ImportPlan, Promise
from bamstudio.importing.logs.sample import EVENT_TYPE, Roles, Sample
from bamstudio.importing.logs.survey import Survey
from bamstudio.project.folders import SCENARIO_SUFFIX
from bamstudio.project.formats import column_mappings, log_list
from bamstudio.project.formats.log_list import LogList
from bamstudio.project.formats.yaml_nodes import yaml_text
from bamstudio.workspace.new_files import create_files


@dataclass(frozen=True)
class NewProject:
    """A new project holds what was learned and chosen about a log, from which its files can be written."""

    sample: Sample
    roles: Roles
    options: ReadOptions
    survey: Survey
    plan: ImportPlan

    def write(self, folder: Path, logs: Sequence[Path] = ()) -> Path:
        """Write the project's files into the folder, with a list of these logs, and return the model's path.

        Raise `InputError`, and write nothing, if one of the files exists already.
        """
        self._check()
        plan, model = self.plan, CaseModel(self.plan, self.survey, self.sample, self.roles)
        path = folder / f"{model_id(plan.name)}.mm"
        # The zone goes into the model, so that it is stated in one place.
        column_mapping = self.sample.column_mapping(self.roles, plan.columns, replace(self.survey.options, zone=None))
        texts = {
            path.name: model.text(str(self.options.model_zone)),
            "events.cbe": self._definitions(),
            column_mappings.FILE_NAME: yaml_text(column_mappings.readings_content([column_mapping])),
            f"first{SCENARIO_SUFFIX}": self._scenario(model).text(path.name),
        }
        if logs:
            listed = LogList(folder / log_list.FILE_NAME, (), self.options.repeats, self.options.accepts_far_times)
            texts[log_list.FILE_NAME] = yaml_text(listed.with_logs(logs).content())
        create_files({folder / name: text.encode("utf-8", "backslashreplace") for name, text in texts.items()})
        return path

    def _check(self) -> None:
        plan, known = self.plan, self.survey.activities
        pairs = [*plan.intervals, *((promise.after, promise.activity) for promise in plan.promises)]
        for name in (*plan.ends, *plan.worked, *(activity for pair in pairs for activity in pair)):
            if name not in known and name in self.survey.unfinished - {START}:
                raise InputError(f"The activity {quoted(name)} is never completed in this log, so it never happens.")
            if name != START and name not in known:
                raise InputError(f"The log has no activity {quoted(name)}.{suggestion(name, known)}")
        if any(second in (first, START) for first, second in pairs):
            raise InputError("A time is measured between two different activities.")
        for name in plan.worked:
            if not self.survey.starts[name]:
                raise InputError(f"The log does not say when {quoted(name)} starts, so its work cannot be timed.")
        for promise in plan.promises:
            self._check_values(promise)

    def _check_values(self, promise: Promise) -> None:
        if promise.pause:
            self._require(promise.pause.column, promise.pause.values)
        if table := promise.limit_table:
            if len(table.limits) > MAX_LIMITS:
                raise InputError(f"A promise can have limits for at most {MAX_LIMITS} values.")
            self._require(table.column, [value for value, _ in table.limits])

    def _require(self, column: str, values: Iterable[str]) -> None:
        """Raise `InputError` unless the column holds one text in each row, and has all of these values."""
        if column in self.survey.numbers or (column != LATEST_ACTIVITY and column not in self.survey.cells):
            holds = "quantities" if column in self.survey.numbers else "several values in a row"
            raise InputError(f"The column {quoted(column)} holds {holds}, so it cannot choose a pause or a limit.")
        known = self.survey.values_of(column)
        for value in values:
            if value not in known:
                where = "log has no activity" if column == LATEST_ACTIVITY else f"column {quoted(column)} has no value"
                raise InputError(f"The {where} {quoted(value)}.{suggestion(value, known)}")

    def _definitions(self) -> str:
        sample, columns = self.sample, filter(None, (*self.roles[:2], self.roles.transition, *self.plan.columns))
        fields = (
            FieldDefinition(
                sample.fields[column],
                "double" if column in self.survey.numbers else "string",
                None,
                sample.is_repeated(column),
            )
            for column in columns
        )
        return definitions_text([EventDefinition(EVENT_TYPE, fields={field.name: field for field in fields})])

    def _scenario(self, model: CaseModel) -> FirstScenario:
        return FirstScenario(self.plan, model, list(self.survey.activities), self.roles, self.sample.fields)
