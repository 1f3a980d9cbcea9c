"""This module renames contexts, values, KPIs, parameters, bindings, event types and fields in scenario files."""

from collections.abc import Collection, Iterator
from pathlib import Path

import yaml

from bamstudio.document.text import Replacement
from bamstudio.errors import InputError
from bamstudio.project.formats.yaml_nodes import parse_yaml, rewritten

ScenarioName = tuple[str, ...]
"""A scenario name identifies something that a scenario refers to.

It is `context`, `event`, `kpi`, `binding` or `parameter`, then an id, then the path to a value or a field inside that.
"""
_Found = Iterator[tuple[ScenarioName, yaml.Node]]


def renamed_in_scenario(text: str, file: Path, names: Collection[ScenarioName], new: str) -> list[Replacement]:
    """Return the replacements that write `new` wherever the scenario uses one of the names."""
    try:
        root = parse_yaml(text, file).node
    except InputError as error:
        raise InputError(f"{file.name} may use this name. Fix it first: {error.message}") from error
    return [replacement for name, node in _names(root) if name in names for replacement in rewritten(node, text, new)]


def _names(root: yaml.Node) -> _Found:
    tests = _items(_member(root, "tests"))
    for holder in (root, *tests):
        yield from _keys(_member(holder, "parameters"), ("parameter",))
    for step in (*_items(_member(root, "setup")), *(step for test in tests for step in _items(_member(test, "steps")))):
        for verb in ("expect", "end"):
            yield from _subject(step, verb, "context", "values")
        yield from _keys(_member(step, "expect_kpis"), ("kpi",))
        if isinstance(binding := _member(step, "receive"), yaml.ScalarNode):
            yield ("binding", binding.value), binding
        yield from _subject(step, "send", "event", "data")
        for event in _items(_member(step, "expect_events")):
            yield from _subject(event, "type", "event", "data")


def _subject(holder: yaml.Node, naming_key: str, kind: str, content_key: str) -> _Found:
    if isinstance(node := _member(holder, naming_key), yaml.ScalarNode):
        yield (kind, node.value), node
        yield from _keys(_member(holder, content_key), (kind, node.value))


def _keys(node: yaml.Node | None, above: ScenarioName) -> _Found:
    for item in _items(node):
        yield from _keys(item, above)
    for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
        if isinstance(key, yaml.ScalarNode):
            yield (*above, key.value), key
            yield from _keys(value, (*above, key.value))


def _member(node: yaml.Node, name: str) -> yaml.Node | None:
    pairs = node.value if isinstance(node, yaml.MappingNode) else ()
    return next((value for key, value in pairs if key.value == name), None)


def _items(node: yaml.Node | None) -> list[yaml.Node]:
    return list(node.value) if isinstance(node, yaml.SequenceNode) else []
