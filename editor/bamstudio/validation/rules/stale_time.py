"""Passing time runs no map. One that reads a stopwatch or the clock, but has no trigger and reads no event, keeps the
reading from its last run. Run it on a periodic trigger, or read the stopwatch where the value is needed.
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
