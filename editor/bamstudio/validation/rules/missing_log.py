"""`logs.yaml` lists a log that is not there, or has a mistake, so the project's figures cannot be worked out. Put the
log back, correct its path, or remove it from the list. The list is checked only once the model itself has no errors.
Unlike other errors, this one does not stop you from testing the model, or from running it on other events.
"""

from collections.abc import Iterable

from bamstudio.analysis.findings import Finding
from bamstudio.errors import InputError
from bamstudio.project.formats.log_list import log_list
from bamstudio.project.loading import Project
from bamstudio.validation.problems import Problem

CODE = "CWMMV5072E"


def check(project: Project) -> Iterable[Finding]:
    return ()  # Reporting it here would stop runs that never read the list. See `log_problems`.


def log_problems(project: Project) -> list[Problem]:
    """Return a problem for each listed log that is missing, or for the mistake that makes the list unreadable."""
    try:
        errors = log_list(project.model.path, project.read).errors()
    except InputError as error:
        errors = [error]
    return [Problem.from_error(CODE, error) for error in errors]
