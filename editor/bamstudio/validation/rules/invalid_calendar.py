"""A calendar needs opening hours. Days are written as in `Mon-Fri`, times as in `09:00`, and holidays as dates."""

from collections.abc import Iterable

from bamstudio.analysis.findings import Finding, FindingKind
from bamstudio.project.loading import Project

CODE = "CWMMV5051E"


def check(project: Project) -> Iterable[Finding]:
    return project.analysis.findings[FindingKind.CALENDAR]
