"""The parts of a model have fixed ids: MDM (details), KM (KPIs), DMM (dimensional), VM (visual) and EM (events)."""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.model import fields, kinds
from bamstudio.project.loading import Project

CODE = "CWMMV5024E"


def check(project: Project) -> Iterator[Finding]:
    for element in project.model.root.children:
        fixed = kinds.FIXED_IDS.get(element.kind)
        if fixed and element.id.strip() and element.id != fixed:
            yield Finding(f"The {element.kind.noun} must have the id {fixed}.", element, fields.ID)
