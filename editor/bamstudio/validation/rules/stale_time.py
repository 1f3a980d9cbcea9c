"""A map reads a stopwatch or the clock, but has no trigger and reads no event. The passing of time does not run a map,
so the metric keeps the reading from the last time the map ran. Run the map on a trigger with a repeating timer, or read
the stopwatch directly where you need its value.
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.analysis.reads import reads_time, values_read
from bamstudio.expressions.terms import Term
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.project.loading import Project

CODE = "CWMMV5036W"


def check(project: Project) -> Iterator[Finding]:
    for element in project.model.of_kind(kinds.MAP):
        is_derived = all(cause.kind in kinds.VALUES for cause in project.causes.causes[element])
        term = project.analysis.term(element, fields.MAP_VALUE)
        if is_derived and reads_time(term) and not _is_taken_at_verdict(term):
            message = f"{element.owner.name} goes stale, since passing time does not run this map. Run it on a timer."
            yield Finding(message, element, fields.MAP_TRIGGER)


def _is_taken_at_verdict(term: Term | None) -> bool:
    """Tell whether the only time that a map reads is that of a promise whose other values run the map."""
    read = values_read(term)
    timed = {value.owner for value in read if value.kind in kinds.RUNNING_VALUES}
    return bool(timed) and timed <= {value.owner for value in read if value.kind is rule_kinds.RULE_VALUE}
