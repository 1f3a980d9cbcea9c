"""A KPI must have exactly one definition, which is either an aggregate or a formula. An aggregate may have at most one
filter on a period, and that filter must have exactly one period. Add the part that is missing, or remove the extra one.
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.model import kinds
from bamstudio.project.loading import Project

CODE = "CWMMV5041E"


def check(project: Project) -> Iterator[Finding]:
    for element in project.model.of_kind(kinds.KPI, kinds.TIME_FILTER):
        group = next(candidate for candidate in element.kind.groups if candidate.is_single)
        if len(present := element.of_kind(*group.kinds)) != 1:
            message = f"A {element.kind.noun} needs exactly one {group.label.lower()}, and this has {len(present)}."
            yield Finding(message, present[-1] if present else element)
    for aggregation in project.model.of_kind(kinds.AGGREGATION):
        for surplus in aggregation.of_kind(kinds.TIME_FILTER)[1:]:
            yield Finding("A KPI can have only one filter on a period. Remove one.", surplus)
