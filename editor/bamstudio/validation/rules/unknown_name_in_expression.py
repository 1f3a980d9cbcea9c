"""An expression names a function, a value or an event field that does not exist, or that cannot be read in this place.
Correct the name. In the editor, Ctrl+Space lists the names that the expression can use.
"""

from collections.abc import Iterable

from bamstudio.analysis.findings import Finding, FindingKind
from bamstudio.project.loading import Project

CODE = "CWMMV5007E"


def check(project: Project) -> Iterable[Finding]:
    return project.analysis.findings[FindingKind.EXPRESSION_NAME]
