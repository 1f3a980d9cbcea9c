"""An inbound event uses the deprecated policy `retry`, which tries the event again later when no instance matches. A
reorder delay deals better with events that arrive too early. Choose another policy, and run the model with
`--reorder-delay`.
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.model import fields
from bamstudio.project.loading import Project

CODE = "CWMMV5021W"


def check(project: Project) -> Iterator[Finding]:
    for event in project.analysis.correlated_events:
        if event.choice(fields.NO_MATCH) == "retry":
            yield Finding("'retry' is deprecated. Run the model with a reorder delay instead.", event, fields.NO_MATCH)
