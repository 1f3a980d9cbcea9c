"""A trigger has no condition and is not repeatable, so it fires only once for each instance, however often it is
tested. A trigger that is not repeatable fires again only after its condition has been false. Tick "Repeatable", or give
the trigger a condition.
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.model import fields, kinds
from bamstudio.project.loading import Project

CODE = "CWMMV5028W"


def check(project: Project) -> Iterator[Finding]:
    for trigger in project.model.of_kind(kinds.TRIGGER):
        moments = trigger.of_kind(kinds.AT_MOMENT, *kinds.DEADLINES)
        is_tested_once = trigger.flag(fields.TERMINATES) or trigger.children == moments[:1]
        if not (is_tested_once or trigger.flag(fields.IS_REPEATABLE) or trigger.get(fields.CONDITION).strip()):
            message = f"{trigger.name} fires only once for each instance. Make it repeatable, or give it a condition."
            yield Finding(message, trigger, fields.IS_REPEATABLE)
