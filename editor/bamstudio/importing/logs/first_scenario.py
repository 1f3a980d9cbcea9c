"""This module writes the scenario that a new project starts with."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from bamstudio.errors import InputError
from bamstudio.events.readers.tables.columns import COMPLETED
from bamstudio.expressions.errors import EVALUATION_ERRORS, cause_of
from bamstudio.importing.logs.case_model import CaseModel
from bamstudio.importing.logs.model_parts import CONTEXT_ID
from bamstudio.importing.logs.plan import ImportPlan, Missing, Promise, activity_name
from bamstudio.importing.logs.sample import EVENT_TYPE
from bamstudio.project.formats.yaml_nodes import yaml_text
from bamstudio.scenarios import scenario_file

_A_MONDAY = datetime(2026, 1, 5, 9, tzinfo=UTC)
_KEY = "example"
_Record = dict[str, Any]


@dataclass(frozen=True)
class FirstScenario:
    """The first scenario has a test that follows one case, and tests that keep and break each promise."""

    plan: ImportPlan
    model: CaseModel
    activities: list[str]
    case_field: str
    activity_field: str
    transition_field: str

    def text(self, model_name: str) -> str:
        plan, promises, tests = self.plan, self.model.promises, [self._case_test()]
        for promise, name, verdict in zip(plan.promises, plan.promise_names, promises.verdicts, strict=True):
            tests += self._promise_tests(promise, name, verdict)
        head = {"version": scenario_file.FORMAT_VERSION, "model": model_name, "start": _A_MONDAY}
        # With limits of their own, the tests still hold when the user changes the model's.
        limits = {"parameters": promises.limits} if promises.limits else {}
        return yaml_text({**head, **limits, "tests": tests})

    def _case_test(self) -> _Record:
        model, ends, hour = self.model, self.plan.ends, timedelta(hours=1)
        opening = self._any_activity_but(*ends)
        steps = [
            self._send(opening),
            {"advance": hour},
            self._send(ends[0] if ends else opening),
            _expect({model.event_count: 2} | ({model.duration: hour} if model.duration else {})),
            {"expect_kpis": {model.case_count: 1}},
        ]
        return {"name": "two events make one case", "steps": steps}

    def _promise_tests(self, promise: Promise, name: str, verdict: str) -> Iterator[_Record]:
        try:
            due = promise.deadline(_A_MONDAY, self.plan.week.calendar() if promise.in_working_time else None)
            late = due + timedelta(seconds=30)
        except EVALUATION_ERRORS as error:
            message = f"The limit for {activity_name(promise.activity)} cannot be used: {cause_of(error)}."
            raise InputError(message) from error
        opening = promise.after or self._any_activity_but(promise.activity)

        def test(words: str, step: _Record, outcome: str) -> _Record:
            steps = [self._send(opening), _expect({verdict: "pending"}), step, _expect({verdict: outcome})]
            return {"name": f"{name} {words}", "steps": steps}

        yield test("at the deadline is in time", self._send(promise.activity) | {"time": due}, "met")
        if opening in self.plan.ends:
            # The case may close as the deadline passes, and a late event would start another.
            outcome = "missed" if promise.when_missing is Missing.MISSED else "never came"
            yield test("is overdue 30 seconds later", {"advance": late - _A_MONDAY}, outcome)
        else:
            yield test("30 seconds later is a miss", self._send(promise.activity) | {"time": late}, "missed")

    def _any_activity_but(self, *unwanted: str) -> str:
        return next((activity for activity in self.activities if activity not in unwanted), "opened")

    def _send(self, activity: str) -> _Record:
        transition = {self.transition_field: COMPLETED} if self.transition_field else {}
        return {"send": EVENT_TYPE, "data": {self.case_field: _KEY, self.activity_field: activity, **transition}}


def _expect(values: _Record) -> _Record:
    return {"expect": CONTEXT_ID, "key": _KEY, "values": values}
