"""This module works out where a test fails: in its text, in the model, and for which instance."""

from typing import Any, NamedTuple

from bamstudio.analysis.binding_links import emitters
from bamstudio.expressions import lexical
from bamstudio.expressions.display import readable
from bamstudio.model import kinds, rule_kinds
from bamstudio.model.elements import Address, Element
from bamstudio.project.loading import Project
from bamstudio.runtime.engine import Engine
from bamstudio.scenarios.failing_places import FailingPlace, failing_places
from bamstudio.scenarios.runner import ScenarioResult
from bamstudio.scenarios.step_results import Comparison, Match, StepResult, StepStatus
from bamstudio.scenarios.steps import Action, Expect, ExpectedEvent, ExpectEvents, ExpectKpis


class Difference(NamedTuple):
    """A difference is one thing that a step expects beside what the model did, both as users read them."""

    name: str
    expected: str
    actual: str
    address: Address | None
    """This is the element whose value, event or alert differs, if there is one."""


class FailureSite(NamedTuple):
    """A failure site says where one test fails."""

    result: ScenarioResult
    places: tuple[FailingPlace, ...] = ()
    addresses: tuple[Address, ...] = ()
    """These are the elements whose values, events or alerts differ in any step."""
    differences: tuple[Difference, ...] = ()
    """These are the differences of the first step that fails."""
    instance: tuple[str, tuple[Any, ...]] | None = None
    """These are the context and the typed key of the instance that this step checks."""


def site_of(result: ScenarioResult, text: str, project: Project) -> FailureSite:
    """Return where a detailed result of this scenario text fails."""
    steps = zip(result.case.steps if result.case else (), result.steps, strict=False)
    failed = [(action, _of_known_names(step)) for (_, action), step in steps if step.status is StepStatus.FAILED]
    if not failed:
        return FailureSite(result)
    elements = (_element(comparison, action, project) for action, found in failed for comparison in found)
    (action, found), instance = failed[0], None
    if isinstance(action, Expect) and found and found[0].match is not Match.NO_INSTANCE:
        instance = action.context, tuple(Engine(project).population.typed_key(action.context, action.key)[1])
    return FailureSite(
        result,
        tuple(failing_places(result, text)),
        tuple(dict.fromkeys(element.owner.address for element in elements if element)),
        tuple(_difference(comparison, action, project) for comparison in found),
        instance,
    )


def _of_known_names(step: StepResult) -> list[Comparison]:
    return [comparison for comparison in step.differences if comparison.match is not Match.UNKNOWN_NAME]


def _difference(comparison: Comparison, action: Action, project: Project) -> Difference:
    match, _, name, expected, actual, _ = comparison
    element = _element(comparison, action, project)
    if match is Match.NO_INSTANCE:
        texts = ", ".join(expected), "no such instance"
    elif match is Match.DIFFERENT:
        texts = _shown(expected, actual), _shown(actual, expected)
    else:
        happened = "emitted" if isinstance(action, ExpectEvents) else expected or actual
        texts = (happened, "none") if match is Match.MISSING else ("none", happened)
    return Difference(name, *texts, element.owner.address if element else None)


def _shown(value: Any, other: Any) -> str:
    """Return a value as it is usually shown, or in full if rounding would hide how it differs from the other."""
    if value is None:
        return "empty"
    return readable(value) if readable(value) != readable(other) else lexical.to_output(value)


def _element(comparison: Comparison, action: Action, project: Project) -> Element | None:
    model = project.model
    match action:
        case Expect():
            context = _with_id(model.of_kind(kinds.CONTEXT), action.context)
            return context and context.by_id.get(comparison.name) if comparison.path[0] == "values" else context
        case ExpectKpis():
            return _with_id(model.of_kind(kinds.KPI), comparison.name)
        case ExpectEvents():
            is_surplus = comparison.match is Match.SURPLUS
            return _origin(comparison.actual if is_surplus else action.events[int(comparison.path[1])], project)
    return None


def _origin(event: ExpectedEvent, project: Project) -> Element | None:
    """Return the rule that an alert names, or else the only element that emits this type."""
    if event.type in rule_kinds.ALERT_TYPES and "rule" in event.data:
        return _with_id(project.model.of_kind(*rule_kinds.RULES), event.data["rule"])
    found = [element for element, types in emitters(project.model).items() if event.type in types]
    return found[0] if len(found) == 1 else None


def _with_id(elements: list[Element], id_: str) -> Element | None:
    return next((element for element in elements if element.id == id_), None)
