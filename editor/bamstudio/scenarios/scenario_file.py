"""This module reads scenario files, which hold the tests of a model in YAML."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta, tzinfo
from pathlib import Path
from typing import Any

from bamstudio.errors import InputError
from bamstudio.model.periods import instant_of
from bamstudio.project.formats.yaml_nodes import YamlNode, parse_yaml, read_yaml
from bamstudio.scenarios.step_results import KeyPath
from bamstudio.scenarios.steps import ScenarioStep, action_in_zone, read_duration, read_fields, read_step, read_time

FORMAT_VERSION = "1"
_SETTINGS = ("start", "reorder_delay", "parameters")


@dataclass(frozen=True)
class ScenarioTest:
    """A scenario test is a named list of steps, with the settings under which they run."""

    name: str
    line: int
    steps: list[ScenarioStep]
    error: InputError | None = None
    """This is the error of a step that cannot be read. It fails its own test, and the other tests still run."""
    start: datetime | None = None
    reorder_delay: timedelta | None = None
    parameters: dict[str, Any] = field(default_factory=dict)
    """These are the file's parameters, overridden by the test's own."""
    number: int = 0
    """This is the test's position in its file, counted from 0."""
    setup_count: int = 0
    """So many of the first steps are the file's setup."""

    def path_of(self, position: int) -> KeyPath:
        """Return the path from the top of the file to the step at a position."""
        if position < self.setup_count:
            return "setup", position
        return "tests", self.number, "steps", position - self.setup_count

    def in_zone(self, zone: tzinfo) -> "ScenarioTest":
        """Return the test with its start and its events' times in UTC. Those that state no zone are in `zone`."""
        steps = [step._replace(action=action_in_zone(step.action, zone)) for step in self.steps]
        return replace(self, steps=steps, start=self.start and instant_of(self.start, zone))


@dataclass(frozen=True)
class Scenario:
    """A scenario is a file of tests, with the path of the model that they are for."""

    file: Path
    model: Path
    cases: list[ScenarioTest]


def read_scenario(path: Path, text: str | None = None) -> Scenario:
    root = (read_yaml(path) if text is None else parse_yaml(text, path)).of_version(FORMAT_VERSION)
    entries = root.mapping(("version", "model", *_SETTINGS, "setup", "tests"), required=("model", "tests"))
    setup = list(map(read_step, entries["setup"].items())) if "setup" in entries else []
    tests = [_read_test(number, entry, entries, setup) for number, entry in enumerate(entries["tests"].items())]
    if not tests:
        raise entries["tests"].error("This scenario has no tests.")
    return Scenario(path, path.parent / entries["model"].text(), tests)


def _read_test(number: int, entry: YamlNode, of_file: dict[str, YamlNode], setup: list[ScenarioStep]) -> ScenarioTest:
    entries = entry.mapping(("name", *_SETTINGS, "steps"), required=("name", "steps"))
    name, settings = entries["name"].text(), of_file | entries
    start = read_time(settings.get("start"))
    delay = read_duration(settings["reorder_delay"]) if "reorder_delay" in settings else None
    parameters = read_fields(of_file.get("parameters")) | read_fields(entries.get("parameters"))
    try:
        steps = [*setup, *map(read_step, entries["steps"].items())]
    except InputError as error:
        return ScenarioTest(name, entry.line, [], error, number=number)
    return ScenarioTest(name, entry.line, steps, None, start, delay, parameters, number, len(setup))
