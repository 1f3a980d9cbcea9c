"""A context has more than one cube, or more than one diagram. Only one of each is allowed. Merge the two, or choose
another context for one of them.
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.model import kinds
from bamstudio.project.loading import Project

CODE = "CWMMV5047E"


def check(project: Project) -> Iterator[Finding]:
    taken = set()
    for element in project.model.of_kind(kinds.CUBE, kinds.VISUALIZATION):
        if context := project.analysis.target(element):
            if (element.kind, context) in taken:
                message = (
                    f"{context.name} already has a {element.kind.noun}. Add to that one, or choose another context."
                )
                yield Finding(message, element, element.kind.subject)
            taken.add((element.kind, context))
