"""This module builds the cubes of a valid model: those that it declares, and a default cube for each context."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, tzinfo
from itertools import pairwise
from typing import NamedTuple, TypeVar

from bamstudio.analysis.aggregates import Measure, measure_of, measures_of_rule
from bamstudio.analysis.analysis import Analysis
from bamstudio.errors import InputError, quoted, suggestion
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds, rule_kinds, written_values
from bamstudio.model.elements import Element, RuleValue

COUNT, CREATION, TERMINATION = RESERVED_IDS = ("InstancesCount", "CreationTime", "TerminationTime")
GRAINS = ("year", "quarter", "month", "week", "day", "hour", "minute")
_FINER = {"year": "quarter", "quarter": "month", "month": "day", "week": "day", "day": "hour", "hour": "minute"}
DATED = (Type.DATE_TIME, Type.DATE)
_Named = TypeVar("_Named")


class Dimension(NamedTuple):
    """A dimension is a time, or a hierarchy of values, by which a cube groups instances."""

    id: str
    name: str
    levels: tuple[Element, ...]
    """These are the values to group by, from coarse to fine. The times of creation and termination have none."""

    @property
    def is_time(self) -> bool:
        return not self.levels or self.levels[0].value_type in DATED

    @property
    def steps(self) -> tuple[str, ...]:
        """Return the level ids or time grains that may follow the dimension's id and a colon."""
        if not self.is_time:
            return tuple(level.id for level in self.levels)
        return GRAINS[:-2] if self.levels and self.levels[0].value_type is Type.DATE else GRAINS


class Axis(NamedTuple):
    """An axis is one level of a dimension, or one grain of a time dimension."""

    dimension: Dimension
    step: str

    def __str__(self) -> str:
        return f"{self.dimension.id}:{self.step}" if len(self.dimension.steps) > 1 else self.dimension.id

    @property
    def source(self) -> Element | None:
        """Return the value that the axis groups by, or None for the time of creation or termination."""
        levels = self.dimension.levels
        return next((level for level in levels if self.dimension.is_time or level.id == self.step), None)

    @property
    def name(self) -> str:
        if self.dimension.is_time:
            return f"{self.step} of {self.dimension.name}" if self.source else f"{self.step} {self.dimension.name}"
        return self.source.name if self.source and len(self.dimension.levels) > 1 else self.dimension.name

    @property
    def path(self) -> "tuple[Axis, ...]":
        """Return the levels above this axis and then the axis itself.

        Together they tell two towns of one name apart.
        """
        steps = self.dimension.steps
        above = () if self.dimension.is_time else steps[: steps.index(self.step)]
        return tuple(Axis(self.dimension, step) for step in (*above, self.step))

    @property
    def finer(self) -> "Axis | None":
        """Return the axis that a drill-down leads to, or None if this is the finest."""
        steps = self.dimension.steps
        following = (_FINER if self.dimension.is_time else dict(pairwise(steps))).get(self.step)
        return Axis(self.dimension, following) if following and following in steps else None


@dataclass(frozen=True, eq=False)
class Cube:
    """A cube holds the measures and the dimensions by which the instances of one context are summarised."""

    id: str
    name: str
    context: Element
    measures: dict[str, Measure]
    dimensions: dict[str, Dimension]
    zone: tzinfo = UTC

    @property
    def first_axis(self) -> str:
        """Return the coarsest level of the first dimension.

        A time dimension gets no grain, so that one is chosen later.
        """
        first = next(iter(self.dimensions.values()))
        return first.id if first.is_time else str(Axis(first, first.steps[0]))

    def measure(self, id_: str) -> Measure:
        return named(self.measures, id_, f"The cube {self.id} has no measure")

    def axis(self, text: str) -> Axis:
        """Parse `DIMENSION` or `DIMENSION:STEP`. The default step is the day for a time, or else the finest level."""
        id_, _, step = text.partition(":")
        dimension = named(self.dimensions, id_, f"The cube {self.id} has no dimension")
        steps = {name: name for name in dimension.steps}
        usual = "day" if dimension.is_time else dimension.steps[-1]
        return Axis(dimension, named(steps, step or usual, f"The dimension {dimension.id} has no level"))


def cubes_of(analysis: Analysis) -> dict[str, Cube]:
    """Return the declared cubes by id, and a cube of all values for each context whose id no cube has taken."""
    declared = {cube.id: _declared(cube, analysis) for cube in analysis.model.of_kind(kinds.CUBE)}
    contexts = analysis.model.of_kind(kinds.CONTEXT)
    return declared | {
        context.id: _of_all_values(context, analysis) for context in contexts if context.id not in declared
    }


def named(candidates: Mapping[str, _Named], id_: str, message_start: str) -> _Named:
    """Return the candidate with this id. If there is none, raise an `InputError` that begins with `message_start`."""
    if id_ not in candidates:
        listed = f" There are: {', '.join(list(candidates)[:20])}." if candidates else ""
        raise InputError(f"{message_start} {quoted(id_)}.{suggestion(id_, candidates) or listed}")
    return candidates[id_]


def _declared(cube: Element, analysis: Analysis) -> Cube:
    def levels(dimension: Element) -> tuple[Element, ...]:
        ordered = sorted(dimension.children, key=lambda level: written_values.typed(level, fields.LEVEL, Type.INTEGER))
        return tuple(analysis.targets[level, fields.LEVEL_VALUE] for level in ordered)

    measures = [measure_of(measure, analysis) for measure in cube.of_kind(kinds.MEASURE)]
    dimensions = [
        Dimension(dimension.id, dimension.name, levels(dimension)) for dimension in cube.of_kind(kinds.DIMENSION)
    ]
    context, zone = analysis.targets[cube, fields.CUBE_CONTEXT], written_values.zone(cube, fields.CUBE_ZONE)
    return _completed(cube, context, measures, dimensions, zone)


def _of_all_values(context: Element, analysis: Analysis) -> Cube:
    values = [value for value in context.of_kind(*kinds.VALUES) if not value.is_hidden and value.id not in RESERVED_IDS]
    of_rules = (value for value in context.values if isinstance(value, RuleValue) and value.value_type is Type.DURATION)
    working_times = analysis.working_times
    measures = [
        Measure(
            f"{function}_{value.id}", f"{word} of {value.name}", function, value, is_working_time=value in working_times
        )
        for value in (*values, *of_rules)
        if value.is_quantity
        for function, word in (("sum", "sum"), ("avg", "average"))
    ]
    groupable = (value for value in values if value.value_type not in (Type.DECIMAL, Type.DURATION))
    dimensions = [Dimension(value.id, value.name, (value,)) for value in groupable]
    return _completed(context, context, measures, dimensions, context.model_zone)


def _completed(
    named_after: Element, context: Element, measures: list[Measure], dimensions: list[Dimension], zone: tzinfo
) -> Cube:
    rules = context.of_kind(*rule_kinds.RULES)
    of_rules = (measure for rule in rules for measure in measures_of_rule(rule))
    measures = [Measure(COUNT, "count", "count", None), *measures, *of_rules]
    dimensions = [*dimensions, Dimension(CREATION, "created", ()), Dimension(TERMINATION, "ended", ())]
    dimensions += (Dimension(value.id, value.name, (value,)) for value in (rule.by_id["verdict"] for rule in rules))
    return Cube(
        named_after.id,
        named_after.name,
        context,
        {measure.id: measure for measure in measures},
        {dimension.id: dimension for dimension in dimensions},
        zone,
    )
