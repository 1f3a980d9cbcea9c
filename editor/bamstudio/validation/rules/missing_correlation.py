"""An inbound event without a correlation matches every active instance. That suits an event that is delivered to all,
and a context whose key is a constant, but nothing else.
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
        key_maps = (each for key in event.context.keys for each in key.children)
        if any(inbound_events_read(project.analysis.term(each, fields.MAP_VALUE)) for each in key_maps):
            message = f"{event.name} matches every instance. Compare one of its fields with {event.context.keys[0].id}."
            yield Finding(message, event, fields.CORRELATION)
