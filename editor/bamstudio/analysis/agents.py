"""What an agent may do, and the order in which those that take the same event go."""

from contextlib import suppress

from bamstudio.analysis.names import named_by, parameters_of
from bamstudio.model import fields, kinds, written_values
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field

_HIGHEST_PRIORITY = 2**31


def metrics_set_by(agent: Element) -> list[Element]:
    if agent.kind is kinds.SCORING_AGENT:
        return _named([agent], fields.SCORE_METRIC)
    return list(dict.fromkeys(_named(agent.of_kind(kinds.WRITES), fields.WRITTEN_METRIC)))


def events_emitted_by(agent: Element) -> list[Element]:
    return list(dict.fromkeys(_named(agent.of_kind(kinds.EMITS), fields.EMITTED_EVENT)))


def readable_by(agent: Element) -> dict[str, Element]:
    """By id. A value hides those further out that have the same."""
    around = [each for each in agent.lineage() if each.kind in kinds.CONTEXTS][::-1]
    return parameters_of(agent) | {
        each.id: each for context in around for each in context.of_kind(*kinds.VALUES, kinds.KPI)
    }


def inputs_of(scoring_agent: Element) -> list[Element]:
    return _named(scoring_agent.of_kind(kinds.SCORING_INPUT), fields.SCORED_VALUE)


def events_taken_by(agent: Element) -> list[Element]:
    return _named(agent.of_kind(kinds.ON_EVENT), fields.EVENT_SOURCE)


def stated_priority(element: Element) -> int | None:
    """Raises `FieldValueError`."""
    priority: int | None = written_values.number(element, fields.PRIORITY, -_HIGHEST_PRIORITY, _HIGHEST_PRIORITY)
    return priority


def priority_of(element: Element) -> int:
    with suppress(written_values.FieldValueError):
        return stated_priority(element) or 0
    return 0


def event_priorities(events: list[Element], agents: list[Element]) -> dict[Element, int]:
    """An inbound event that states none has the highest of the agents that run on it."""
    of_agents: dict[Element, list[int]] = {}
    for agent in agents:
        for event in events_taken_by(agent):
            of_agents.setdefault(event, []).append(priority_of(agent))
    return {
        event: priority_of(event) if event.get(fields.PRIORITY).strip() else max(of_agents.get(event, [0]))
        for event in events
    }


def _named(holders: list[Element], field: Field) -> list[Element]:
    return [target for each in holders if (target := named_by(each, field))]
