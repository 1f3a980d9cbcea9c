"""`service.yaml` or the saved dashboard has a mistake, or names what the model lacks, so `serve` would refuse to start.

It is looked for once the model has no errors. The model can still be run and tested.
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
    return ()  # Found here, it would stop runs that never read these files.


def service_problems(project: Project) -> Iterator[Problem]:
    """The first in each file. The model must be free of errors."""
    for read in (read_settings, saved_layout):
        try:
            read(project)
        except InputError as error:
            yield Problem.from_error(CODE, error)
