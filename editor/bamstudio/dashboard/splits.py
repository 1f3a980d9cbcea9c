"""This module guesses by which dimension it is most useful to split a figure, from the model alone."""

from collections.abc import Collection

from bamstudio.analysis.aggregates import SHARE_KEPT
from bamstudio.analysis.cubes import CREATION, Axis, Cube, Dimension
from bamstudio.analysis.reads import inbound_events_read, values_read
from bamstudio.analysis.rules import limit_of
from bamstudio.dashboard.value_names import grouping_score
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.project.loading import Project

_LABELS = (Type.STRING, Type.BOOLEAN)


def split_of(rule: Element, project: Project) -> Gadget:
    """Return a chart of the share in which a rule is kept: by a telling dimension, or else by the time of creation."""
    if chart := telling_split(rule, project):
        return chart
    if cube := next(iter(cubes_over(rule.context, project)), None):
        return Gadget("bar", cube=cube.id, measure=f"{rule.id}/{SHARE_KEPT}", by=CREATION)
    return Gadget("instances", rule=rule.id)  # A cube of another context has taken the id of the rule's.


def telling_split(rule: Element, project: Project) -> Gadget | None:
    """Return a chart of the share in which a rule is kept, by the dimension that is likeliest to tell cases apart."""
    sets_limit = values_read(limit_of(rule, project.analysis))
    for cube in cubes_over(rule.context, project):
        if by := telling_axis(cube, project, sets_limit):
            return Gadget("bar", cube=cube.id, measure=f"{rule.id}/{SHARE_KEPT}", by=by)
    return None


def cubes_over(context: Element | None, project: Project) -> list[Cube]:
    """Return the cubes of a context, with the declared ones first."""
    return [cube for cube in project.cubes.values() if cube.context is context]


def telling_axis(cube: Cube, project: Project, preferred: Collection[Element] = ()) -> str:
    """Return the coarsest axis of the most telling dimension, or "" if there is none."""
    return next((str(Axis(best, best.steps[0])) for best in telling_dimensions(cube, project, preferred)), "")


def telling_dimensions(cube: Cube, project: Project, preferred: Collection[Element]) -> list[Dimension]:
    """Return the dimensions of labels that are likely to tell a cube's instances apart, with the likeliest first.

    That rules out keys, numbers, times, verdicts, and values that seem to follow from how a case turned out.
    """
    unwanted = {
        project.analysis.targets[level, fields.LEVEL_VALUE]
        for dimension in project.model.of_kind(kinds.DIMENSION)
        if dimension.flag(fields.IS_NOT_CHARTED)
        for level in dimension.children
    }

    def is_telling(value: Element) -> bool:
        if value.kind is not kinds.METRIC or value.value_type not in _LABELS or value in unwanted:
            return False
        if value.flag(fields.IS_KEY) or (score := grouping_score(value.id)) < 0:
            return value in preferred
        return value in preferred or score > 0 or _comes_from_events(value, project)

    def merits(dimension: Dimension) -> tuple[int, ...]:
        value = dimension.levels[0]
        return value in preferred, grouping_score(value.id), len(value.of_kind(kinds.MAP)) == 1

    choices = (dimension for dimension in cube.dimensions.values() if any(map(is_telling, dimension.levels[:1])))
    return sorted(choices, key=merits, reverse=True)


def _comes_from_events(metric: Element, project: Project) -> bool:
    """Tell whether events state a metric. One that the model sets itself is mostly a status, which echoes verdicts."""
    return all(inbound_events_read(project.analysis.term(part, fields.MAP_VALUE)) for part in metric.of_kind(kinds.MAP))
