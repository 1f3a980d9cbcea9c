"""A reference must name an element of the right kind, in the same context or in one inside it."""

from collections.abc import Iterable

from bamstudio.analysis.findings import Finding, FindingKind
from bamstudio.project.loading import Project

CODE = "CWMMV5005E"


def check(project: Project) -> Iterable[Finding]:
    return project.analysis.findings[FindingKind.REFERENCE]
