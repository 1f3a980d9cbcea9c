"""The model receives one of its own outbound events or alerts, and receiving it can cause it to be emitted again. A
loop that does not end fails after 1,000 rounds. Make sure that a filter or a trigger's condition ends the loop, and
then silence this warning.
"""

from collections import defaultdict
from collections.abc import Iterator

from bamstudio.analysis.binding_links import emitters
from bamstudio.analysis.findings import Finding
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element, document_order
from bamstudio.model.rule_kinds import TIMED_RULES
from bamstudio.project.loading import Project

CODE = "CWMMV5038W"


def check(project: Project) -> Iterator[Finding]:
    taken = {event.get(fields.EVENT_TYPE) for event in project.analysis.inbound_events}
    # Time must pass before a timed rule alerts again, so only the other rules can feed themselves.
    emitting = {
        emitter: types[0] for emitter, types in emitters(project.model).items() if emitter.kind not in TIMED_RULES
    }
    fed_back = [emitter for emitter, type_name in emitting.items() if type_name in taken]
    leads_to: dict[Element, list[tuple[Element, Element]]] = defaultdict(list)
    for outbound in fed_back:
        for origin in sorted(project.cascades.origins(outbound), key=document_order):
            for emitter in fed_back:
                if emitting[emitter] == origin.get(fields.EVENT_TYPE):
                    leads_to[emitter].append((origin, outbound))
    reported: set[Element] = set()
    for outbound in fed_back:
        if outbound not in reported and (loop := _find_loop(outbound, leads_to)):
            reported.update(loop)
            names = " → ".join(event.id for event in loop)
            what = "event" if outbound.kind is kinds.OUTBOUND else "rule's alert"
            yield Finding(f"This {what} feeds its own cause: {names}. Make sure that a filter ends the loop.", outbound)


def _find_loop(start: Element, leads_to: dict[Element, list[tuple[Element, Element]]]) -> list[Element] | None:
    paths, seen = [[start]], set()
    for path in paths:
        for inbound, outbound in leads_to[path[-1]]:
            if outbound is start:
                return [*path, inbound, start]
            if outbound not in seen:
                seen.add(outbound)
                paths.append([*path, inbound, outbound])
    return None
