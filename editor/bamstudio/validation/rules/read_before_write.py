"""A map reads a metric that a later map updates for the same event or trigger, so it gets the metric's old value. Maps
run in the order in which they stand in the file, and derived maps run after the others. Move the metric that is read
above the one that reads it, or run the reading map on a trigger. If you want the old value, for example to keep a
previous reading, silence this warning.
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.analysis.reads import values_read
from bamstudio.model import fields
from bamstudio.project.loading import Project

CODE = "CWMMV5032W"


def check(project: Project) -> Iterator[Finding]:
    reported = set()
    for occurrence, maps in project.cascades.with_maps:
        last_write = {
            writer.owner: position for position, writer in enumerate(maps) if not writer.owner.flag(fields.IS_KEY)
        }
        for position, element in enumerate(maps):
            read = values_read(project.analysis.term(element, fields.MAP_VALUE))
            late = [value for value in read if value is not element.owner and last_write.get(value, -1) > position]
            if late and element not in reported:
                reported.add(element)
                message = f"This gets the old {late[0].name}, which {occurrence.name} updates only afterwards."
                yield Finding(
                    f"{message} Move that metric up, or run this map on a trigger.", element, fields.MAP_VALUE
                )
