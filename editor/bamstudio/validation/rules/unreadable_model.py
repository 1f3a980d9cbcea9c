"""The file is not well-formed XML, has a DOCTYPE, is in another encoding than it states, or is no monitor model."""

from collections.abc import Iterable

from bamstudio.analysis.findings import Finding
from bamstudio.project.loading import Project
from bamstudio.validation.problems import UNREADABLE_MODEL

CODE = UNREADABLE_MODEL


def check(project: Project) -> Iterable[Finding]:
    return ()  # Such a file never becomes a project. Whoever reads it reports this code.
