"""`service.yaml` or the saved dashboard layout has a mistake, or names something that the model does not have, so
`bamstudio serve` would refuse to start. Correct the file at the line that the problem points to. These files are
checked only once the model itself has no errors. Unlike other errors, this one does not stop you from running or
testing the model.
"""

from collections.abc import Iterable, Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.errors import InputError
from bamstudio.project.formats.service_settings import read_settings
from bamstudio.project.loading import Project
from bamstudio.project.saved_layout import saved_layout
from bamstudio.validation.problems import Problem

CODE = "CWMMV5057E"


def check(project: Project) -> Iterable[Finding]:
    return ()  # Reporting it here would stop runs that never read these files. See `service_problems`.


def service_problems(project: Project) -> Iterator[Problem]:
    """Yield the first problem in `service.yaml` and the first in the dashboard file. The model must have no errors."""
    for read in (read_settings, saved_layout):
        try:
            read(project)
        except InputError as error:
            yield Problem.from_error(CODE, error)
