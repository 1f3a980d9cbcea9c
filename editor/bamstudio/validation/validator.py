"""This module runs every validation rule on a project."""

import importlib
import pkgutil
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Protocol, cast

from bamstudio.analysis.findings import Finding
from bamstudio.cancellation import checkpoint
from bamstudio.errors import InputError
from bamstudio.model import fields
from bamstudio.project.loading import Project, load_project
from bamstudio.suggestion_budget import suggestion_budget
from bamstudio.validation import rules
from bamstudio.validation.problems import UNREADABLE_MODEL, Problem, Severity, errors_among, severity_of

_MAX_ERRORS_SHOWN = 20


class Rule(Protocol):
    """A rule is a module in `rules` with a `CODE` and a `check` function. Its docstring is its help."""

    CODE: str
    __name__: str
    __doc__: str

    def check(self, project: Project) -> Iterable[Finding | InputError]: ...


@cache
def all_rules() -> list[Rule]:
    modules = (
        importlib.import_module(f"{rules.__name__}.{found.name}") for found in pkgutil.iter_modules(rules.__path__)
    )
    return sorted((cast(Rule, module) for module in modules), key=lambda rule: rule.CODE)


def rule_name(code: str) -> str:
    return _rules_by_code()[code].__name__.rpartition(".")[2]


def rule_help(code: str) -> str:
    return " ".join(_rules_by_code()[code].__doc__.split())


def validate(project: Project, only_errors: bool = False) -> list[Problem]:
    """Return a project's problems, sorted by place.

    Warnings are about how a model behaves, so they are looked for only once it has no errors.
    """
    problems = _found(project, Severity.ERROR)
    if not only_errors:
        milder = _found(project, Severity.NOTICE) + ([] if problems else _found(project, Severity.WARNING))
        problems += (problem for problem in milder if not _is_silenced(problem))
    return sorted(problems, key=lambda problem: (problem.file != project.model.path, problem.line, problem.column))


def validate_file(path: Path, extra_check: Callable[[Project], Iterable[Problem]]) -> list[Problem]:
    """Load a model and return its problems, including those from `extra_check` if it has no errors.

    Raise `InputError` only if there is no text to validate.
    """
    try:
        problems = validate(project := load_project(path))
        return problems if errors_among(problems) else [*problems, *extra_check(project)]
    except InputError as error:
        if error.line is None:
            raise
        return [Problem.from_error(UNREADABLE_MODEL, error)]


def require_valid(project: Project) -> Project:
    """Return the project if it has no errors, and otherwise raise an `InputError` that lists them."""
    errors = validate(project, only_errors=True)
    if errors:
        listed = [str(error) for error in errors[:_MAX_ERRORS_SHOWN]]
        if len(errors) > len(listed):
            listed.append(f"… and {len(errors) - len(listed)} more")
        raise InputError("\n".join(["The model cannot run until its errors are fixed:", *listed]), project.model.path)
    return project


@cache
def _rules_by_code() -> dict[str, Rule]:
    return {rule.CODE: rule for rule in all_rules()}


def _found(project: Project, severity: Severity) -> list[Problem]:
    problems: list[Problem] = []
    for rule in all_rules():
        if severity_of(rule.CODE) is severity:
            checkpoint()
            with suggestion_budget():
                problems += (_problem(rule.CODE, found, project) for found in rule.check(project))
    return problems


def _is_silenced(problem: Problem) -> bool:
    listed = problem.finding.element.owner.get(fields.SILENCED) if problem.finding else ""
    return problem.code in listed.replace(",", " ").split()


def _problem(code: str, found: Finding | InputError, project: Project) -> Problem:
    if isinstance(found, InputError):
        return Problem.from_error(code, found)
    position, span = project.model.lines.position, found.span
    return Problem(code, found.message, project.model.path, *position(span.start), found, position(span.end))
