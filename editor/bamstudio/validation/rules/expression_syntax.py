"""An expression has a syntax error, or uses a part of XPath that monitor models do not support, such as `for` or
variables. Correct the expression at the position that the problem points to.
"""

from collections.abc import Iterable

from bamstudio.analysis.findings import Finding, FindingKind
from bamstudio.project.loading import Project

CODE = "CWMMV5006E"


def check(project: Project) -> Iterable[Finding]:
    return project.analysis.findings[FindingKind.EXPRESSION_SYNTAX]
