"""`MODEL.canvas.yaml`, which keeps the positions and groups on the canvas, is damaged or comes from a newer BAM Studio.
The canvas is laid out automatically meanwhile, and the file is left as it is, so nodes cannot be moved or grouped. Mend
the file, or delete it to start afresh. It is checked only once the model itself has no errors.
"""

from collections.abc import Iterable

from bamstudio.analysis.findings import Finding
from bamstudio.errors import InputError
from bamstudio.project.formats.arrangement import saved_arrangement
from bamstudio.project.loading import Project
from bamstudio.validation.problems import Problem

CODE = "CWMMV5085W"


def check(project: Project) -> Iterable[Finding]:
    return ()  # The problem is in no element of the model. See `arrangement_problems`.


def arrangement_problems(project: Project) -> list[Problem]:
    try:
        saved_arrangement(project.model.path, project.read)
    except InputError as error:
        return [Problem.from_error(CODE, error)]
    return []
