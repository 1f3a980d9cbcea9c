"""The model has no monitoring context, so there is nothing for it to watch. Add a context to its details model."""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.model import kinds
from bamstudio.project.loading import Project

CODE = "CWMMV5019E"


def check(project: Project) -> Iterator[Finding]:
    if not project.model.of_kind(kinds.CONTEXT):
        place = (project.model.of_kind(kinds.DETAILS) or [project.model.root])[0]
        yield Finding("The model has no monitoring context. Add one to its details model.", place)
