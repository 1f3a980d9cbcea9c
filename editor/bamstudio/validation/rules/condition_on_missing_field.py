"""The condition of an outbound binding reads a field that some of the binding's alerts lack. The field is empty for
those, so a comparison with it keeps them all from being sent. List the event types that the binding is meant to send,
and add another binding for the rest.
"""

from collections.abc import Iterator

from bamstudio.analysis.alert_fields import AlertFieldRead, field_types
from bamstudio.analysis.findings import Finding
from bamstudio.errors import quoted
from bamstudio.model import connectivity_kinds as declared
from bamstudio.model.emitted_types import possible_types
from bamstudio.project.loading import Project

CODE = "CWMMV5102W"


def check(project: Project) -> Iterator[Finding]:
    for binding, condition in project.analysis.binding_conditions.items():
        read = {part.name for part in condition.walk() if isinstance(part, AlertFieldRead)}
        for type_name in possible_types(binding):
            if lacking := read - field_types(type_name, project.catalog).keys():
                message = f"{type_name} has no field {quoted(min(lacking))}, so that is empty for its alerts."
                yield Finding(message, binding, declared.SEND_CONDITION)
                break
