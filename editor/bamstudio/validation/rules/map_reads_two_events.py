"""A map reads two different inbound events. Events are processed one at a time, so only one of the two could ever have
values. Write a separate map for each event. To combine fields of both events, first store each field in a metric.
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.analysis.reads import inbound_events_read
from bamstudio.model import fields, kinds
from bamstudio.project.loading import Project

CODE = "CWMMV5013E"


def check(project: Project) -> Iterator[Finding]:
    for element in project.model.of_kind(kinds.MAP):
        events = inbound_events_read(project.analysis.term(element, fields.MAP_VALUE))
        if len(events) > 1:
            names = " and ".join(event.id for event in events)
            yield Finding(f"This map reads {names}. Use one map for each event.", element, fields.MAP_VALUE)
