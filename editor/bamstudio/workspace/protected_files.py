"""This module lists the files that belong to a project, which no output may replace."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from bamstudio.errors import InputError
from bamstudio.project.folders import (
    code_files,
    dashboard_file,
    definition_files,
    file_references,
    located_file,
    scenarios_beside,
)
from bamstudio.project.formats import column_mappings, log_list, traffic_plan
from bamstudio.project.formats.arrangement import arrangement_file
from bamstudio.project.formats.python_imports import helper_modules
from bamstudio.project.formats.service_settings import settings_file
from bamstudio.project.formats.yaml_nodes import read_yaml
from bamstudio.project.loading import Project


def scenario_inputs(file: Path) -> list[Path]:
    """Return a scenario file, and the logs and messages that its steps read."""
    return [file, *_named_in(file, "feed", "file")]


def _named_in(file: Path, *keys: str) -> Iterator[Path]:
    """Yield the files that a YAML file names under these keys, at any depth, even if it has other mistakes."""
    with suppress(InputError):
        for node in read_yaml(file).values_under(keys):
            yield file.parent / node.value


def _settings(project: Project) -> list[Path]:
    model = project.model.path
    beside = map(model.with_name, (column_mappings.FILE_NAME, log_list.FILE_NAME, traffic_plan.FILE_NAME))
    return [arrangement_file(model), dashboard_file(model), settings_file(model), *beside]


def _logs(project: Project) -> Iterator[Path]:
    with suppress(InputError):
        for log in log_list.log_list(project.model.path).logs:
            yield from log_list.log_files(log.path)


def _of_scenarios(project: Project) -> Iterator[Path]:
    for file in scenarios_beside(project.model.path):
        yield from scenario_inputs(file)


_SOURCES: dict[str, Callable[[Project], Iterable[Path]]] = {
    "This is the model": lambda project: [project.model.path],
    "This file defines events": lambda project: definition_files(project.model),
    "The model names this file": lambda project: (located_file(*named) for named in file_references(project.model)),
    "The model's code imports this file": lambda project: helper_modules(code_files(project.model)),
    "This file holds settings of the project": _settings,
    "This is a log of the project": _logs,
    "The service reads this file": lambda project: _named_in(settings_file(project.model.path), "file"),
    "The project's tests read this file": _of_scenarios,
}
"""Each entry gives the reason for which some files are protected, and the function that finds them."""


def protected_files(project: Project) -> Iterator[tuple[Path, str]]:
    """Yield each file of the project, which may not exist, with a clause that says why it must be kept."""
    for reason, find in _SOURCES.items():
        for file in find(project):
            yield file, reason
