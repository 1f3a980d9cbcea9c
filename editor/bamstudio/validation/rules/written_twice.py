"""Two maps of one metric run for the same event or trigger, and the second overwrites the result of the first without
reading it. Remove one of the maps, or combine the two with `if … then … else`.
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.analysis.reads import values_read
from bamstudio.model import fields
from bamstudio.model.elements import Element
from bamstudio.project.loading import Project

CODE = "CWMMV5033W"


def check(project: Project) -> Iterator[Finding]:
    reported = set()
    for occurrence, maps in project.cascades.with_maps:
        written = set()
        for element in maps:
            metric = element.owner
            if metric in written and element not in reported and not _reads_own_metric(element, project):
                reported.add(element)
                message = f"For {occurrence.name}, this overwrites what another map has just put in {metric.name}."
                yield Finding(f"{message} Join the two with 'if'.", element, fields.MAP_VALUE)
            if metric.choice(fields.KEEP) in fields.LATEST_KEEPS:  # Any other metric takes account of each result.
                written.add(metric)


def _reads_own_metric(element: Element, project: Project) -> bool:
    return element.owner in values_read(project.analysis.term(element, fields.MAP_VALUE))
