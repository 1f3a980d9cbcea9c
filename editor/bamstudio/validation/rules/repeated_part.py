"""An element has two of something that it may have only once, such as two filters, or two output values in one map.
Remove one of them in the XML.
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.project.loading import Project

CODE = "CWMMV5012E"


def check(project: Project) -> Iterator[Finding]:
    for element in project.model.elements:
        for path in dict.fromkeys(field.within for field in element.texts if field.within):
            for node in list(element.node.find_all(*path))[1:2]:
                message = f"A {element.kind.tag} may have only one {'/'.join(path)}. Remove one."
                yield Finding(message, element, file_span=node.name_span)
