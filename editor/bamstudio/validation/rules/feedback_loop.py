"""The model receives one of its own outbound events, and receiving that event can cause it to be emitted again. A loop
that does not end fails after 1,000 rounds. Make sure that a filter or a trigger's condition ends the loop, and then
silence this warning.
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
    fed_back = [
        event for event in project.model.of_kind(kinds.OUTBOUND) if event.get(fields.EVENT_TYPE) in taken - {""}
    ]
    leads_to: dict[str, list[tuple[Element, Element]]] = defaultdict(list)
    for outbound in fed_back:
        for origin in sorted(project.cascades.origins(outbound), key=document_order):
            leads_to[origin.get(fields.EVENT_TYPE)].append((origin, outbound))
    reported: set[Element] = set()
    for outbound in fed_back:
        if outbound not in reported and (loop := _find_loop(outbound, leads_to)):
            reported.update(loop)
            names = " → ".join(event.id for event in loop)
            yield Finding(f"This event feeds its own cause: {names}. Make sure that a filter ends the loop.", outbound)


def _find_loop(start: Element, leads_to: dict[str, list[tuple[Element, Element]]]) -> list[Element] | None:
    paths, seen = [[start]], set()
    for path in paths:
        for inbound, outbound in leads_to[path[-1].get(fields.EVENT_TYPE)]:
            if outbound is start:
                return [*path, inbound, start]
            if outbound not in seen:
                seen.add(outbound)
                paths.append([*path, inbound, outbound])
    return None
