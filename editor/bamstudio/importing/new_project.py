"""Writes the files of a project for a log."""

import shutil
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from bamstudio.document.files import replacing
from bamstudio.editing.identifiers import id_from
from bamstudio.editing.templates import xml_text
from bamstudio.errors import InputError, quoted, suggestion
from bamstudio.events.readers.options import ReadOptions
from bamstudio.expressions.errors import EVALUATION_ERRORS, cause_of
from bamstudio.importing.case_model import ALERT_TYPE, CaseModel
from bamstudio.importing.log_columns import EVENT_TYPE, Roles, Sample
from bamstudio.importing.model_parts import CONTEXT_ID, node
from bamstudio.importing.plan import START, Missing, Plan, Promise, activity_name
from bamstudio.importing.survey import Survey
from bamstudio.project import mappings, scenarios
from bamstudio.project.dashboards import layout_text
from bamstudio.project.folders import SAMPLE_STEM, SCENARIO_SUFFIX, dashboard_file
from bamstudio.project.yaml_nodes import yaml_text
from bamstudio.workspace.new_files import create_files

_A_MONDAY = datetime(2026, 1, 5, 9, tzinfo=UTC)
_KEY = "example"


@dataclass(frozen=True)
class NewProject:
    sample: Sample
    roles: Roles
    options: ReadOptions
    survey: Survey
    plan: Plan

    def write(self, folder: Path) -> Path:
        """Gives the model's path. Raises `InputError`, and writes nothing, if a file of that name is there already."""
        self._check()
        plan, model = self.plan, CaseModel(self.plan, self.survey, self.sample, self.roles)
        path = folder / f"{id_from(plan.name) or 'Model'}.mm"
        numbers = (each for each in plan.kept_columns if each in self.survey.numbers)
        reading = self.sample.reading(self.roles, plan.kept_columns, self.survey.habits.settled(self.options, numbers))
        has_calendar = any(each.in_working_time for each in plan.promises)
        texts = {
            path.name: model.text(plan.week.zone if has_calendar else str(self.options.zone or "UTC")),
            "events.cbe": self._definitions(),
            mappings.FILE_NAME: yaml_text(mappings.readings_content([reading])),
            f"first{SCENARIO_SUFFIX}": self._scenario(path.name, model),
        }
        if plan.promises:
            texts[dashboard_file(path).name] = layout_text(model.dashboard())
        create_files({folder / name: text.encode("utf-8", "backslashreplace") for name, text in texts.items()})
        return path

    def _check(self) -> None:
        plan, known = self.plan, self.survey.activities
        pairs = [*plan.intervals, *((each.after, each.activity) for each in plan.promises)]
        for name in (*plan.ends, *(each for pair in pairs for each in pair)):
            if name != START and name not in known:
                raise InputError(f"The log has no activity {quoted(name)}.{suggestion(name, known)}")
        if any(second in (first, START) for first, second in pairs):
            raise InputError("A time is measured between two different activities.")

    def _definitions(self) -> str:
        columns = [self.roles.case, self.roles.activity, *self.plan.kept_columns]
        types = {
            EVENT_TYPE: {
                self.sample.fields[each]: "double" if each in self.survey.numbers else "string" for each in columns
            }
        }
        if self.plan.promises:
            types[ALERT_TYPE] = {"case": "string", "activity": "string", "deadline": "dateTime"}
        definitions = (
            node(
                "eventDefinition",
                *(node("extendedDataElement", name=field, type=type_) for field, type_ in fields.items()),
                name=name,
                parent="event",
            )
            for name, fields in types.items()
        )
        return xml_text(node("eventDefinitionList", *definitions))

    def _scenario(self, model_name: str, model: CaseModel) -> str:
        plan, hour = self.plan, timedelta(hours=1)
        opening = next((each for each in self.survey.activities if each not in plan.ends), "opened")
        values = {model.event_count: 2} | ({model.duration: hour} if model.duration else {})
        steps = [
            self._send(opening),
            {"advance": hour},
            self._send(next(iter(plan.ends), opening)),
            _expect(values),
            {"expect_kpis": {model.case_count: 1}},
        ]
        tests = [{"name": "two events make one case", "steps": steps}]
        for promise, name, verdict in zip(plan.promises, plan.promise_names, model.verdicts, strict=True):
            tests += self._promise_tests(promise, name, verdict)
        head = {"version": scenarios.FORMAT_VERSION, "model": model_name, "start": _A_MONDAY}
        # With limits of their own, the tests still hold when the user changes the model's.
        limits = {"parameters": model.limits} if model.limits else {}
        return yaml_text({**head, **limits, "tests": tests})

    def _promise_tests(self, promise: Promise, name: str, verdict: str) -> list[dict[str, Any]]:
        try:
            due = (
                self.plan.week.calendar().add(_A_MONDAY, promise.limit)
                if promise.in_working_time
                else _A_MONDAY + promise.limit
            )
            late = due + timedelta(seconds=30)
        except EVALUATION_ERRORS as error:
            raise InputError(
                f"The limit for {activity_name(promise.activity)} cannot be used: {cause_of(error)}."
            ) from error
        opening = promise.after or next((each for each in self.survey.activities if each != promise.activity), "opened")
        tests: dict[str, tuple[dict[str, Any], str]] = {
            "at the deadline is in time": (self._send(promise.activity) | {"time": due}, "met")
        }
        if (
            opening in self.plan.ends
        ):  # The case may close as the deadline passes, and a late event would start another.
            outcome = "missed" if promise.when_missing is Missing.MISSED else "never came"
            tests["is overdue 30 seconds later"] = {"advance": late - _A_MONDAY}, outcome
        else:
            tests["30 seconds later is a miss"] = self._send(promise.activity) | {"time": late}, "missed"
        return [
            {
                "name": f"{name} {words}",
                "steps": [self._send(opening), _expect({verdict: "pending"}), step, _expect({verdict: outcome})],
            }
            for words, (step, outcome) in tests.items()
        ]

    def _send(self, activity: str) -> dict[str, Any]:
        fields = self.sample.fields
        return {"send": EVENT_TYPE, "data": {fields[self.roles.case]: _KEY, fields[self.roles.activity]: activity}}


def keep_as_sample(log: Path, folder: Path) -> Path:
    """A copy that Run will find. A file of that name that is there already stays as it is."""
    copy = folder / "".join([SAMPLE_STEM, *log.suffixes[-2 if log.suffix.lower() == ".gz" else -1 :]])
    if copy.exists():
        return log
    with replacing(copy) as file, log.open("rb") as original:
        shutil.copyfileobj(original, file)
    return copy


def _expect(values: dict[str, Any]) -> dict[str, Any]:
    return {"expect": CONTEXT_ID, "key": _KEY, "values": values}
