"""The types in an expression do not fit together, or do not fit where its result goes."""

from collections.abc import Iterable

from bamstudio.analysis.findings import Finding, FindingKind
from bamstudio.project.loading import Project

CODE = "CWMMV5008E"


def check(project: Project) -> Iterable[Finding]:
    return project.analysis.findings[FindingKind.EXPRESSION_TYPE]
