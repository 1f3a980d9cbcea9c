"""The part of the monitoring flow that leads from endpoints to inbound events, and from outbound events back."""

from collections.abc import Iterator

from bamstudio.analysis.analysis import Analysis
from bamstudio.model import connectivity_kinds as declared
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element

NODE_KINDS = (*declared.ENDPOINTS, *declared.BINDINGS)


def links(analysis: Analysis) -> Iterator[tuple[Element, Element]]:
    for binding in analysis.model.root.of_kind(declared.INBOUND_BINDING):
        if endpoint := analysis.target(binding):
            yield endpoint, binding
        yield from ((binding, event) for event in events_fed(binding, analysis))
    for binding in analysis.model.root.of_kind(declared.OUTBOUND_BINDING):
        yield from ((event, binding) for event in events_sent(binding, analysis))
        if endpoint := analysis.target(binding):
            yield binding, endpoint


def is_source(element: Element, analysis: Analysis) -> bool:
    """Whether it is an endpoint from which messages come."""
    if element.kind not in declared.ENDPOINTS:
        return False
    return any(analysis.target(each) is element for each in element.root.of_kind(declared.INBOUND_BINDING))


def events_fed(binding: Element, analysis: Analysis) -> list[Element]:
    """A message may state any type. A binding that names one and transforms nothing is meant for that one."""
    type_name = binding.get(declared.MESSAGE_TYPE).strip()
    if not type_name or binding.of_kind(declared.CLASSIFIER) or binding.get(declared.DEFAULT_TRANSFORMATION).strip():
        return analysis.inbound_events
    definition = analysis.catalog.find(type_name)
    names = ("", type_name, *((definition.name, *definition.aliases) if definition else ()))
    return [event for event in analysis.inbound_events if event.get(fields.EVENT_TYPE) in names]


def events_sent(binding: Element, analysis: Analysis) -> list[Element]:
    types = sent_types(binding)
    outbound = analysis.model.of_kind(kinds.OUTBOUND)
    return [event for event in outbound if not types or emitted_type(event) in types]


def known_types(analysis: Analysis) -> set[str]:
    """An XML event needs no definition."""
    defined = (name for each in analysis.catalog.definitions.values() for name in (each.name, *each.aliases))
    taken = (event.get(fields.EVENT_TYPE) for event in analysis.inbound_events)
    return {*defined, *taken, *map(emitted_type, analysis.model.of_kind(kinds.OUTBOUND))} - {""}


def sent_types(binding: Element) -> list[str]:
    return [each.get(declared.SENT_TYPE).strip() for each in binding.of_kind(declared.SENDS)]


def emitted_type(event: Element) -> str:
    return event.get(fields.EVENT_TYPE) or event.id
