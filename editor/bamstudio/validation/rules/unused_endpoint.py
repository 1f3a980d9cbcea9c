"""No binding uses this endpoint, so nothing is received from it or sent to it. Add an inbound or outbound binding for
the endpoint, or delete it.
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.model import connectivity_kinds as declared
from bamstudio.project.loading import Project

CODE = "CWMMV5067W"


def check(project: Project) -> Iterator[Finding]:
    root = project.model.root
    used = set(map(project.analysis.target, root.of_kind(*declared.BINDINGS)))
    for endpoint in root.of_kind(*declared.ENDPOINTS):
        if endpoint not in used:
            yield Finding(f"No binding uses {endpoint.name}. Add one, or delete the endpoint.", endpoint)
