"""The model contains an XML element or attribute that BAM Studio does not know. It has no effect, but it is shown in
the XML tab and is saved unchanged. If the name is misspelled, correct it. If it is meant for another tool, leave it as
it is.
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.errors import suggestion
from bamstudio.model.foreign import foreign_attributes, foreign_nodes, known_attributes, known_tags
from bamstudio.project.loading import Project
from bamstudio.suggestion_budget import within_budget
from bamstudio.validation.rules.misplaced_rule import RULE_TAGS
from bamstudio.validation.rules.unknown_in_rule import is_mistake

CODE = "CWMMV5022I"
_NO_EFFECT = "has no effect here, and is saved as it is."


def check(project: Project) -> Iterator[Finding]:
    for element in project.model.elements:
        for node in foreign_nodes(element) if element.node.children else ():
            if node.tag in RULE_TAGS or is_mistake(element, node.tag):
                continue  # This has a problem of its own.
            advice = suggestion(node.tag, within_budget(known_tags(element.kind)))
            yield Finding(f"<{node.tag}> {_NO_EFFECT}{advice}", element, file_span=node.name_span)
        known = known_attributes(element.kind)
        for name in () if known.issuperset(element.node.attributes) else foreign_attributes(element):
            if is_mistake(element, name):
                continue
            message = f"The attribute {name} {_NO_EFFECT}{suggestion(name, within_budget(known))}"
            yield Finding(message, element, file_span=element.node.attributes[name].span)
