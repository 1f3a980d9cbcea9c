"""A parameter's value must be of its type, written as in XML Schema: `1000`, `PT30M`, `2026-01-05`."""

from collections.abc import Iterable

from bamstudio.analysis.findings import Finding, FindingKind
from bamstudio.project.loading import Project

CODE = "CWMMV5023E"


def check(project: Project) -> Iterable[Finding]:
    return project.analysis.findings[FindingKind.PARAMETER]
