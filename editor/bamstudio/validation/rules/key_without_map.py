"""A key needs a map to give it a value."""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.model import fields, kinds
from bamstudio.project.loading import Project

CODE = "CWMMV5010E"


def check(project: Project) -> Iterator[Finding]:
    for context in project.model.of_kind(kinds.CONTEXT):
        # Where an event creates the context, CWMMV0108E says this, and names the event too.
        if all(event.choice(fields.NO_MATCH) != "createNewContext" for event in context.of_kind(kinds.INBOUND)):
            for key in context.keys:
                if not key.of_kind(kinds.MAP):
                    yield Finding(f"The key {key.id} has no map. Add one that reads the event that creates it.", key)
