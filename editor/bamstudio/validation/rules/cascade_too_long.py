"""More than 800 triggers and agents set each other off in one chain, which is more than one event can run through. The
problem points to the first link past that limit. Shorten the chain, for example by testing several of its triggers on
the same event.
"""

from collections.abc import Iterator

from bamstudio import limits
from bamstudio.analysis.findings import Finding
from bamstudio.model import kinds
from bamstudio.project.loading import Project

CODE = "CWMMV5070E"


def check(project: Project) -> Iterator[Finding]:
    if len(project.model.of_kind(kinds.TRIGGER, *kinds.AGENTS)) <= limits.CASCADE_DEPTH:
        return
    for element, depth in project.causes.depths().items():
        if depth == limits.CASCADE_DEPTH + 1:
            yield Finding(f"This chain is over the limit of {limits.CASCADE_DEPTH} triggers and agents.", element)
