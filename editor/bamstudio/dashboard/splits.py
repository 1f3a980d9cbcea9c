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

    def merits(choice: tuple[Cube, Dimension]) -> tuple[bool, ...]:
        cube, value = choice[0], choice[1].levels[0]
        return cube is cubes[0], value in sets_limit, bool(_USUAL_GROUPS.search(value.id)), _is_fact(value, project)

    choices = [(cube, dimension) for cube in cubes for dimension in groupings(cube)]
    cube, dimension = max(choices, key=merits) if choices else (cubes[0], cubes[0].dimensions[CREATION])
    by = dimension.id if dimension.is_time else str(Axis(dimension, dimension.steps[0]))
    return Gadget("bar", cube=cube.id, measure=f"{rule.id}/{SHARE_KEPT}", by=by)


def groupings(cube: Cube) -> Iterator[Dimension]:
    """Yield the dimensions whose values are labels, which rules out keys, numbers, times and verdicts."""
    for dimension in cube.dimensions.values():
        for level in dimension.levels[:1]:
            if level.kind is kinds.METRIC and level.value_type in _LABELS and not level.flag(fields.IS_KEY):
                yield dimension


def _is_fact(metric: Element, project: Project) -> bool:
    """Tell whether just one event states a metric. Any other is likelier to be a status, which echoes the verdict."""
    maps = metric.of_kind(kinds.MAP)
    return len(maps) == 1 and bool(inbound_events_read(project.analysis.term(maps[0], fields.MAP_VALUE)))
