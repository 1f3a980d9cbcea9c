"""This module mends expectations, so that they expect what the model did."""

from collections.abc import Collection
from typing import Any

from bamstudio.editing.edit import Edit
from bamstudio.editing.scenarios.changes import WrittenStep, planned
from bamstudio.editing.scenarios.yaml_text import YamlText, with_value
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import InputError
from bamstudio.expressions import lexical
from bamstudio.scenarios.runner import ScenarioResult
from bamstudio.scenarios.step_results import Comparison, Match, StepResult, StepStatus
from bamstudio.scenarios.steps import ExpectedEvent

_ACCEPTABLE = (Match.DIFFERENT, Match.MISSING, Match.SURPLUS)


def can_accept(step: StepResult) -> bool:
    return any(comparison.match in _ACCEPTABLE for comparison in step.comparisons)


def accept(result: ScenarioResult, positions: Collection[int], ran: ProjectSnapshot, snapshot: ProjectSnapshot) -> Edit:
    """Make the steps at some positions expect the actual values of a result, which is of the snapshot `ran`.

    A name that the model lacks, an instance that is missing and a failure that no step checks are left to the user.
    The edit's remark names the first of those.
    """
    test = result.case
    if test is None or ran.texts != snapshot.texts:
        raise InputError("The test has not run since the last change.")
    steps = {position: result.steps[position] for position in sorted(positions)}

    def change(text: YamlText) -> YamlText:
        paths = {test.path_of(position): step for position, step in steps.items() if can_accept(step)}
        return text.put_all({path: _mended(text.get(path), step.differences) for path, step in paths.items()})

    edit = planned("Accept the actual values", result.file, change, snapshot)
    left = (f"Line {step.line} needs your decision: {why}" for step in steps.values() if (why := _left_over(step)))
    edit.remark = next(left, "")
    return edit


def as_written(value: Any) -> Any:
    """Return a value, or the fields of an event, with each single value as the text that reads back as it."""
    if isinstance(value, ExpectedEvent):
        parts = {"type": value.type, "time": value.time, "data": value.data}
        return as_written({name: part for name, part in parts.items() if part})
    if isinstance(value, dict):
        return {name: as_written(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(as_written, value))
    return None if value is None else lexical.to_output(value)


def _mended(step: WrittenStep, differences: list[Comparison]) -> WrittenStep:
    # Going backwards keeps the positions in the remaining paths true.
    for difference in reversed(differences):
        if difference.match is Match.DIFFERENT:
            step = with_value(step, difference.path, as_written(difference.actual))
        elif difference.match in (Match.MISSING, Match.SURPLUS):
            verb, at = str(difference.path[0]), int(difference.path[1])
            before, rest = step[verb][:at], step[verb][at:]
            rest = rest[1:] if difference.match is Match.MISSING else [as_written(difference.actual), *rest]
            step = step | {verb: [*before, *rest]}
    return step


def _left_over(step: StepResult) -> str:
    if step.status is StepStatus.FAILED and not step.differences:
        return step.message
    return next((difference.message for difference in step.differences if difference.match not in _ACCEPTABLE), "")
