"""A parameter's value does not fit the parameter's type. Write the value as XML Schema does: `1000` for a number,
`PT30M` for a duration, or `2026-01-05` for a date.
"""

from collections.abc import Iterable

from bamstudio.analysis.findings import Finding, FindingKind
from bamstudio.project.loading import Project

CODE = "CWMMV5023E"


def check(project: Project) -> Iterable[Finding]:
    return project.analysis.findings[FindingKind.PARAMETER]
