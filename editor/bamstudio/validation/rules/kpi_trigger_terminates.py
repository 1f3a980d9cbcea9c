"""A trigger in a KPI context is set to end its instance. A KPI context lasts for the whole run and cannot be ended.
Untick "Ends the instance".
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.model import fields, kinds
from bamstudio.project.loading import Project

CODE = "CWMMV5046E"


def check(project: Project) -> Iterator[Finding]:
    for trigger in project.model.of_kind(kinds.TRIGGER):
        if trigger.is_in_kpi_context and trigger.flag(fields.TERMINATES):
            yield Finding("A trigger of a KPI context has no instance to end. Untick this.", trigger, fields.TERMINATES)
