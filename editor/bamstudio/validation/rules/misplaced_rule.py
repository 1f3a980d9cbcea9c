"""A rule stands outside a monitoring context, for example in a KPI context, where it is never checked. A rule is about
one instance at a time. Move it into a monitoring context. To watch a KPI, use a trigger in its KPI context.
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.model import rule_kinds
from bamstudio.model.foreign import foreign_nodes
from bamstudio.project.loading import Project

CODE = "CWMMV5080W"
RULE_TAGS = {kind.tag for kind in rule_kinds.RULES}


def check(project: Project) -> Iterator[Finding]:
    for element in project.model.elements:
        for node in foreign_nodes(element) if element.node.children else ():
            if node.tag in RULE_TAGS:
                message = f"A rule is never checked in this {element.kind.noun}. Move it into a monitoring context."
                yield Finding(message, element, file_span=node.name_span)
