"""This module finds where scenarios, columns.yaml and service.yaml name something of the model.

Validation checks these names and renaming rewrites them. The files are read leniently, so that one mistake in a file
hides none of its names.
"""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import yaml

from bamstudio.errors import InputError
from bamstudio.model import rule_kinds
from bamstudio.project.folders import SCENARIO_SUFFIX
from bamstudio.project.formats import column_mappings, service_settings
from bamstudio.project.formats.yaml_nodes import parse_yaml

ModelName = tuple[str, ...]
"""A model name is `context`, `rule`, `event`, `kpi`, `binding` or `parameter`, then an id, then a part of that."""
ANY_TYPE = ""
"""This stands for the event type where each row of a log states its own."""


class NameUse(NamedTuple):
    """A name use is one place at which a YAML file names something of the model."""

    name: ModelName
    node: yaml.Node
    is_path: bool = False
    """If true, the node holds a field's whole path, perhaps loosely spelled. Otherwise it holds the last part."""


_Uses = Iterator[NameUse]


def settings_files(model: Path) -> list[Path]:
    """Return the existing files of settings that can name event types and fields."""
    files = model.with_name(column_mappings.FILE_NAME), service_settings.settings_file(model)
    return [file for file in files if file.is_file()]


def is_of_another_model(text: str, file: Path, model: Path) -> bool:
    """Tell whether a scenario's text names another model. An unreadable file could be of any, so it gives False."""
    try:
        named = parse_yaml(text, file).mapping(required=("model",))["model"].text()
    except InputError:
        return False
    return os.path.abspath(file.parent / named) not in map(os.path.abspath, (model, model.parent))


def name_uses(text: str, file: Path) -> list[NameUse]:
    """Return the names in a scenario file or a file of settings. Raises `InputError` if the text is not YAML."""
    find: Callable[[yaml.Node], _Uses] = _in_scenario if file.name.endswith(SCENARIO_SUFFIX) else _in_settings
    return list(find(_root(text, file)))


def readings(text: str, file: Path) -> list[yaml.Node]:
    """Return the entries of a file of settings that say how to read a log."""
    return _readings(_root(text, file))


def type_of(reading: yaml.Node) -> str:
    """Return the event type of all the rows that a reading applies to, or `ANY_TYPE`."""
    return next((node.value for node in scalars(member(reading, "type"))), ANY_TYPE)


def _root(text: str, file: Path) -> yaml.Node:
    # A scenario is parsed as its other readers parse it, so that they share the cached tree.
    return (parse_yaml(text, file) if file.name.endswith(SCENARIO_SUFFIX) else parse_yaml(text, file, True)).node


def _readings(root: yaml.Node) -> list[yaml.Node]:
    return [*_items(member(root, "tables")), *_values(member(root, "sources"))]


def _in_settings(root: yaml.Node) -> _Uses:
    for reading in _readings(root):
        yield from _named("event", member(reading, "type"))
        yield from _fields(type_of(reading), *_values(member(reading, "columns")), member(reading, "optional"))
    for topic in _values(member(root, "topics")):
        yield from _named("event", topic)
    for purge in _items(member(root, "purges")):
        yield from _named("event", member(purge, "event"))
    for summary in _values(member(root, "summaries")):
        for use in _named("event", member(summary, "event")):
            yield use
            yield from _fields(use.node.value, *(member(summary, key) for key in ("by", "sum", "time")))


def _fields(type_name: str, *nodes: yaml.Node | None) -> _Uses:
    for node in nodes:
        for scalar in scalars(node):
            yield NameUse(("event", type_name, *scalar.value.split("/")), scalar, is_path=True)


def _in_scenario(root: yaml.Node) -> _Uses:
    tests = _items(member(root, "tests"))
    for holder in (root, *tests):
        yield from _keys(member(holder, "parameters"), ("parameter",))
    for step in (*_items(member(root, "setup")), *(step for test in tests for step in _items(member(test, "steps")))):
        for verb in ("expect", "end"):
            yield from _subject(step, verb, "context", "values")
        yield from _keys(member(step, "expect_kpis"), ("kpi",))
        yield from _named("binding", member(step, "receive"))
        yield from _subject(step, "send", "event", "data")
        for event in _items(member(step, "expect_events")):
            yield from _subject(event, "type", "event", "data")
            if type_of(event) in rule_kinds.ALERT_TYPES and (data := member(event, "data")):
                yield from _named("rule", member(data, "rule"))
                yield from _named("context", member(data, "context"))


def _named(kind: str, node: yaml.Node | None) -> _Uses:
    if isinstance(node, yaml.ScalarNode):
        yield NameUse((kind, node.value), node)


def _subject(holder: yaml.Node, naming_key: str, kind: str, content_key: str) -> _Uses:
    for use in _named(kind, member(holder, naming_key)):
        yield use
        yield from _keys(member(holder, content_key), use.name)


def _keys(node: yaml.Node | None, above: ModelName) -> _Uses:
    for item in _items(node):
        yield from _keys(item, above)
    for key, value in pairs(node):
        if isinstance(key, yaml.ScalarNode):
            yield NameUse((*above, key.value), key)
            yield from _keys(value, (*above, key.value))


def pairs(node: yaml.Node | None) -> list[tuple[yaml.Node, yaml.Node]]:
    return node.value if isinstance(node, yaml.MappingNode) else []


def member(node: yaml.Node, name: str) -> yaml.Node | None:
    return next((value for key, value in pairs(node) if key.value == name), None)


def scalars(node: yaml.Node | None) -> list[yaml.ScalarNode]:
    """Return a single value, or the single values of a list."""
    return [item for item in (node, *_items(node)) if isinstance(item, yaml.ScalarNode)]


def _items(node: yaml.Node | None) -> list[yaml.Node]:
    return node.value if isinstance(node, yaml.SequenceNode) else []


def _values(node: yaml.Node | None) -> list[yaml.Node]:
    return [value for _, value in pairs(node)]
