"""A dimension or a measure of a cube breaks one of these rules. A dimension needs at least one level, its levels are
numbered from 1 without a gap, and each level uses a different value. A date or dateTime must be the only level of its
dimension. The ids `InstancesCount`, `CreationTime` and `TerminationTime` are reserved, because every cube has them
already. Renumber or move the level, or choose another id.
"""

from collections.abc import Iterator

from bamstudio.analysis.cubes import DATED, RESERVED_IDS
from bamstudio.analysis.findings import Finding
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.project.loading import Project

CODE = "CWMMV5048E"


def check(project: Project) -> Iterator[Finding]:
    for element in project.model.of_kind(kinds.MEASURE, kinds.DIMENSION):
        if element.id.casefold() in map(str.casefold, RESERVED_IDS):
            yield Finding(f"Every cube has {element.id} already. Choose another id.", element, fields.ID)
    for dimension in project.model.of_kind(kinds.DIMENSION):
        if not dimension.children:
            yield Finding(f"{dimension.name} has no level. Add one.", dimension)
        yield from list(_misplaced_levels(dimension, project))[:1]


def _misplaced_levels(dimension: Element, project: Project) -> Iterator[Finding]:
    count = len(dimension.children)
    free, used = set(map(str, range(1, count + 1))), set()
    for level in dimension.children:
        number, value = level.get(fields.LEVEL).strip(), project.analysis.target(level)
        if number and number not in free:
            yield Finding(f"Number the levels from 1 to {count}, each once.", level, fields.LEVEL)
        if value and (value in used or (value.value_type in DATED and count > 1)):
            reason = (
                "is a level of this dimension already" if value in used else "is a time, which has levels of its own"
            )
            yield Finding(f"{value.name} {reason}. Give it a dimension of its own.", level, fields.LEVEL_VALUE)
        free.discard(number)
        used.add(value)
