"""Nothing ever tests this trigger, or nothing ever runs this agent. A trigger's condition is not watched all the time:
it is tested only on the events, updates, triggers and timers that the trigger lists. Add one of those under "Tested",
or for an agent under "Runs".
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.model import kinds
from bamstudio.project.loading import Project

CODE = "CWMMV5026W"


def check(project: Project) -> Iterator[Finding]:
    for trigger in project.model.of_kind(kinds.TRIGGER):
        if not trigger.children:
            yield Finding(f"{trigger.name} is never tested. Add an event, an update or a timer that tests it.", trigger)
    for agent in project.model.of_kind(*kinds.AGENTS):
        if not agent.of_kind(*kinds.SOURCES):
            yield Finding(f"{agent.name} never runs. Add an event, a trigger or an update that runs it.", agent)
