"""Runs every rule. A rule is a module in `rules` with a `CODE` and a `check`; its docstring is its help."""

import importlib
import pkgutil
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Protocol, cast

from bamstudio.analysis.findings import Finding
from bamstudio.cancelling import checkpoint
from bamstudio.errors import InputError
from bamstudio.project.loading import Project, load_project
from bamstudio.validation import rules
from bamstudio.validation.problems import UNREADABLE_MODEL, Problem, errors_among

_MOST_ERRORS_SHOWN = 20


class Rule(Protocol):
    CODE: str
    __name__: str
    __doc__: str

    def check(self, project: Project) -> Iterable[Finding | InputError]: ...


@cache
def all_rules() -> list[Rule]:
    modules = (
        importlib.import_module(f"{rules.__name__}.{each.name}") for each in pkgutil.iter_modules(rules.__path__)
    )
    return sorted((cast(Rule, module) for module in modules), key=lambda rule: rule.CODE)


def validate(project: Project) -> list[Problem]:
    problems: list[Problem] = []
    for rule in all_rules():
        checkpoint()
        problems += (_problem(rule.CODE, found, project) for found in rule.check(project))
    return sorted(problems, key=lambda problem: (problem.file != project.model.path, problem.line, problem.column))


def validate_file(path: Path) -> list[Problem]:
    """Raises `InputError` only when there is no text to judge."""
    try:
        return validate(load_project(path))
    except InputError as error:
        if error.line is None:
            raise
        return [Problem.from_error(UNREADABLE_MODEL, error)]


def require_valid(project: Project) -> Project:
    errors = errors_among(validate(project))
    if errors:
        listed = [str(error) for error in errors[:_MOST_ERRORS_SHOWN]]
        if len(errors) > len(listed):
            listed.append(f"… and {len(errors) - len(listed)} more")
        raise InputError("\n".join(["The model cannot run until its errors are mended:", *listed]), project.model.path)
    return project


def _problem(code: str, found: Finding | InputError, project: Project) -> Problem:
    if isinstance(found, InputError):
        return Problem.from_error(code, found)
    return Problem(code, found.message, project.model.path, *project.model.lines.position(found.span.start), found)
