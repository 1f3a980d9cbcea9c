"""This module says which event types a model's outbound events emit, and which of them a binding sends."""

from bamstudio.model import connectivity_kinds as declared
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element


def emitted_type(event: Element) -> str:
    """Return the type of the events that an outbound event emits: its event type, or else its id."""
    return event.get(fields.EVENT_TYPE) or event.id


def sent_types(binding: Element) -> list[str]:
    """Return the types to which a binding is limited. Naming a rule, and none of the types of alerts, names all."""
    listed = [child.get(declared.SENT_TYPE).strip() for child in binding.of_kind(declared.SENDS)]
    lacks_alerts = binding.of_kind(declared.SENDS_RULE) and set(listed).isdisjoint(rule_kinds.ALERT_TYPES)
    return [*listed, *rule_kinds.ALERT_TYPES] if lacks_alerts else listed


def possible_types(binding: Element) -> list[str]:
    """Return the types that a binding lists, or else all that its model can emit."""
    if listed := sent_types(binding):
        return listed
    elements = list(binding.root.walk())
    own = [emitted_type(element) for element in elements if element.kind is kinds.OUTBOUND]
    has_rules = any(element.kind in rule_kinds.RULES for element in elements)
    return list(dict.fromkeys([*rule_kinds.ALERT_TYPES * has_rules, *own]))
