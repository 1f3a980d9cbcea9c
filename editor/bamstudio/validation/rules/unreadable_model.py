"""The file cannot be read as a monitor model. It is not well-formed XML, has a DOCTYPE, is not in the encoding that it
declares, or is some other kind of XML document. Correct the text at the position that the problem points to.
"""

from collections.abc import Iterable

from bamstudio.analysis.findings import Finding
from bamstudio.project.loading import Project
from bamstudio.validation.problems import UNREADABLE_MODEL

CODE = UNREADABLE_MODEL


def check(project: Project) -> Iterable[Finding]:
    return ()  # Such a file never becomes a project, so the code that loads the file reports this problem.
