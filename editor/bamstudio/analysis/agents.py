"""This module says what an agent may read, set and emit, and orders agents and inbound events by priority."""

from contextlib import suppress

from bamstudio.analysis.names import named_by, parameters_of
from bamstudio.model import fields, kinds, written_values
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field

_MAX_PRIORITY = 2**31


def metrics_set_by(agent: Element) -> list[Element]:
    """Return the metrics that an agent may set."""
    if agent.kind is kinds.SCORING_AGENT:
        return _named([agent], fields.SCORE_METRIC)
    return list(dict.fromkeys(_named(agent.of_kind(kinds.WRITES), fields.WRITTEN_METRIC)))


def events_emitted_by(agent: Element) -> list[Element]:
    return list(dict.fromkeys(_named(agent.of_kind(kinds.EMITS), fields.EMITTED_EVENT)))


def readable_by(agent: Element) -> dict[str, Element]:
    """Return the parameters, values and KPIs that an agent can read, by id.

    An inner one hides an outer one of that id.
    """
    around = [ancestor for ancestor in agent.lineage() if ancestor.kind in kinds.CONTEXTS][::-1]
    return parameters_of(agent) | {
        value.id: value for context in around for value in (*context.values, *context.of_kind(kinds.KPI))
    }


def inputs_of(scoring_agent: Element) -> list[Element]:
    """Return the values that a scoring agent passes to its trained model, in order."""
    return _named(scoring_agent.of_kind(kinds.SCORING_INPUT), fields.SCORED_VALUE)


def events_taken_by(agent: Element) -> list[Element]:
    """Return the inbound events on which an agent runs."""
    return _named(agent.of_kind(kinds.ON_EVENT), fields.EVENT_SOURCE)


def stated_priority(element: Element) -> int | None:
    """Return the priority that an element states, or None if it is blank. Raise `FieldValueError` if it is invalid."""
    priority: int | None = written_values.number(element, fields.PRIORITY, -_MAX_PRIORITY, _MAX_PRIORITY)
    return priority


def priority_of(element: Element) -> int:
    """Return an element's priority, or 0 if it is blank or invalid."""
    with suppress(written_values.FieldValueError):
        return stated_priority(element) or 0
    return 0


def event_priorities(events: list[Element], agents: list[Element]) -> dict[Element, int]:
    """Return each inbound event's priority. One that states none gets the highest of the agents that run on it."""
    of_agents: dict[Element, list[int]] = {}
    for agent in agents:
        for event in events_taken_by(agent):
            of_agents.setdefault(event, []).append(priority_of(agent))
    return {
        event: priority_of(event) if event.get(fields.PRIORITY).strip() else max(of_agents.get(event, [0]))
        for event in events
    }


def _named(holders: list[Element], field: Field) -> list[Element]:
    return [target for holder in holders if (target := named_by(holder, field))]
