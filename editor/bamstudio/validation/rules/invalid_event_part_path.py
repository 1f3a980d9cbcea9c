"""The path of an event part is not valid XPath 1.0, or the path or the inbound event's root element uses a namespace
prefix that the model does not declare. Correct the path, or declare the prefix in the model's XML.
"""

from collections.abc import Iterable

from bamstudio.analysis.findings import Finding, FindingKind
from bamstudio.project.loading import Project

CODE = "CWMMV5018E"


def check(project: Project) -> Iterable[Finding]:
    return project.analysis.findings[FindingKind.EVENT_PART]
