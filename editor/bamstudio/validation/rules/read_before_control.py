"""A map reads a counter or a stopwatch that the same event or trigger changes through a control with a condition. It
gets the old value, because such a condition sees what the maps wrote, and so the control runs after them. Let the map
read only values, so that the update runs it. If you want the old value, silence this warning.
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.analysis.reads import values_read
from bamstudio.model import fields, kinds
from bamstudio.project.loading import Project

CODE = "CWMMV5084W"


def check(project: Project) -> Iterator[Finding]:
    conditional = (control for control, field in project.analysis.terms if field is fields.CONTROL_IF)
    changing = (control for control in conditional if control.kind not in (kinds.START, kinds.STOP))
    reported = set()
    for control in changing:
        for cause in project.causes.causes[control]:
            for element in project.cascades.plan(cause).maps:
                read = values_read(project.analysis.term(element, fields.MAP_VALUE))
                if control.owner in read and element not in reported:
                    reported.add(element)
                    message = f"This gets the old {control.owner.name}, as its condition is tested after the maps."
                    yield Finding(message, element, fields.MAP_VALUE)
