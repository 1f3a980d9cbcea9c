"""This module suggests what can be typed in a scenario file: its own words, and the names that the model has."""

from collections.abc import Iterable, Iterator, Mapping

from bamstudio.analysis.binding_links import emitted_types
from bamstudio.editing.assist.suggestions import Assistance, Suggestion, matching
from bamstudio.editing.assist.yaml_cursor import YamlCursor, cursor_in
from bamstudio.events.definitions import FieldDefinition
from bamstudio.expressions.types import Type
from bamstudio.model import connectivity_kinds, fields, kinds, rule_kinds
from bamstudio.model.elements import Element, RuleValue
from bamstudio.project.loading import Project

_SETTINGS = {
    "start": "The time at which the clock starts",
    "reorder_delay": "How long events wait to be put in order",
    "parameters": "Other values for the model's parameters",
}
_OF_FILE = {
    "model": "The model's file",
    "tests": "The list of tests",
    "setup": "Steps that begin each test",
    **_SETTINGS,
    "version": "The version of this format",
}
_OF_TEST = {"name": "What the test shows", "steps": "The list of steps", **_SETTINGS}
_DATA, _TIME = {"data": "The event's fields"}, {"time": "When the event happens"}
_KEY, _WITHIN = {"key": "The instance's key"}, {"within": "The tolerance"}
STEPS = {
    "send": ("Send an event", _DATA | _TIME),
    "advance": ("Move the clock forward", {}),
    "expect": ("Check an instance", _KEY | {"values": "The values to check", "state": "Active or ended"} | _WITHIN),
    "expect_events": ("Check the outbound events and alerts", _WITHIN),
    "expect_kpis": ("Check KPIs", _WITHIN),
    "expect_failures": ("Check which events have failed", {}),
    "end": ("End an instance", _KEY),
    "feed": ("Replay a log", {}),
    "receive": (
        "Pass a message to an inbound binding",
        {
            "message": "The message's text",
            "file": "The message's file",
            "discarded": "Expect it to be discarded",
            "problem": "Expect this problem",
        },
    ),
}
"""This maps the name of each step to what it does and to its other keys."""
_OF_EVENT = {"type": "The event's type", **_DATA, **_TIME}
_MAPPINGS = ("data", "values", "expect_kpis", "parameters")
_FLAGS = ("true", "false")
_DURATIONS = {"PT30S": "30 seconds", "PT5M": "5 minutes", "PT1H": "1 hour", "P1D": "1 day"}


def assist_scenario(project: Project | None, text: str, offset: int) -> Assistance:
    """Return the suggestions for the cursor at this offset of a scenario's text."""
    cursor = cursor_in(text, offset)
    if cursor is None or project is None:
        return Assistance("", [])
    if cursor.role == "item":
        is_event = cursor.path[-1:] == ["expect_events"]
        found = [Suggestion("{type: ", "An outbound event or an alert", closing="}")] * is_event
    elif cursor.role == "value":
        found = list(_values(project, cursor))
    else:
        names = (name for name in _keys(project, cursor) if name.text not in cursor.mappings[-1])
        found = [name._replace(closing="") if cursor.has_colon else _with_colon(name) for name in names]
    return Assistance(cursor.typed, matching(cursor.typed, found))


def _with_colon(key: Suggestion) -> Suggestion:
    return key._replace(text=f"{key.text}: {'{' if key.closing else ''}")


def _within_step(cursor: YamlCursor) -> tuple[list[str], list[dict[str, str]]] | None:
    """Return the cursor's path and mappings from its step inwards, or None if it is in no step."""
    depth = 1 if cursor.path[:1] == ["setup"] else 2 if cursor.path[:2] == ["tests", "steps"] else 0
    return (cursor.path[depth:], cursor.mappings[depth:]) if 0 < depth < len(cursor.mappings) else None


