"""A rule or one of its roles has an attribute or a child that it does not know, such as a misspelled `within`. Without
it, the rule would give other verdicts than you meant. Correct the name, or remove it. XML for another tool may stay
if it is in that tool's own namespace.
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.errors import suggestion
from bamstudio.model import rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.foreign import foreign_attributes, foreign_nodes, known_attributes, known_tags
from bamstudio.project.loading import Project
from bamstudio.suggestion_budget import within_budget

CODE = "CWMMV5094E"
_KINDS = (*rule_kinds.RULES, *rule_kinds.ROLES)


def check(project: Project) -> Iterator[Finding]:
    for element in project.model.of_kind(*_KINDS):
        for node in foreign_nodes(element):
            if is_mistake(element, node.tag):
                advice = suggestion(node.tag, within_budget(known_tags(element.kind)))
                message = f"<{node.tag}> cannot stand in <{element.kind.tag}>.{advice}"
                yield Finding(message, element, file_span=node.name_span)
        for name in foreign_attributes(element):
            if is_mistake(element, name):
                advice = suggestion(name.removeprefix("bs:"), within_budget(known_attributes(element.kind)))
                message = f"<{element.kind.tag}> has no attribute {name}.{advice}"
                yield Finding(message, element, file_span=element.node.attributes[name].span)


def is_mistake(element: Element, name: str) -> bool:
    """Tell whether an unknown name stands in a rule, and cannot be meant for another tool."""
    return element.kind in _KINDS and ":" not in name.removeprefix("bs:")
