"""A file that the model imports is missing, or a file of event definitions has a mistake. Correct the path, which is
relative to the model's folder, or correct the file at the line that the problem points to.
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.errors import InputError, quoted
from bamstudio.model import fields, kinds
from bamstudio.project.folders import located_file
from bamstudio.project.loading import Project

CODE = "CWMMV5017E"


def check(project: Project) -> Iterator[Finding | InputError]:
    for element in project.model.of_kind(kinds.IMPORT):
        location = element.get(fields.LOCATION)
        if location.strip() and not located_file(element).is_file():
            message = f"There is no file {quoted(location)}. The path counts from the model's folder."
            yield Finding(message, element, fields.LOCATION)
    yield from project.catalog.errors
