"""An outbound event can never be emitted, or would be emitted with no field filled in. Give it a map that says when to
emit the event and that assigns at least one field, or allow an agent to emit it.
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.model import kinds
from bamstudio.project.loading import Project

CODE = "CWMMV5011E"


def check(project: Project) -> Iterator[Finding]:
    for event in project.model.of_kind(kinds.OUTBOUND):
        emissions = event.of_kind(kinds.EMISSION)
        if not emissions and event not in project.causes.agents_of:
            yield Finding(f"{event.name} has no map, so it is never emitted. Add one with a trigger.", event)
        for emission in emissions:
            if not emission.of_kind(kinds.ASSIGNMENT):
                yield Finding("This map fills in no field of the event. Add an assignment.", emission)
