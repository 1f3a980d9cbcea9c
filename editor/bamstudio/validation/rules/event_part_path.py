"""An event part's path must be XPath 1.0, and every prefix in it or in the root element must be declared."""

from collections.abc import Iterable

from bamstudio.analysis.findings import Finding, FindingKind
from bamstudio.project.loading import Project

CODE = "CWMMV5018E"


def check(project: Project) -> Iterable[Finding]:
    return project.analysis.findings[FindingKind.EVENT_PART]
