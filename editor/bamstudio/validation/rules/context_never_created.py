"""No inbound event creates instances of this context, so the context will always be empty. In the inbound event that
comes first, set "If no instance matches" to "Create an instance".
"""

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
