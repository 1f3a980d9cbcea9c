"""This module guesses by which dimension it is most useful to split a figure, from the model alone."""

import re
from collections.abc import Iterator

from bamstudio.analysis.aggregates import SHARE_KEPT
from bamstudio.analysis.cubes import CREATION, Axis, Cube, Dimension
from bamstudio.analysis.reads import inbound_events_read, values_read
from bamstudio.analysis.rules import limit_of
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.project.loading import Project

_LABELS = (Type.STRING, Type.BOOLEAN)
_USUAL_GROUPS = re.compile("team|group|department|priority|category|carrier|region|channel|type", re.IGNORECASE)


def split_of(rule: Element, project: Project) -> Gadget:
    """Return a chart of the share in which a rule is kept, by the dimension that is likeliest to tell cases apart."""
    cubes = [cube for cube in project.cubes.values() if cube.context is rule.context]
    if not cubes:  # A cube of another context has taken the id of the rule's.
        return Gadget("instances", rule=rule.id)
    sets_limit = values_read(limit_of(rule, project.analysis))

    def signs_of_use(value: Element) -> tuple[bool, ...]:
        return value in sets_limit, bool(_USUAL_GROUPS.search(value.id)), _comes_from_events(value, project)

    def merits(choice: tuple[Cube, Dimension]) -> tuple[bool, ...]:
        cube, value = choice[0], choice[1].levels[0]
        return cube is cubes[0], *signs_of_use(value), len(value.of_kind(kinds.MAP)) == 1

    choices = [(cube, by) for cube in cubes for by in groupings(cube) if any(signs_of_use(by.levels[0]))]
    cube, dimension = max(choices, key=merits) if choices else (cubes[0], cubes[0].dimensions[CREATION])
    by = dimension.id if dimension.is_time else str(Axis(dimension, dimension.steps[0]))
    return Gadget("bar", cube=cube.id, measure=f"{rule.id}/{SHARE_KEPT}", by=by)


def groupings(cube: Cube) -> Iterator[Dimension]:
    """Yield the dimensions whose values are labels, which rules out keys, numbers, times and verdicts."""
    for dimension in cube.dimensions.values():
        for level in dimension.levels[:1]:
            if level.kind is kinds.METRIC and level.value_type in _LABELS and not level.flag(fields.IS_KEY):
                yield dimension


def _comes_from_events(metric: Element, project: Project) -> bool:
    """Tell whether events state a metric. One that the model sets itself is mostly a status, which echoes verdicts."""
    return all(inbound_events_read(project.analysis.term(part, fields.MAP_VALUE)) for part in metric.of_kind(kinds.MAP))
