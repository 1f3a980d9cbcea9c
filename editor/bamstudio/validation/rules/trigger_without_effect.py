"""Nothing happens when this trigger fires. No map, counter, stopwatch, outbound event, agent, rule or other trigger
refers to it, and it does not end the instance. Use the trigger in one of those, or delete it.
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.model import fields, kinds
from bamstudio.project.loading import Project

CODE = "CWMMV5027W"


def check(project: Project) -> Iterator[Finding]:
    for trigger in project.model.of_kind(kinds.TRIGGER):
        if trigger.children and not project.causes.effects(trigger) and not trigger.flag(fields.TERMINATES):
            yield Finding(f"Nothing happens when {trigger.name} fires. Use it somewhere, or delete it.", trigger)
