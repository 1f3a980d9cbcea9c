"""This module checks the files beside a model, whose mistakes do not keep the model itself from running."""

from bamstudio.project.loading import Project
from bamstudio.validation.problems import Problem
from bamstudio.validation.rules.missing_log import log_problems
from bamstudio.validation.rules.outdated_name import outdated_names
from bamstudio.validation.rules.unreadable_arrangement import arrangement_problems
from bamstudio.validation.rules.unusable_service_file import service_problems


def problems_in_other_files(project: Project) -> list[Problem]:
    """Return the problems of the settings, logs, arrangement, dashboard and scenarios of an error-free model."""
    problems = [*service_problems(project), *log_problems(project), *arrangement_problems(project)]
    places = {(problem.file, problem.line, problem.column) for problem in problems}
    return problems + [
        problem for problem in outdated_names(project) if (problem.file, problem.line, problem.column) not in places
    ]
