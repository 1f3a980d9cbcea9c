"""This module checks a scenario's expectations against an engine.

Each check raises `InputError` with the differences.
"""

from collections.abc import Iterator, Mapping
from datetime import tzinfo
from typing import Any

from bamstudio.errors import InputError, did_you_mean, quoted, suggestion
from bamstudio.events.conversion import convert, convert_in
from bamstudio.events.definitions import FieldDefinition
from bamstudio.events.display import flat_fields
from bamstudio.events.event import Event
from bamstudio.expressions import lexical, temporal
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.local_times import localized
from bamstudio.expressions.types import MOMENTS, NUMBERS, Type, type_of
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.project.loading import Project
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.population import key_text
from bamstudio.scenarios.steps import Expect, ExpectedEvent, ExpectEvents, ExpectKpis


def require_instance(step: Expect, engine: Engine) -> None:
    instance = engine.population.newest(step.context, step.key)
    if instance is None:
        raise InputError(f"{step.context} has no instance with the key {key_text(step.key)}.")
    differences = list(_value_differences(instance.read_all(engine.now), step, f"{step.context} has no value", engine))
    if step.state not in (None, instance.state):
        differences.insert(0, f"the instance is {instance.state}, not {step.state}")
    _refuse(differences)


def require_kpis(step: ExpectKpis, engine: Engine) -> None:
    _refuse(list(_value_differences(engine.kpis.read_all(engine.now), step, "The model has no KPI", engine)))


def require_events(step: ExpectEvents, engine: Engine) -> None:
    expected, emitted, within = step.events, engine.outbound, step.within
    for wanted_event in expected:
        require_names(engine.project, wanted_event.type, wanted_event.data)
        _require_rule(wanted_event, engine.project)
    if [event.type for event in expected] != [event.type for event in emitted]:
        wanted, got = (", ".join(map(_event_title, events)) or "none" for events in (expected, emitted))
        raise InputError(f"Expected these outbound events: {wanted}. Got: {got}.")
    differences: list[str] = []
    zone = engine.project.model.zone
    for wanted_event, event in zip(expected, emitted, strict=True):
        if wanted_event.time:
            differences += _difference(f"the time of {event.type}", event.time, wanted_event.time, within, zone)
        actual = dict(flat_fields(event.data))
        for name, value in flat_fields(wanted_event.data):
            differences += _difference(f"{name} of {event.type}", actual.get(name), value, within, zone)
    _refuse(differences)


def require_names(project: Project, type_name: str, data: Mapping[str, Any]) -> None:
    """Raise `InputError` if the event type, or one of the fields in `data`, is not defined."""
    events = project.model.of_kind(kinds.INBOUND, kinds.OUTBOUND)
    users = [event for event in events if event.get(fields.EVENT_TYPE) in (type_name, "")]
    parts = {part.id for event in users for part in event.of_kind(kinds.EVENT_PART)}
    definition = project.catalog.find(type_name)
    if definition is None and not parts:
        advice = suggestion(type_name, [*project.catalog.definitions, *rule_kinds.ALERT_TYPES])
        raise InputError(f"The event type {quoted(type_name)} is not defined.{advice}")
    outside_definition = parts | (definition.properties.keys() if definition else set())
    own = {name: value for name, value in data.items() if name not in outside_definition}
    _check_fields(type_name, own, definition.fields if definition else {})


def _require_rule(event: ExpectedEvent, project: Project) -> None:
    rules, rule = [rule.id for rule in project.model.of_kind(*rule_kinds.RULES)], event.data.get("rule")
    if event.type in rule_kinds.ALERT_TYPES and rules and isinstance(rule, str) and rule not in rules:
        raise InputError(f"The model has no rule {quoted(rule)}.{suggestion(rule, rules)}")


def _event_title(event: Event | ExpectedEvent) -> str:
    rule = event.data.get("rule") if event.type in rule_kinds.ALERT_TYPES else None
    return f"{event.type} ({rule})" if rule else str(event.type)


def _check_fields(owner: str, data: Any, declared: Mapping[str, FieldDefinition]) -> None:
    if isinstance(data, list):
        for item in data:
            _check_fields(owner, item, declared)
    elif isinstance(data, dict):
        for name, value in data.items():
            if name not in declared:
                raise InputError(f"{owner} has no field {quoted(name)}.{suggestion(name, declared)}")
            _check_fields(name, value, declared[name].children)


def _value_differences(
    values: Mapping[str, Any], step: Expect | ExpectKpis, when_unknown: str, engine: Engine
) -> Iterator[str]:
    for name, expected in step.values.items():
        if name not in values:
            verdict = f"{name}/verdict"
            advice = did_you_mean(verdict) if verdict in values else suggestion(name, values)
            raise InputError(f"{when_unknown} {quoted(name)}.{advice}")
        yield from _difference(name, values[name], expected, step.within, engine.project.model.zone)


def _difference(name: str, actual: Any, written: Any, within: str | None, zone: tzinfo) -> Iterator[str]:
    type_ = Type.STRING if actual is None else type_of(actual)
    actual = localized(actual, zone)
    try:
        expected: Any = convert_in(zone, Type.DECIMAL if within and type_ is Type.INTEGER else type_, written)
    except EvaluationError as error:
        yield f"{name} is {_shown(actual)}, and the expected {error}"
        return
    comparable = temporal.zoned(expected) if expected is not None and type_ in MOMENTS else expected
    if not _is_near(actual, comparable, within):
        yield f"{name} is {_shown(actual)}, not {_shown(localized(expected, zone) if actual is not None else written)}"


def _is_near(actual: Any, expected: Any, within: str | None) -> bool:
    """Tell whether a value is as expected.

    A numeric tolerance applies to numbers, a duration to durations and times.
    """
    if actual == expected or actual is None or expected is None or within is None:
        return bool(actual == expected)
    is_duration = within.startswith("P")
    applies = type_of(actual) in ((Type.DURATION, Type.DATE_TIME, Type.DATE) if is_duration else NUMBERS)
    return applies and abs(actual - expected) <= convert(Type.DURATION if is_duration else Type.DECIMAL, within)


def _shown(value: Any) -> str:
    if value is None:
        return "empty"
    return quoted(value) if isinstance(value, str) else lexical.to_output(value)


def _refuse(differences: list[str]) -> None:
    if differences:
        raise InputError(f"{'; '.join(differences)}.")
