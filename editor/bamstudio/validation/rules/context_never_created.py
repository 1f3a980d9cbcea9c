"""An instance comes into being only through an inbound event that is set to create one when none matches."""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.model import kinds
from bamstudio.project.loading import Project

CODE = "CWMMV5029W"


def check(project: Project) -> Iterator[Finding]:
    for context in project.model.of_kind(kinds.CONTEXT):
        if not context.creating_events:
            yield Finding(
                f"Nothing creates an instance of {context.name}. Let one of its inbound events do so.", context
            )
