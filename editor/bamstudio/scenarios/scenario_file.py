"""Scenario files: tests of a model, written in YAML."""

import os
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from bamstudio.errors import InputError
from bamstudio.project.formats.yaml_nodes import YamlNode, parse_yaml, read_yaml
from bamstudio.scenarios.steps import ScenarioStep, read_fields, read_length, read_step, read_time

FORMAT_VERSION = "1"
_SETTINGS = ("start", "reorder_delay", "parameters")


@dataclass(frozen=True)
class ScenarioTest:
    name: str
    line: int
    steps: list[ScenarioStep]
    mistake: InputError | None = None
    """A step that cannot be read fails its own test, and the others still run."""
    start: datetime | None = None
    reorder_delay: timedelta | None = None
    parameters: dict[str, Any] = field(default_factory=dict)
    """The file's, and over them the test's own."""


@dataclass(frozen=True)
class Scenario:
    file: Path
    model: Path
    cases: list[ScenarioTest]


def read_scenario(path: Path, text: str | None = None) -> Scenario:
    root = (read_yaml(path) if text is None else parse_yaml(text, path)).of_version(FORMAT_VERSION)
    entries = root.mapping(("version", "model", *_SETTINGS, "setup", "tests"), required=("model", "tests"))
    setup = list(map(read_step, entries["setup"].items())) if "setup" in entries else []
    cases = [_case(entry, entries, setup) for entry in entries["tests"].items()]
    if not cases:
        raise entries["tests"].error("This scenario has no tests.")
    return Scenario(path, path.parent / entries["model"].text(), cases)


def is_of_another_model(text: str, file: Path, model: Path) -> bool:
    """A file that cannot be read could be of any."""
    try:
        named = parse_yaml(text, file).mapping(required=("model",))["model"].text()
    except InputError:
        return False
    return Path(os.path.normpath(file.parent / named)) not in (model, model.parent)


def _case(entry: YamlNode, of_file: dict[str, YamlNode], setup: list[ScenarioStep]) -> ScenarioTest:
    entries = entry.mapping(("name", *_SETTINGS, "steps"), required=("name", "steps"))
    name, settings = entries["name"].text(), of_file | entries
    start = read_time(settings.get("start"))
    delay = read_length(settings["reorder_delay"]) if "reorder_delay" in settings else None
    parameters = read_fields(of_file.get("parameters")) | read_fields(entries.get("parameters"))
    try:
        return ScenarioTest(
            name, entry.line, [*setup, *map(read_step, entries["steps"].items())], None, start, delay, parameters
        )
    except InputError as mistake:
        return ScenarioTest(name, entry.line, [], mistake)
