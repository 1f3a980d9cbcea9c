"""An instance is found at once when the correlation has an `and`-term of the form `metric = something from the event`.
Otherwise each event is tested on every active instance, which gets slow as they grow in number.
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
