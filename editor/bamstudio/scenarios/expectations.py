"""This module compares a scenario's expectations with what an engine holds."""

from collections.abc import Callable, Iterator, Mapping, Sequence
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
from bamstudio.scenarios.step_results import Check, Comparison, KeyPath, Match
from bamstudio.scenarios.steps import Expect, ExpectedEvent, ExpectEvents, ExpectFailures, ExpectKpis

_MAX_SKIPPED = 1000
"""Looking only so far ahead for a partner keeps the pairing of two long lists from taking quadratic time."""


def check_instance(step: Expect, engine: Engine) -> Check:
    instance = engine.population.newest(step.context, step.key)
    if instance is None:
        message = f"{step.context} has no instance with the key {key_text(step.key)}."
        return Check((Comparison(Match.NO_INSTANCE, ("key",), step.context, step.key, None, message),), message)
    comparisons = []
    if step.state == instance.state:
        comparisons.append(Comparison(Match.SAME, ("state",), "state", step.state, step.state))
    elif step.state:
        message = f"the instance is {instance.state}, not {step.state}"
        comparisons.append(Comparison(Match.DIFFERENT, ("state",), "state", step.state, instance.state, message))
    values = instance.read_all(engine.now)
    return _summed_up([*comparisons, *_compare_values(values, step, "values", f"{step.context} has no value", engine)])


def check_kpis(step: ExpectKpis, engine: Engine) -> Check:
    values = engine.kpis.read_all(engine.now)
    return _summed_up(list(_compare_values(values, step, "expect_kpis", "The model has no KPI", engine)))


def check_events(step: ExpectEvents, engine: Engine) -> Check:
    expected, emitted, zone = step.events, engine.outbound, engine.project.model.zone
    for position, wanted in enumerate(expected):
        try:
            require_names(engine.project, wanted.type, wanted.data)
            _require_rule(wanted, engine.project)
        except InputError as error:
            path = ("expect_events", position)
            return _summed_up([Comparison(Match.UNKNOWN_NAME, path, wanted.type, wanted, None, str(error))])
    types_agree = [event.type for event in expected] == [event.type for event in emitted]
    comparisons: list[Comparison] = []
    for position, wanted, event in _paired(expected, emitted, _have_same_type if types_agree else _have_same_title):
        path = ("expect_events", position)
        if event is None:
            comparisons.append(_not_emitted(wanted, path, engine.project))
        elif wanted is None:
            title, actual = event_title(event), as_expected(event, zone)
            comparisons.append(Comparison(Match.SURPLUS, path, title, None, actual, f"{title} was also emitted"))
        else:
            comparisons += _compare_event(wanted, event, path, step.within, zone)
    if types_agree:
        return _summed_up(comparisons)
    listed, got = (", ".join(map(event_title, events)) or "none" for events in (expected, emitted))
    return Check(tuple(comparisons), f"Expected these outbound events: {listed}. Got: {got}.")


def check_failures(step: ExpectFailures, engine: Engine) -> Check:
    reasons, comparisons = [failure.reason for failure in engine.failures], []
    for position, part, reason in _paired(step.reasons, reasons, lambda part, reason: part in reason):
        if reason is None:
            match, message = Match.MISSING, f"nothing failed with {quoted(part)}"
        elif part is None:
            match, message = Match.SURPLUS, f"an event also failed: {reason}"
        else:
            match, message = Match.SAME, ""
        comparisons.append(Comparison(match, ("expect_failures", position), "failure", part, reason, message))
    if all(comparison.match is Match.SAME for comparison in comparisons):
        return Check(tuple(comparisons))
    listed, got = ("; ".join(texts[:5]) or "none" for texts in (step.reasons, reasons))
    return Check(tuple(comparisons), f"Expected these failures: {listed}. Got: {got}.")


def as_expected(event: Event, zone: tzinfo) -> ExpectedEvent:
    """Return the expectation that an emitted event meets in full."""
    return ExpectedEvent(event.type or "", localized(event.time, zone), localized(event.data, zone))


