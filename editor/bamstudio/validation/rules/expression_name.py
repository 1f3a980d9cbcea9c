"""An expression names a function, value or event field that does not exist or cannot be read there."""

from collections.abc import Iterable

from bamstudio.analysis.findings import Finding, FindingKind
from bamstudio.project.loading import Project

CODE = "CWMMV5007E"


def check(project: Project) -> Iterable[Finding]:
    return project.analysis.findings[FindingKind.EXPRESSION_NAME]
