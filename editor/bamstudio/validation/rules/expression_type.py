"""An expression combines values whose types do not go together, or its result has the wrong type for the place where it
is used. Convert the value with a function such as `integer(…)` or `string(…)`, or change the type of the metric.
"""

from collections.abc import Iterable

from bamstudio.analysis.findings import Finding, FindingKind
from bamstudio.project.loading import Project

CODE = "CWMMV5008E"


def check(project: Project) -> Iterable[Finding]:
    return project.analysis.findings[FindingKind.EXPRESSION_TYPE]
