"""This module lists the events that a user can send to a model by hand, with the fields that matter to the model."""

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.correlation import instance_search
from bamstudio.analysis.reads import FieldRead
from bamstudio.events.fields import CREATION_TIME, EventField
from bamstudio.expressions.types import Type
from bamstudio.model import fields
from bamstudio.project.formats.traffic_plan import required_by


def sendable_events(analysis: Analysis) -> dict[str, list[EventField]]:
    """Return the fields of each event type: those of its definition, and then any others that the model reads."""
    of_event = {event: list(analysis.shapes[event].declared_fields()) for event in analysis.inbound_events}
    for expression in analysis.terms.values():
        for term in expression.walk():
            if isinstance(term, FieldRead) and term.event in of_event:
                of_event[term.event].append(term.field)
    by_type: dict[str, dict[str, EventField]] = {}
    for event, its_fields in of_event.items():
        typed = {field.label: field for field in its_fields if field != CREATION_TIME and field.type is not Type.GROUP}
        by_type.setdefault(event.get(fields.EVENT_TYPE) or event.id, {}).update(typed)
    return {name: list(its_fields.values()) for name, its_fields in by_type.items()}


def filtered_values(analysis: Analysis) -> dict[tuple[str, str], list[str]]:
    """Return the values that filters ask for, by event type and field label."""
    values: dict[tuple[str, str], list[str]] = {}
    for event in analysis.inbound_events:
        for label, value in required_by(analysis.term(event, fields.FILTER)).items():
            values.setdefault((event.get(fields.EVENT_TYPE) or event.id, label), []).append(value)
    return {field: list(dict.fromkeys(asked)) for field, asked in values.items()}


def key_fields(analysis: Analysis) -> dict[tuple[str, str], str]:
    """Return the path of the key that each field is matched with, by event type and field label."""
    return {
        (event.get(fields.EVENT_TYPE) or event.id, probe.field.label): key.path
        for event in analysis.inbound_events
        for key, probe in instance_search(event, analysis).probes.items()
        if isinstance(probe, FieldRead)
    }
