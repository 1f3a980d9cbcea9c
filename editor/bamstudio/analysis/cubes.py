"""The cubes of a model that has no errors: those that it declares, and one of all the values of each context."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, tzinfo
from itertools import pairwise
from typing import NamedTuple, TypeVar

from bamstudio.analysis.aggregates import result_type
from bamstudio.analysis.analysis import Analysis
from bamstudio.errors import InputError, quoted, suggestion
from bamstudio.expressions.types import NUMBERS, Type
from bamstudio.model import fields, kinds, written_values
from bamstudio.model.elements import Element

COUNT, CREATION, TERMINATION = RESERVED_IDS = ("InstancesCount", "CreationTime", "TerminationTime")
GRAINS = ("year", "quarter", "month", "week", "day", "hour", "minute")
_FINER = {"year": "quarter", "quarter": "month", "month": "day", "week": "day", "day": "hour", "hour": "minute"}
DATED = (Type.DATE_TIME, Type.DATE)
_Named = TypeVar("_Named")


class Measure(NamedTuple):
    id: str
    name: str
    function: str
    source: Element | None
    """None stands for the instance itself."""

    @property
    def is_quantity(self) -> bool:
        return result_type(self.function, (self.source and self.source.value_type) or Type.INTEGER) in (
            *NUMBERS,
            Type.DURATION,
        )


class Dimension(NamedTuple):
    id: str
    name: str
    levels: tuple[Element, ...]
    """The values, from coarse to fine. The times of creation and termination have none."""

    @property
    def is_time(self) -> bool:
        return not self.levels or self.levels[0].value_type in DATED

    @property
    def steps(self) -> tuple[str, ...]:
        """What may follow its id and a colon."""
        if not self.is_time:
            return tuple(level.id for level in self.levels)
        return GRAINS[:-2] if self.levels and self.levels[0].value_type is Type.DATE else GRAINS


class Axis(NamedTuple):
    """One level of a dimension, or one grain of a time."""

    dimension: Dimension
    step: str

    def __str__(self) -> str:
        return f"{self.dimension.id}:{self.step}" if len(self.dimension.steps) > 1 else self.dimension.id

    @property
    def source(self) -> Element | None:
        levels = self.dimension.levels
        return next((each for each in levels if self.dimension.is_time or each.id == self.step), None)

    @property
    def name(self) -> str:
        if self.dimension.is_time:
            return f"{self.step} of {self.dimension.name}" if self.source else f"{self.step} {self.dimension.name}"
        return self.source.name if self.source and len(self.dimension.levels) > 1 else self.dimension.name

    @property
    def path(self) -> "tuple[Axis, ...]":
        """It and the levels above it, which tell two towns of one name apart."""
        steps = self.dimension.steps
        above = () if self.dimension.is_time else steps[: steps.index(self.step)]
        return tuple(Axis(self.dimension, each) for each in (*above, self.step))

    @property
    def finer(self) -> "Axis | None":
        steps = self.dimension.steps
        following = (_FINER if self.dimension.is_time else dict(pairwise(steps))).get(self.step)
        return Axis(self.dimension, following) if following and following in steps else None


@dataclass(frozen=True, eq=False)
class Cube:
    id: str
    name: str
    context: Element
    measures: dict[str, Measure]
    dimensions: dict[str, Dimension]
    zone: tzinfo = UTC

    @property
    def first_axis(self) -> str:
        """The coarsest level of the first dimension. A time is left to find its own grain."""
        first = next(iter(self.dimensions.values()))
        return first.id if first.is_time else str(Axis(first, first.steps[0]))

    def measure(self, id_: str) -> Measure:
        return named(self.measures, id_, f"The cube {self.id} has no measure")

    def axis(self, text: str) -> Axis:
        """From `DIMENSION` or `DIMENSION:STEP`. A time goes by day, and any other by its finest level, unless told."""
        id_, _, step = text.partition(":")
        dimension = named(self.dimensions, id_, f"The cube {self.id} has no dimension")
        steps = {each: each for each in dimension.steps}
        usual = "day" if dimension.is_time else dimension.steps[-1]
        return Axis(dimension, named(steps, step or usual, f"The dimension {dimension.id} has no level"))


def cubes_of(analysis: Analysis) -> dict[str, Cube]:
    declared = {each.id: _declared(each, analysis) for each in analysis.model.of_kind(kinds.CUBE)}
    contexts = analysis.model.of_kind(kinds.CONTEXT)
    return declared | {each.id: _of_all_values(each) for each in contexts if each.id not in declared}


def named(candidates: Mapping[str, _Named], id_: str, complaint: str) -> _Named:
    if id_ not in candidates:
        listed = f" There are: {', '.join(list(candidates)[:20])}." if candidates else ""
        raise InputError(f"{complaint} {quoted(id_)}.{suggestion(id_, candidates) or listed}")
    return candidates[id_]


def _declared(cube: Element, analysis: Analysis) -> Cube:
    def levels(dimension: Element) -> tuple[Element, ...]:
        ordered = sorted(dimension.children, key=lambda each: written_values.typed(each, fields.LEVEL, Type.INTEGER))
        return tuple(analysis.targets[each, fields.LEVEL_VALUE] for each in ordered)

    measures = [
        Measure(each.id, each.name, each.get(fields.MEASURE_FUNCTION), analysis.target(each))
        for each in cube.of_kind(kinds.MEASURE)
    ]
    dimensions = [Dimension(each.id, each.name, levels(each)) for each in cube.of_kind(kinds.DIMENSION)]
    context, zone = analysis.targets[cube, fields.CUBE_CONTEXT], written_values.zone(cube, fields.CUBE_ZONE)
    return _completed(cube, context, measures, dimensions, zone)


def _of_all_values(context: Element) -> Cube:
    values = [each for each in context.of_kind(*kinds.VALUES) if not each.is_hidden and each.id not in RESERVED_IDS]
    measures = [
        Measure(f"{function}_{each.id}", f"{word} of {each.name}", function, each)
        for each in values
        if each.is_quantity
        for function, word in (("sum", "sum"), ("avg", "average"))
    ]
    groupable = (each for each in values if each.value_type not in (Type.DECIMAL, Type.DURATION))
    return _completed(context, context, measures, [Dimension(each.id, each.name, (each,)) for each in groupable], UTC)


def _completed(
    named_after: Element, context: Element, measures: list[Measure], dimensions: list[Dimension], zone: tzinfo
) -> Cube:
    measures = [Measure(COUNT, "count", "count", None), *measures]
    dimensions = [*dimensions, Dimension(CREATION, "created", ()), Dimension(TERMINATION, "ended", ())]
    return Cube(
        named_after.id,
        named_after.name,
        context,
        {each.id: each for each in measures},
        {each.id: each for each in dimensions},
        zone,
    )
