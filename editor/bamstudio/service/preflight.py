"""The mistakes in a project's files that would keep its service from starting."""

from collections.abc import Iterator

from bamstudio.errors import InputError
from bamstudio.project.loading import Project
from bamstudio.reporting.layouts import saved_or_automatic
from bamstudio.service.settings import read_settings
from bamstudio.validation.problems import Problem
from bamstudio.validation.rules.unusable_service_file import CODE


def service_problems(project: Project) -> Iterator[Problem]:
    """The first in each file. The model must be free of errors."""
    for read in (read_settings, saved_or_automatic):
        try:
            read(project)
        except InputError as error:
            yield Problem.from_error(CODE, error)
