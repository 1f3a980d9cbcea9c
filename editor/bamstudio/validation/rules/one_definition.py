"""A KPI has exactly one definition and at most one filter on a period, which has exactly one period."""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.model import kinds
from bamstudio.project.loading import Project

CODE = "CWMMV5041E"


def check(project: Project) -> Iterator[Finding]:
    for element in project.model.of_kind(kinds.KPI, kinds.TIME_FILTER):
        group = next(each for each in element.kind.groups if each.is_single)
        if len(present := element.of_kind(*group.kinds)) != 1:
            message = f"A {element.kind.noun} needs exactly one {group.label.lower()}, and this has {len(present)}."
            yield Finding(message, present[-1] if present else element)
    for aggregation in project.model.of_kind(kinds.AGGREGATION):
        for surplus in aggregation.of_kind(kinds.TIME_FILTER)[1:]:
            yield Finding("A KPI can have only one filter on a period. Remove one.", surplus)
