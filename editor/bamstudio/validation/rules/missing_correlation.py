"""An inbound event has no correlation, so it matches every active instance. That is right only if the event is meant
for all instances, or if the context's key is a constant. Add a correlation that compares a field of the event with the
key, or set "If several match" to "Deliver to all".
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.analysis.reads import inbound_events_read
from bamstudio.model import fields
from bamstudio.project.loading import Project

CODE = "CWMMV5040W"


def check(project: Project) -> Iterator[Finding]:
    for event in project.analysis.correlated_events:
        assert event.context
        if event.get(fields.CORRELATION).strip() or event.choice(fields.MANY_MATCHES).startswith("deliver"):
            continue
        key_maps = (key_map for key in event.context.keys for key_map in key.children)
        if any(inbound_events_read(project.analysis.term(key_map, fields.MAP_VALUE)) for key_map in key_maps):
            message = f"{event.name} matches every instance. Compare one of its fields with {event.context.keys[0].id}."
            yield Finding(message, event, fields.CORRELATION)
