"""An expression is not well-formed, or uses a part of XPath that monitor models lack."""

from collections.abc import Iterable

from bamstudio.analysis.findings import Finding, FindingKind
from bamstudio.project.loading import Project

CODE = "CWMMV5006E"


def check(project: Project) -> Iterable[Finding]:
    return project.analysis.findings[FindingKind.EXPRESSION_SYNTAX]
