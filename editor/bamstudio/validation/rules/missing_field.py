"""An element lacks a field that it needs, or that field is blank. Fill it in. The message gives the field's label in
the form. The command line and the XML tab add its place in the XML.
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.model.relevance import FUNCTION_NEEDING, is_relevant
from bamstudio.project.loading import Project

CODE = "CWMMV5003E"


def check(project: Project) -> Iterator[Finding]:
    for element in project.model.elements:
        for field in element.kind.fields:
            is_needed = field.is_required or (field in FUNCTION_NEEDING and is_relevant(element, field))
            if is_needed and not element.get(field).strip():
                in_xml = "/".join(
                    [element.kind.tag, *field.within, f"@{field.attribute}" if field.attribute else "text()"]
                )
                label = element.kind.label_of(field)
                yield Finding(f"Fill in '{label}'.", element, field, xml_path=in_xml)
