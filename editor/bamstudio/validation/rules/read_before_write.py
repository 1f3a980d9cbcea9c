"""The maps of one event or trigger run in document order, and derived maps after them. One that reads a metric which a
later map writes gets the old value. If that is the aim, as in keeping a previous value, silence this warning.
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
        last_write = {each.owner: position for position, each in enumerate(maps) if not each.owner.flag(fields.IS_KEY)}
        for position, element in enumerate(maps):
            read = values_read(project.analysis.term(element, fields.MAP_VALUE))
            late = [each for each in read if each is not element.owner and last_write.get(each, -1) > position]
            if late and element not in reported:
                reported.add(element)
                message = f"This gets the old {late[0].name}, which {occurrence.name} updates only afterwards."
                yield Finding(
                    f"{message} Move that metric up, or run this map on a trigger.", element, fields.MAP_VALUE
                )
