"""A calendar has no opening hours, or has a day, a time, a holiday or a time zone that cannot be read. Write days like
`Mon-Fri`, times like `09:00`, holidays like `2026-04-03` or `12-25`, and the time zone like `Europe/Berlin`.
"""

from collections.abc import Iterable

from bamstudio.analysis.findings import Finding, FindingKind
from bamstudio.project.loading import Project

CODE = "CWMMV5051E"


def check(project: Project) -> Iterable[Finding]:
    return project.analysis.findings[FindingKind.CALENDAR]
