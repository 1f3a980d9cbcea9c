"""The model subscribes to one of its own outbound events, and receiving it can lead to emitting it again. Unless a
filter or a condition ends the loop, it fails after 1,000 rounds.
"""

from collections import defaultdict
from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element, document_order
from bamstudio.project.loading import Project

CODE = "CWMMV5038W"


def check(project: Project) -> Iterator[Finding]:
    taken = {event.get(fields.EVENT_TYPE) for event in project.analysis.inbound_events}
    fed_back = [each for each in project.model.of_kind(kinds.OUTBOUND) if each.get(fields.EVENT_TYPE) in taken - {""}]
    leads_to: dict[str, list[tuple[Element, Element]]] = defaultdict(list)
    for outbound in fed_back:
        for origin in sorted(project.cascades.origins(outbound), key=document_order):
            leads_to[origin.get(fields.EVENT_TYPE)].append((origin, outbound))
    reported: set[Element] = set()
    for outbound in fed_back:
        if outbound not in reported and (loop := _way_back(outbound, leads_to)):
            reported.update(loop)
            names = " → ".join(each.id for each in loop)
            yield Finding(f"This event feeds its own cause: {names}. Make sure that a filter ends the loop.", outbound)


def _way_back(start: Element, leads_to: dict[str, list[tuple[Element, Element]]]) -> list[Element] | None:
    ways, seen = [[start]], set()
    for way in ways:
        for inbound, outbound in leads_to[way[-1].get(fields.EVENT_TYPE)]:
            if outbound is start:
                return [*way, inbound, start]
            if outbound not in seen:
                seen.add(outbound)
                ways.append([*way, inbound, outbound])
    return None
