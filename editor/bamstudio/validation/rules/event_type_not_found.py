"""An inbound or outbound event names a type that no event definition or imported schema has."""

from collections.abc import Iterable

from bamstudio.analysis.findings import Finding, FindingKind
from bamstudio.project.loading import Project

CODE = "CWMMV0000E"


def check(project: Project) -> Iterable[Finding]:
    # The type may well be in the file that cannot be read, which has a problem of its own.
    return [] if project.catalog.has_unreadable_file else project.analysis.findings[FindingKind.EVENT_TYPE]
