"""This module finds the edges of the monitoring flow that join endpoints, bindings and events."""

from collections.abc import Collection, Iterator

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.rules import alert_types
from bamstudio.model import connectivity_kinds as declared
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.emitted_types import emitted_type, sent_types
from bamstudio.model.monitor import Model

NODE_KINDS = (*declared.ENDPOINTS, *declared.BINDINGS)


def links(analysis: Analysis) -> Iterator[tuple[Element, Element]]:
    """Yield (source, target) pairs from endpoints through bindings to inbound events, and from outbound events back."""
    for binding in analysis.model.root.of_kind(declared.INBOUND_BINDING):
        if endpoint := analysis.target(binding):
            yield endpoint, binding
        yield from ((binding, event) for event in events_fed(binding, analysis))
    for binding in analysis.model.root.of_kind(declared.OUTBOUND_BINDING):
        yield from ((event, binding) for event in events_sent(binding, analysis))
        if endpoint := analysis.target(binding):
            yield binding, endpoint


def is_source(element: Element, analysis: Analysis) -> bool:
    """Return whether the element is an endpoint from which an inbound binding takes messages."""
    if element.kind not in declared.ENDPOINTS:
        return False
    return any(analysis.target(binding) is element for binding in element.root.of_kind(declared.INBOUND_BINDING))


def events_fed(binding: Element, analysis: Analysis) -> list[Element]:
    """Return the inbound events that a binding's messages are meant for.

    A message may state any type, so that is all of them, unless the binding names one type and transforms nothing.
    """
    type_name = binding.get(declared.MESSAGE_TYPE).strip()
    if not type_name or binding.of_kind(declared.CLASSIFIER) or binding.get(declared.DEFAULT_TRANSFORMATION).strip():
        return analysis.inbound_events
    definition = analysis.catalog.find(type_name)
    names = ("", type_name, *((definition.name, *definition.aliases) if definition else ()))
    return [event for event in analysis.inbound_events if event.get(fields.EVENT_TYPE) in names]


def events_sent(binding: Element, analysis: Analysis) -> list[Element]:
    """Return the outbound events and the rules whose events a binding sends. One that lists no types sends all."""
    types, rules = set(sent_types(binding)), sent_rules(binding, analysis)
    typed = (emitter for emitter, own in emitters(analysis.model).items() if not types or types.intersection(own))
    return [emitter for emitter in typed if not rules or emitter in rules or emitter.kind is kinds.OUTBOUND]


def emitters(model: Model) -> dict[Element, list[str]]:
    """Return the outbound events and the rules that emit anything, with the types that each can emit."""
    of_rules = {rule: types for rule in model.of_kind(*rule_kinds.RULES) if (types := alert_types(rule))}
    return {event: [emitted_type(event)] for event in model.of_kind(kinds.OUTBOUND)} | of_rules


def emitted_types(model: Model) -> set[str]:
    return {name for types in emitters(model).values() for name in types}


def known_types(analysis: Analysis) -> set[str]:
    """Return the event types that are defined or that the model uses, since an XML event needs no definition."""
    defined = (
        name for definition in analysis.catalog.definitions.values() for name in (definition.name, *definition.aliases)
    )
    taken = (event.get(fields.EVENT_TYPE) for event in analysis.inbound_events)
    return {*defined, *taken, *emitted_types(analysis.model), *rule_kinds.ALERT_TYPES} - {""}


def sent_rules(binding: Element, analysis: Analysis) -> list[Element]:
    """Return the rules to whose alerts a binding is limited."""
    return list(filter(None, map(analysis.target, binding.of_kind(declared.SENDS_RULE))))


def is_hook(endpoint: Element, analysis: Analysis, formats: Collection[str] = declared.HOOK_FORMATS) -> bool:
    """Return whether a binding sends to the endpoint in a format for web hooks, whose addresses are secrets."""
    return declared.ENDPOINTS[endpoint.kind].is_web and any(
        analysis.target(binding) is endpoint and binding.get(declared.OUTBOUND_FORMAT) in formats
        for binding in endpoint.root.of_kind(declared.OUTBOUND_BINDING)
    )
