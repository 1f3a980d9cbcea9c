"""Two inbound bindings read from the same HTTP endpoint or the same queue, but each message there can go to only one
binding. Keep one binding, and give it a classifier for each kind of message.
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.model import connectivity_kinds as declared
from bamstudio.model.elements import Element
from bamstudio.project.loading import Project

CODE = "CWMMV5065E"


def check(project: Project) -> Iterator[Finding]:
    first_by_endpoint: dict[Element, Element] = {}
    for binding in project.model.root.of_kind(declared.INBOUND_BINDING):
        endpoint = project.analysis.target(binding)
        if endpoint is None or endpoint.get(declared.DESTINATION).strip().startswith("/topic/"):
            continue
        if (first := first_by_endpoint.setdefault(endpoint, binding)) is not binding:
            message = (
                f"{first.name} already takes the messages of {endpoint.name}. Give it a classifier for each shape."
            )
            yield Finding(message, binding, declared.INBOUND_ENDPOINT)
