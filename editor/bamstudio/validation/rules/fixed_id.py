"""One of the model's main sections has the wrong id. The format fixes these ids: `MDM` for the details model, `KM` for
the KPI model, `DMM` for the dimensional model, `VM` for the visual model and `EM` for the event model. Change the id to
the one in the message.
"""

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
