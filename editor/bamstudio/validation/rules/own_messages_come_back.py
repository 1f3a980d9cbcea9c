"""An outbound binding sends to a queue or a topic that an inbound binding of the same model reads from, so the service
would receive its own messages. Send them to an endpoint with another destination.
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.model import connectivity_kinds as declared
from bamstudio.project.loading import Project

CODE = "CWMMV5069W"


def check(project: Project) -> Iterator[Finding]:
    root, target = project.model.root, project.analysis.target
    readers = {target(binding): binding for binding in root.of_kind(declared.INBOUND_BINDING)}
    for binding in root.of_kind(declared.OUTBOUND_BINDING):
        endpoint = target(binding)
        if endpoint and endpoint in readers and not declared.ENDPOINTS[endpoint.kind].is_web:
            message = f"What this sends comes back through {readers[endpoint].name}. Send to another destination."
            yield Finding(message, binding, declared.OUTBOUND_ENDPOINT)
