"""A reference names an element that does not exist, is of the wrong kind, or is out of reach. An element can refer to
elements of its own context and of the contexts nested inside it. Correct the id, or choose the element from the list in
the form.
"""

from collections.abc import Iterable

from bamstudio.analysis.findings import Finding, FindingKind
from bamstudio.project.loading import Project

CODE = "CWMMV5005E"


def check(project: Project) -> Iterable[Finding]:
    return project.analysis.findings[FindingKind.REFERENCE]
