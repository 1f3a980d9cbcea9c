"""Triggers, agents and derived maps may not drive each other in a circle, because the cascade would never end."""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.model.elements import document_order
from bamstudio.project.loading import Project

CODE = "CWMMV5014E"


def check(project: Project) -> Iterator[Finding]:
    for loop in project.causes.loops():
        start = loop.index(min(loop, key=document_order))
        members = loop[start:] + loop[: start + 1]
        yield Finding(f"These drive each other in a loop: {' → '.join(each.id for each in members)}.", members[0])
