"""This module adds an event type for loading an entity that no event creates, such as one with reference data."""

from bamstudio.importing.insights.business_types import BusinessType, TypeCategory
from bamstudio.importing.insights.contexts import EntityContext, inbound_event
from bamstudio.importing.insights.identifiers import Identifiers
from bamstudio.importing.insights.report import ImportReport
from bamstudio.importing.insights.tokens import Name
from bamstudio.importing.insights.typed_expressions import field_path
from bamstudio.importing.nodes import description


def add_record_event(context: EntityContext, event_ids: Identifiers, report: ImportReport) -> BusinessType:
    """Add an inbound event that creates the entity or replaces its values, and return its new event type."""
    entity = context.entity
    assert entity.identifier
    name = Name(f"{entity.name.text} record", entity.name.location)
    attributes = {key: attribute for key, attribute in entity.attributes.items() if not attribute.repeats}
    event = BusinessType(name, TypeCategory.EVENT, None, [], event_ids.make(name.text), attributes)
    id_ = context.ids.make(name.text)
    inbound = inbound_event(
        id_, name.text, event, description(f"Creates the {entity.name.text}, or replaces its values.")
    )
    context.receive(inbound, field_path(id_, (entity.identifier,)), creates=True)
    for path, metric in context.metric_ids.items():
        if metric != context.key:
            context.set(metric, field_path(id_, path), id_)
    report.note(name.location, f"No event creates {entity.name}, so the event type {event.id} is added for loading it.")
    return event
