"""A calendar has no opening hours, or has a day, a time, a date, a place or a time zone that cannot be read. Write days
like `Mon-Fri`, times like `09:00`, dates like `2026-04-03` or `12-25`, a country and its region like `DE` and `BY`, and
the time zone like `Europe/Berlin`. A day's other hours must end on that day.
"""

from collections.abc import Iterable

from bamstudio.analysis.findings import Finding, FindingKind
from bamstudio.project.loading import Project

CODE = "CWMMV5051E"


def check(project: Project) -> Iterable[Finding]:
    return project.analysis.findings[FindingKind.CALENDAR]
