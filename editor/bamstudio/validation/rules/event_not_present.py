"""An expression reads an inbound event, but can also be run by a different event or by a timer. The fields of an
inbound event can be read only while that event is being processed. At other times they are empty, and a map that reads
them would empty its metric. Test the field with `exists(…)`, or write a separate map for each cause.
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.analysis.reads import FieldRead, inbound_events_read, tested_for_presence
from bamstudio.model import fields, kinds
from bamstudio.model.elements import document_order
from bamstudio.project.loading import Project
from bamstudio.sentences.timers import schedule_text

CODE = "CWMMV5031W"
_FIELDS = (fields.CONDITION, fields.MAP_VALUE, fields.ASSIGNED_VALUE)


def check(project: Project) -> Iterator[Finding]:
    for (element, field), term in project.analysis.terms.items():
        is_run_by_what_it_reads = field is fields.MAP_VALUE and not element.get(fields.MAP_TRIGGER)
        if field not in _FIELDS or is_run_by_what_it_reads or not (read := inbound_events_read(term)):
            continue
        runner = element.parent if element.parent and field is fields.ASSIGNED_VALUE else element
        others = sorted(project.cascades.origins(runner).difference(read), key=document_order)
        if others and not any(isinstance(tested, FieldRead) for tested in tested_for_presence(term)):
            other = f"when {others[0].name} arrives" if others[0].kind is kinds.INBOUND else schedule_text(others[0])
            yield Finding(
                f"This also runs {other}, and {read[0].id} is empty then. Test it with exists(…).", element, field
            )
