"""This module words the steps of a test as the rows of a table, with the actual values beside the expected ones."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from bamstudio.editing.scenarios.changes import StepPlace, TestPlace
from bamstudio.editing.scenarios.vocabulary import Term, Terms, Vocabulary
from bamstudio.errors import InputError
from bamstudio.events.display import flat_fields
from bamstudio.expressions import lexical
from bamstudio.expressions.display import readable
from bamstudio.expressions.types import Type
from bamstudio.project.formats.yaml_nodes import YamlNode, parse_yaml
from bamstudio.replay.inputs import Advance, End, Feed, Send
from bamstudio.scenarios.scenario_file import read_scenario
from bamstudio.scenarios.step_results import Comparison, KeyPath, Match, StepResult
from bamstudio.scenarios.steps import (
    Action,
    Expect,
    ExpectedEvent,
    ExpectEvents,
    ExpectFailures,
    ExpectKpis,
    Receive,
    read_step,
)
from bamstudio.sentences.durations import exact_duration

_ABSENT = {
    Match.NO_INSTANCE: "no such instance",
    Match.UNKNOWN_NAME: "not in the model",
    Match.MISSING: "did not occur",
}


class Line(NamedTuple):
    """A line is one thing that a step expects, with what was found. `actual` is blank until the test has run."""

    expected: str
    actual: str = ""
    differs: bool = False


@dataclass(frozen=True)
class StepRow:
    """A step row is one step as the text has it now. A step that cannot be read has an `error` and no `action`."""

    place: StepPlace
    line: int
    action: Action | None
    error: str = ""


def step_rows(test: TestPlace, text: str) -> tuple[TestPlace, str, list[StepRow]]:
    """Return the test at a place, or else the file's last, with its name and its rows, of which the setup comes first.

    Raises `InputError` if the file cannot be read.
    """
    tests, entries = read_scenario(test.file, text).cases, parse_yaml(text, test.file).mapping()
    test = test._replace(number=min(test.number, len(tests) - 1))
    lists: dict[KeyPath, YamlNode] = {("setup",): entries["setup"]} if "setup" in entries else {}
    lists["tests", test.number, "steps"] = entries["tests"].items()[test.number].mapping()["steps"]
    rows = [
        _row(StepPlace(test.file, path, position), entry)
        for path, steps in lists.items()
        for position, entry in enumerate(steps.items())
    ]
    return test, tests[test.number].name, rows


def _row(place: StepPlace, entry: YamlNode) -> StepRow:
    try:
        return StepRow(place, entry.line, read_step(entry).action)
    except InputError as error:
        return StepRow(place, error.line or entry.line, None, error.message)


def sentence(row: StepRow, words: Vocabulary) -> str:
    return "Setup: " * row.place.is_setup + _sentence(row, words)


def _sentence(row: StepRow, words: Vocabulary) -> str:
    match step := row.action:
        case Send():
            when = f" at {readable(step.time)}" if step.time else ""
            return f"Send {step.type}{when}{_with(step.data, words.sent.get(step.type, {}))}"
        case Advance():
            return f"Advance the clock by {exact_duration(step.duration)}"
        case Feed():
            return f"Feed the events of {step.files[0].name}"
        case Receive():
            message = "a message" if isinstance(step.message, str) else step.message.name
            outcome = f", and expect the problem “{step.problem}”" if step.problem else ""
            return (
                f"Receive {message} on {step.binding}{', and expect it to be discarded' * step.is_discarded}{outcome}"
            )
        case End() | Expect():
            verb = "End" if isinstance(step, End) else "Expect"
            return f"{verb} {words.contexts.get(step.context, step.context)} {', '.join(step.key)}"
        case ExpectKpis():
            return "Expect the KPIs"
        case ExpectEvents():
            return "Expect these alerts" if step.events else "Expect no alerts"
        case ExpectFailures():
            return "Expect these failures" if step.reasons else "Expect no failures"
    return f"Line {row.line} cannot be read"


def lines(row: StepRow, words: Vocabulary, result: StepResult | None) -> list[Line]:
    """Return a line for each thing that a step expects, and for each that occurred without being expected."""
    within = row.action.within if isinstance(row.action, Expect | ExpectKpis | ExpectEvents) else None
    tolerance = Term("", Type.DURATION if within and within.startswith("P") else None).read(within)
    return _compared_lines(row, words, result) + [Line(f"within {shown(tolerance)}")] * bool(within)


def _compared_lines(row: StepRow, words: Vocabulary, result: StepResult | None) -> list[Line]:
    comparisons = result.comparisons if result else ()
    found = {comparison.path: comparison for comparison in comparisons if comparison.match is not Match.SURPLUS}
    match step := row.action:
        case Expect():
            listed = list(_value_lines(step.values, "values", words.values.get(step.context, {}), found))
            if step.state:
                listed.insert(0, _value_line(Term("state"), step.state, found.get(("state",))))
            if ("key",) in found or not listed:
                is_missing = ("key",) in found
                actual = _ABSENT[Match.NO_INSTANCE] if is_missing else "exists" if result and not result.message else ""
                listed.insert(0, Line("exists", actual, is_missing))
            return listed
        case ExpectKpis():
            return list(_value_lines(step.values, "expect_kpis", words.kpis, found))
        case ExpectEvents() | ExpectFailures():
            items: list[Any] = step.events if isinstance(step, ExpectEvents) else step.reasons
            own = defaultdict(list)
            for comparison in found.values():
                own[comparison.path[1]].append(comparison)
            placed = [((at, 1), line) for at, item in enumerate(items) for line in _item_lines(item, words, own[at])]
            for surplus in (comparison for comparison in comparisons if comparison.match is Match.SURPLUS):
                placed.append(((int(surplus.path[1]), 0), Line("—", _item_text(surplus.actual, words), True)))
            nothing = Line("none", "none" if result and not result.message else "")
            return [line for _, line in sorted(placed, key=lambda pair: pair[0])] or [nothing]
    return []


def _value_lines(
    values: Mapping[str, Any], key: str, terms: Terms, found: Mapping[KeyPath, Comparison]
) -> Iterator[Line]:
    for name, written in values.items():
        yield _value_line(terms.get(name, Term(name)), written, found.get((key, name)))


def _value_line(term: Term, written: Any, comparison: Comparison | None) -> Line:
    if comparison is None:
        return Line(f"{term.name}: {shown(term.read(written))}")
    expected, actual = _side_by_side(comparison)
    return Line(f"{term.name}: {expected}", actual, comparison.match is not Match.SAME)


def _side_by_side(comparison: Comparison) -> tuple[str, str]:
    """Return the expected and the actual value, in full if rounding would hide that they differ."""
    expected, actual = shown(comparison.expected), _ABSENT.get(comparison.match) or shown(comparison.actual)
    if comparison.match is Match.DIFFERENT and expected == actual:
        return lexical.to_output(comparison.expected), lexical.to_output(comparison.actual)
    return expected, actual


def _item_lines(item: ExpectedEvent | str, words: Vocabulary, found: list[Comparison]) -> Iterator[Line]:
    """Yield the line of an expected event or failure, and below it one for each field that differs."""
    differing = [comparison for comparison in found if comparison.match is Match.DIFFERENT]
    absence = _ABSENT.get(found[0].match, "") if found else ""
    presence = "occurred" if differing else "as expected" if found else ""
    yield Line(_item_text(item, words), absence or presence, bool(absence))
    for comparison in differing:
        name = "/".join(part for part in comparison.path[3:] if isinstance(part, str)) or "time"
        yield _value_line(Term(f"    {name}"), None, comparison)


def _item_text(item: ExpectedEvent | str, words: Vocabulary) -> str:
    if isinstance(item, str):
        return item
    when = f" at {readable(item.time)}" if item.time else ""
    return f"{item.type}{_with(item.data, words.emitted.get(item.type, {}))}{when}"


def _with(data: Mapping[str, Any], terms: Terms) -> str:
    values = ((name, terms.get(name, Term(name)).read(value)) for name, value in flat_fields(data))
    listed = ", ".join(f"{name} {shown(value)}" for name, value in values)
    return listed and f" with {listed}"


def shown(value: Any) -> str:
    """Return a value for people to read, on one line."""
    if value is None:
        return "empty"
    if isinstance(value, dict | list):
        return "several values"
    text = " ↵ ".join(readable(value).splitlines())
    return text if text and text == text.strip() else f"“{text}”"
