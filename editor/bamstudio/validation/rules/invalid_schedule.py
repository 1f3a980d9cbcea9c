"""A trigger's timer has a period or a time that cannot be used. A period is made of whole days, hours and minutes, and
must be at least one minute. Write a time of day like `18:00:00`, and a date with a time like `2026-01-05T09:00:00Z`.
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.expressions.errors import EVALUATION_ERRORS, cause_of
from bamstudio.model import kinds
from bamstudio.model.schedules import schedule_of
from bamstudio.project.loading import Project

CODE = "CWMMV5015E"


def check(project: Project) -> Iterator[Finding]:
    for element in project.model.of_kind(*kinds.SCHEDULES):
        field = element.kind.fields[0]
        if field.is_required and not element.get(field).strip():
            continue
        try:
            schedule_of(element)
        except EVALUATION_ERRORS as error:
            yield Finding(f"This timer cannot run: {cause_of(error)}.", element, field if field.is_required else None)
