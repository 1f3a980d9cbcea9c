"""Nothing ever runs this map. A map runs when its trigger fires, when an inbound event that it reads arrives, or when a
metric or counter that it reads is updated. Reading its own metric, a parent's values, past events or a look-up does not
make it run. Choose an event or a trigger under "When", or use the value as the metric's default.
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.analysis.reads import reads_time
from bamstudio.model import fields, kinds
from bamstudio.project.loading import Project

CODE = "CWMMV5025W"


def check(project: Project) -> Iterator[Finding]:
    for element in project.model.of_kind(kinds.MAP):
        if not project.causes.causes[element] and not reads_time(project.analysis.term(element, fields.MAP_VALUE)):
            message = "Nothing runs this map. Choose when it runs, or make its value the metric's default."
            yield Finding(message, element, fields.MAP_TRIGGER)
