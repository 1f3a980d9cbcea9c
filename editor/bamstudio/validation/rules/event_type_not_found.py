"""An inbound or outbound event names an event type that is in none of the project's event definitions or imported
schemas. Correct the name, or import the file that defines the type. If you have no such file, the quick fix writes the
missing definitions.
"""

from collections.abc import Iterable

from bamstudio.analysis.findings import Finding, FindingKind
from bamstudio.project.loading import Project

CODE = "CWMMV0000E"


def check(project: Project) -> Iterable[Finding]:
    # The type may well be in the file that cannot be read, and another rule reports that file.
    return [] if project.catalog.has_unreadable_file else project.analysis.findings[FindingKind.EVENT_TYPE]
