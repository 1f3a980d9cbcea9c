"""An expression reads an inbound event, but can also be run by a different event or by a timer. The fields of an
inbound event can be read only while that event is being processed. At other times they are empty, and a map that reads
them would empty its metric. Test the field with `exists(…)`, or write a separate map for each cause.
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.analysis.reads import FieldRead, inbound_events_read, tested_for_presence
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element, document_order
from bamstudio.project.loading import Project
from bamstudio.sentences.timers import schedule_text

CODE = "CWMMV5031W"
_FIELDS = (fields.CONDITION, fields.MAP_VALUE, fields.ASSIGNED_VALUE, fields.CONTROL_IF, rule_kinds.ONLY_IF)


def check(project: Project) -> Iterator[Finding]:
    for (element, field), term in project.analysis.terms.items():
        is_run_by_what_it_reads = field is fields.MAP_VALUE and not element.get(fields.MAP_TRIGGER)
        if field not in _FIELDS or is_run_by_what_it_reads or not (read := inbound_events_read(term)):
            continue
        runner = element.parent if element.parent and field is fields.ASSIGNED_VALUE else element
        origins = project.cascades.origins(runner)
        others = sorted(origins.difference(read), key=document_order)
        if others and not any(isinstance(tested, FieldRead) for tested in tested_for_presence(term)):
            runs = "runs" if origins.isdisjoint(read) else "also runs"
            message = f"This {runs} {_occasion(others)}, and {read[0].id} is empty then. Test it with exists(…)."
            yield Finding(message, element, field)


def _occasion(origins: list[Element]) -> str:
    if rule := next((origin for origin in origins if origin.kind in rule_kinds.RULES), None):
        return f"when the time of {rule.name} runs out"
    return f"when {origins[0].name} arrives" if origins[0].kind is kinds.INBOUND else schedule_text(origins[0])
