"""An inbound event creates instances, but does not give a value to every part of their key. Later events could never
find such an instance. Add a map to the key metric that reads a field of this event.
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.analysis.plans import key_maps
from bamstudio.model import fields, kinds
from bamstudio.project.loading import Project

CODE = "CWMMV0108E"


def check(project: Project) -> Iterator[Finding]:
    for event in project.analysis.correlated_events:
        if event.context is None or event.choice(fields.NO_MATCH) != "createNewContext":
            continue
        filled = {key_map.owner for key_map in key_maps(event, project.causes)}
        for key in event.context.keys:
            maps = key.of_kind(kinds.MAP)
            is_reported_elsewhere = any(map(project.analysis.is_unresolved, maps))
            if key not in filled and not is_reported_elsewhere and not (maps and key.get(fields.DEFAULT)):
                message = f"The key {key.id} gets no value when {event.path} creates the context."
                yield Finding(f"{message} Give it a map that reads that event.", key, related=event)
