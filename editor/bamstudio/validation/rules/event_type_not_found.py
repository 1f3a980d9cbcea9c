"""An inbound or outbound event names a type that no event definition or imported schema has."""

from collections.abc import Iterable

from bamstudio.analysis.findings import Finding, Obstacle
from bamstudio.project.loading import Project

CODE = "CWMMV0000E"


def check(project: Project) -> Iterable[Finding]:
    return project.analysis.findings[Obstacle.EVENT_TYPE]
