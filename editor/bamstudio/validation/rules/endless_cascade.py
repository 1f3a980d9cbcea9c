"""Triggers, rules, agents or maps set each other off in a circle, so that an event would never finish. The
message lists the elements in the circle. Remove one of the links between them.
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.model.elements import document_order
from bamstudio.project.loading import Project

CODE = "CWMMV5014E"


def check(project: Project) -> Iterator[Finding]:
    for loop in project.causes.loops():
        start = loop.index(min(loop, key=document_order))
        members = loop[start:] + loop[: start + 1]
        message = f"These drive each other in a loop: {' → '.join(member.id for member in members)}."
        if due := next((member for member in loop if member is member.owner.by_id.get("due")), None):
            message += f" {due.id} is worked out from what the rule's limit and pause read."
        yield Finding(message, members[0].owner)
