"""A field that the element cannot work without is absent or blank."""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.project.loading import Project

CODE = "CWMMV5003E"


def check(project: Project) -> Iterator[Finding]:
    for element in project.model.elements:
        for field in element.kind.fields:
            if field.is_required and not element.get(field).strip():
                in_xml = "/".join([element.kind.tag, *field.within, f"@{field.attribute}"])
                label = element.kind.label if len(element.kind.members) == 1 else field.label
                yield Finding(f"Fill in '{label}' ({in_xml}).", element, field)
