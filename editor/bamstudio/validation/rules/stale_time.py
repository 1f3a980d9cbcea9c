"""A map reads a stopwatch or the clock, but has no trigger and reads no event. The passing of time does not run a map,
so the metric keeps the reading from the last time the map ran. Run the map on a trigger with a repeating timer, or read
the stopwatch directly where you need its value.
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.analysis.reads import reads_time
from bamstudio.model import fields, kinds
from bamstudio.project.loading import Project

CODE = "CWMMV5036W"


def check(project: Project) -> Iterator[Finding]:
    for element in project.model.of_kind(kinds.MAP):
        is_derived = all(cause.kind in kinds.VALUES for cause in project.causes.causes[element])
        if is_derived and reads_time(project.analysis.term(element, fields.MAP_VALUE)):
            message = f"{element.owner.name} goes stale, since passing time does not run this map. Run it on a timer."
            yield Finding(message, element, fields.MAP_TRIGGER)
