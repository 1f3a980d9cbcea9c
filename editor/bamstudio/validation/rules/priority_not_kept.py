"""An agent's priority cannot take effect. An agent runs when its inbound event is delivered, so the priority of that
inbound event decides whether the agent runs before or after other inbound events of the same type. To give the agent
its own place in that order, give it an inbound event of its own.
"""

from collections.abc import Iterator

from bamstudio.analysis.agents import events_taken_by, priority_of
from bamstudio.analysis.findings import Finding
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.project.loading import Project

CODE = "CWMMV5056W"


def check(project: Project) -> Iterator[Finding]:
    for agent in project.model.of_kind(*kinds.AGENTS):
        if agent.get(fields.PRIORITY).strip() and (pair := next(_misplaced(agent, project), None)):
            event, other = pair
            message = f"This runs with {event.name}, so its priority does not place it against {other.name}."
            yield Finding(message, agent, fields.PRIORITY)


def _misplaced(agent: Element, project: Project) -> Iterator[tuple[Element, Element]]:
    order, priorities, own = project.analysis.inbound_events, project.analysis.priorities, priority_of(agent)
    for event in events_taken_by(agent):
        for other in order:
            is_rival = other is not event and other.get(fields.EVENT_TYPE) == event.get(fields.EVENT_TYPE)
            if (
                is_rival
                and own != priorities[other]
                and (own > priorities[other]) != (order.index(event) < order.index(other))
            ):
                yield event, other
