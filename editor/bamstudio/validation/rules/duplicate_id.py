"""Two elements have the same id, or ids that differ only in letter case. Ids must be unique among the children of one
element, and also among all contexts, all rules, all KPIs and all cubes of the model. A parameter may not share its id
with an element of any context. Give one of the two elements another id.
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.errors import quoted
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.project.loading import Project

CODE = "CWMMV5002E"


def check(project: Project) -> Iterator[Finding]:
    groups = [element.children for element in project.model.elements]
    groups += [project.model.of_kind(*unique_kinds) for unique_kinds in kinds.UNIQUE_IN_MODEL]
    # A parameter would be out of reach in a context that has an element with its id.
    parameters = project.model.root.of_kind(kinds.PARAMETER)
    groups += [context.children + parameters for context in project.model.of_kind(*kinds.CONTEXTS) if parameters]
    reported: set[Element] = set()
    for group in groups:
        first_with_id: dict[str, Element] = {}
        for element in group:
            first = first_with_id.setdefault(element.id.casefold(), element)
            if element.id and first is not element and element not in reported:
                reported.add(element)
                line, _ = project.model.lines.position(first.node.start)
                message = f"The {first.kind.noun} on line {line} already has the id {quoted(first.id)}."
                yield Finding(message, element, fields.ID)
