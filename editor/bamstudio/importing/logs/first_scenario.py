"""This module writes the scenario that a new project starts with."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from bamstudio.errors import InputError
from bamstudio.events.readers.tables.columns import COMPLETED
from bamstudio.expressions.errors import EVALUATION_ERRORS, cause_of
from bamstudio.importing.logs.case_model import CaseModel
from bamstudio.importing.logs.model_parts import CONTEXT_ID
from bamstudio.importing.logs.plan import LATEST_ACTIVITY, ImportPlan, Promise, activity_name
from bamstudio.importing.logs.sample import EVENT_TYPE, Roles
from bamstudio.model.rule_kinds import MET, PENDING, VIOLATED
from bamstudio.project.formats.yaml_nodes import yaml_text
from bamstudio.scenarios import scenario_file

_A_MONDAY = datetime(2026, 1, 5, 9, tzinfo=UTC)
_A_LITTLE = timedelta(seconds=30)
_KEY = "example"
_Record = dict[str, Any]


@dataclass(frozen=True)
class FirstScenario:
    """The first scenario has a test that follows one case, and tests that keep and break each promise."""

    plan: ImportPlan
    model: CaseModel
    activities: list[str]
    roles: Roles
    fields: Mapping[str, str]
    """This maps each column to its field."""

    def text(self, model_name: str) -> str:
        plan, promises, tests = self.plan, self.model.promises, [self._case_test()]
        for promise, added in zip(plan.promises, promises.added, strict=True):
            try:
                tests += self._promise_tests(promise, added.name, f"{added.rule}/verdict")
            except EVALUATION_ERRORS as error:
                message = f"The limit for {activity_name(promise.activity)} cannot be used: {cause_of(error)}."
                raise InputError(message) from error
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
        pause, table = promise.pause, promise.limit_table
        pausing = pause.values if pause and pause.column == LATEST_ACTIVITY else ()
        opening = promise.after or self._any_activity_but(promise.activity, *pausing)

        def test(words: str, *steps: _Record, outcome: str, cells: Mapping[str, str] = {}) -> _Record:
            # A promise whose start is itself a pause needs another activity to set its clock going.
            resuming = [self._any_activity_but(promise.activity, *pausing, *self.plan.ends)] * (opening in pausing)
            first = [self._send(activity, cells) for activity in (opening, *resuming)]
            return {
                "name": f"{name} {words}",
                "steps": [*first, _expect({verdict: PENDING}), *steps, _expect({verdict: outcome})],
            }

        def overdue_after(limit: timedelta) -> _Record:
            return {"advance": self._deadline(promise, limit + _A_LITTLE) - _A_MONDAY}

        in_time = self._send(promise.activity) | {"time": self._deadline(promise, promise.limit)}
        yield test("at the deadline is in time", in_time, outcome=MET)
        yield test("is overdue 30 seconds later", overdue_after(promise.limit), outcome=VIOLATED)
        for value, limit in table.limits if table else ():
            assert table
            if not (pause and pause.column == table.column and value in pause.values):
                words = f"has a limit of its own if {table.column} is {value}"
                reached = {"advance": self._deadline(promise, limit) - _A_MONDAY}, _expect({verdict: PENDING})
                passed = {"advance": self._deadline(promise, limit + _A_LITTLE) - self._deadline(promise, limit)}
                yield test(words, *reached, passed, outcome=VIOLATED, cells={table.column: value})
        if pause and opening not in self.plan.ends and pause.values[0] not in (promise.activity, *self.plan.ends):
            value = pause.values[0]
            step = self._send(value) if pausing else self._send(opening, {pause.column: value})
            longest = max(promise.limit, *dict(table.limits).values()) if table else promise.limit
            yield test(f"is not overdue during {value}", step, overdue_after(longest), outcome=PENDING)

    def _deadline(self, promise: Promise, limit: timedelta) -> datetime:
        calendar = self.plan.calendar_of(promise)
        return calendar.add(_A_MONDAY, limit) if calendar else _A_MONDAY + limit

    def _any_activity_but(self, *unwanted: str) -> str:
        return next((activity for activity in self.activities if activity not in unwanted), "opened")

    def _send(self, activity: str, cells: Mapping[str, str] = {}) -> _Record:
        roles = self.roles
        transition = {roles.transition: COMPLETED} if roles.transition else {}
        row = {roles.case: _KEY, roles.activity: activity, **transition, **cells}
        return {"send": EVENT_TYPE, "data": {self.fields[column]: cell for column, cell in row.items()}}


def _expect(values: _Record) -> _Record:
    return {"expect": CONTEXT_ID, "key": _KEY, "values": values}
