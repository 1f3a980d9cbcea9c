"""A metric is part of the key, but has no map that gives it a value. Add an inbound event that creates instances, and
give the key metric a map that reads a field of that event.
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.model import kinds
from bamstudio.project.loading import Project

CODE = "CWMMV5010E"


def check(project: Project) -> Iterator[Finding]:
    for context in project.model.of_kind(kinds.CONTEXT):
        # Where an event creates the context, CWMMV0108E says this, and names the event too.
        if not context.creating_events:
            for key in context.keys:
                if not key.of_kind(kinds.MAP):
                    yield Finding(
                        "Nothing sets this key. Add an event that creates the instance, and a map that reads it.",
                        key,
                    )
