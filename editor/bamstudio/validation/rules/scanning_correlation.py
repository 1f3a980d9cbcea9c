"""A correlation has to be tested on every active instance for every event, which gets slow as the number of instances
grows. The engine can look an instance up directly when the correlation has the form
`metric = something from the event`, alone or joined to other tests by `and`. Rewrite the correlation so that a metric
stands alone on one side of `=`.
"""

from collections.abc import Iterator

from bamstudio.analysis.correlation import instance_search
from bamstudio.analysis.findings import Finding
from bamstudio.model import fields
from bamstudio.project.loading import Project

CODE = "CWMMV5039W"


def check(project: Project) -> Iterator[Finding]:
    for event in project.analysis.correlated_events:
        if project.analysis.term(event, fields.CORRELATION) and not instance_search(event, project.analysis).probes:
            message = "This is tested on every instance. Compare a metric directly with the event, as in key = …."
            yield Finding(message, event, fields.CORRELATION)
