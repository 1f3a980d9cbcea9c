"""An inbound event has a sequence path, but its correlation does not test the key of the root context. Reordering puts
events in sequence separately for each root key, so it must know which key an event belongs to. Compare a field of the
event with that key in the correlation.
"""

from collections.abc import Iterator

from bamstudio.analysis.correlation import contexts_down_to, root_key_probes
from bamstudio.analysis.findings import Finding
from bamstudio.model import fields
from bamstudio.project.loading import Project

CODE = "CWMMV5020E"


def check(project: Project) -> Iterator[Finding]:
    analysis = project.analysis
    for event in analysis.inbound_events:
        is_reordered = analysis.term(event, fields.SEQUENCE_PATH) is not None
        root = contexts_down_to(event)[0]
        if is_reordered and root.keys and not analysis.is_unresolved(event) and not root_key_probes(event, analysis):
            message = f"To be reordered, {event.id} must compare one of its fields with {root.keys[0].id}."
            yield Finding(message, event, fields.CORRELATION)