def _keys(project: Project, cursor: YamlCursor) -> Iterable[Suggestion]:
    match _within_step(cursor) or cursor.path:
        case []:
            return _words(_OF_FILE)
        case ["tests"]:
            return _words(_OF_TEST)
        case ["parameters"] | ["tests", "parameters"]:
            return _ids(project.model.of_kind(kinds.PARAMETER))
        case [[], [step]]:
            verb = next((name for name in step if name in STEPS), None)
            return _words(STEPS[verb][1] if verb else {name: what for name, (what, _) in STEPS.items()})
        case [["values"], [step, _]]:
            return _ids(_values_of(project, step))
        case [["expect_kpis"], _]:
            return _ids(project.model.of_kind(kinds.KPI))
        case [["expect_events"], _]:
            return _words(_OF_EVENT)
        case [["data", *groups], [event, *_]] | [["expect_events", "data", *groups], [_, event, *_]]:
            return (
                Suggestion(name, field.type_name, closing="}" if field.children and not field.repeats else "")
                for name, field in _fields(project, event, groups).items()
            )
    return ()


def _values(project: Project, cursor: YamlCursor) -> Iterable[Suggestion]:
    model, path = project.model, cursor.path
    match _within_step(cursor) or path:
        case ["model"]:
            return _plain([model.path.name])
        case ["reorder_delay"] | ["tests", "reorder_delay"] | [["advance"], _]:
            return (Suggestion(*pair) for pair in _DURATIONS.items())
        case [["send"], _]:
            return _inbound_types(project)
        case [["expect" | "end"], _]:
            return _ids(model.of_kind(kinds.CONTEXT))
        case [["receive"], _]:
            return _ids(model.of_kind(connectivity_kinds.INBOUND_BINDING))
        case [["state"], _]:
            return _plain(["active", "ended"])
        case [["discarded"], _]:
            return _plain(_FLAGS)
        case [["values", name], [step, _]]:
            return _plain(next((_choices(value) for value in _values_of(project, step) if value.id == name), ()))
        case [["expect_events", "type"], _]:
            return _plain(sorted(emitted_types(model)))
        case [["expect_events", "data", "rule" | "context" as name], [_, event, _]] if (
            event.get("type") in rule_kinds.ALERT_TYPES
        ):
            return _ids(model.of_kind(*rule_kinds.RULES) if name == "rule" else model.of_kind(kinds.CONTEXT))
        case [["data", *groups, name], [event, *_]] | [["expect_events", "data", *groups, name], [_, event, *_]]:
            field = _fields(project, event, groups).get(name)
            return _plain(_FLAGS if field and field.type is Type.BOOLEAN else ())
    return ()


def _inbound_types(project: Project) -> Iterator[Suggestion]:
    """Yield the event types, beginning with those that an inbound event names."""
    taken = {event.get(fields.EVENT_TYPE): event for event in project.model.of_kind(kinds.INBOUND)}
    yield from (Suggestion(name, event.name, event) for name, event in taken.items() if name)
    yield from _plain(sorted(project.catalog.definitions.keys() - taken.keys() - emitted_types(project.model)))


def _fields(project: Project, event: Mapping[str, str], groups: list[str]) -> Mapping[str, FieldDefinition]:
    definition = project.catalog.find(event.get("send") or event.get("type"))
    level = definition.fields if definition else {}
    for group in groups:
        level = level[group].children if group in level else {}
    return level


def _values_of(project: Project, step: Mapping[str, str]) -> list[Element]:
    contexts = project.model.of_kind(kinds.CONTEXT)
    return next((context.values for context in contexts if context.id == step.get("expect")), [])


def _choices(value: Element) -> Iterable[str]:
    if isinstance(value, RuleValue) and value.short_name == "verdict":
        return rule_kinds.VERDICTS
    return _FLAGS if value.value_type is Type.BOOLEAN else ()


def _words(meanings: Mapping[str, str]) -> Iterator[Suggestion]:
    return (Suggestion(word, what, closing="}" if word in _MAPPINGS else "") for word, what in meanings.items())


def _ids(elements: Iterable[Element]) -> Iterator[Suggestion]:
    return (Suggestion(element.id, element.name, element.owner) for element in elements)


def _plain(texts: Iterable[str]) -> Iterator[Suggestion]:
    return map(Suggestion, texts)