def _paired(
    expected: Sequence[Any], actual: Sequence[Any], fit: Callable[[Any, Any], bool]
) -> Iterator[tuple[int, Any, Any]]:
    """Pair each expected item with the next actual one that fits it, and give its position in `expected`.

    An item without a partner is paired with None.
    """
    taken = 0
    for position, wanted in enumerate(expected):
        ahead = range(taken, min(len(actual), taken + _MAX_SKIPPED))
        found = next((at for at in ahead if fit(wanted, actual[at])), None)
        if found is None:
            yield position, wanted, None
            continue
        yield from ((position, None, skipped) for skipped in actual[taken:found])
        yield position, wanted, actual[found]
        taken = found + 1
    yield from ((len(expected), None, rest) for rest in actual[taken:])


def _not_emitted(wanted: ExpectedEvent, path: KeyPath, project: Project) -> Comparison:
    title = event_title(wanted)
    if wanted.type in rule_kinds.ALERT_TYPES and not project.model.of_kind(*rule_kinds.RULES):
        return Comparison(Match.UNKNOWN_NAME, path, title, wanted, None, f"The model has no rule to raise {title}.")
    return Comparison(Match.MISSING, path, title, wanted, None, f"{title} was not emitted")


def _have_same_type(wanted: ExpectedEvent, event: Event) -> bool:
    return wanted.type == event.type


def _have_same_title(wanted: ExpectedEvent, event: Event) -> bool:
    return event_title(wanted) in (event.type, event_title(event))


def _compare_event(
    wanted: ExpectedEvent, event: Event, path: KeyPath, within: str | None, zone: tzinfo
) -> Iterator[Comparison]:
    yield Comparison(Match.SAME, path, event_title(event), wanted, wanted)
    if wanted.time:
        yield _compare((*path, "time"), f"the time of {event.type}", event.time, wanted.time, within, zone)
    actual = dict(flat_fields(event.data))
    for (name, value), inner in zip(flat_fields(wanted.data), _leaf_paths(wanted.data), strict=True):
        yield _compare((*path, "data", *inner), f"{name} of {event.type}", actual.get(name), value, within, zone)


def _leaf_paths(data: Any) -> Iterator[KeyPath]:
    if not isinstance(data, dict | list):
        yield ()
        return
    for part, value in data.items() if isinstance(data, dict) else enumerate(data):
        yield from ((part, *rest) for rest in _leaf_paths(value))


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


def event_title(event: Event | ExpectedEvent) -> str:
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


def _compare_values(
    values: Mapping[str, Any], step: Expect | ExpectKpis, key: str, when_unknown: str, engine: Engine
) -> Iterator[Comparison]:
    for name, expected in step.values.items():
        if name in values:
            yield _compare((key, name), name, values[name], expected, step.within, engine.project.model.zone)
        else:
            verdict = f"{name}/verdict"
            advice = did_you_mean(verdict) if verdict in values else suggestion(name, values)
            message = f"{when_unknown} {quoted(name)}.{advice}"
            yield Comparison(Match.UNKNOWN_NAME, (key, name), name, expected, None, message)


def _compare(path: KeyPath, name: str, actual: Any, written: Any, within: str | None, zone: tzinfo) -> Comparison:
    type_ = Type.STRING if actual is None else type_of(actual)
    actual = localized(actual, zone)
    try:
        expected: Any = convert_in(zone, Type.DECIMAL if within and type_ is Type.INTEGER else type_, written)
    except EvaluationError as error:
        message = f"{name} is {_shown(actual)}, and the expected {error}"
        return Comparison(Match.DIFFERENT, path, name, written, actual, message)
    comparable = temporal.zoned(expected) if expected is not None and type_ in MOMENTS else expected
    if _is_near(actual, comparable, within):
        return Comparison(Match.SAME, path, name, localized(expected, zone), actual)
    shown = written if actual is None else localized(expected, zone)
    return Comparison(Match.DIFFERENT, path, name, shown, actual, f"{name} is {_shown(actual)}, not {_shown(shown)}")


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


def _summed_up(comparisons: list[Comparison]) -> Check:
    """Return the check of some comparisons. An unknown name is its whole message, since it may explain the rest."""
    unknown = next((comparison.message for comparison in comparisons if comparison.match is Match.UNKNOWN_NAME), "")
    differences = "; ".join(comparison.message for comparison in comparisons if comparison.message)
    return Check(tuple(comparisons), unknown or (differences and f"{differences}."))
