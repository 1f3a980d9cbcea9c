"""This module plans KPIs, measures and dimensions for a value or a rule."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bamstudio.analysis.aggregates import SHARE, result_type
from bamstudio.analysis.cubes import RESERVED_IDS
from bamstudio.analysis.names import named_by, subject_of
from bamstudio.document.rewriting import NewNode
from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits.structure import add_children
from bamstudio.editing.flow.comparisons import operand_of, proposals
from bamstudio.editing.flow.new_nodes import NewElement, holding
from bamstudio.editing.identifiers import free_name, id_from, taken_ids
from bamstudio.editing.rules.operands import written
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field

_WORDS = {"avg": "average", "max": "highest", "min": "lowest", "sum": "total", "median": "median"}
_SEARCH_WORDS = {"avg": "avg mean", "max": "maximum", "min": "minimum", "sum": "sum", SHARE: "percent of violations"}
_AS_KEPT = {"highest": "max", "lowest": "min", "sum": "sum"}


class Figure(NamedTuple):
    """A figure is one way to sum up a value over many instances, as a KPI or as a cube's measure."""

    name: str
    function: str
    context: str
    value: str
    type: Type
    condition: str = ""
    is_unfinished: bool = False
    only: Field | None = None
    """This flag leaves out the stopwatches that have not started, or those that were not stopped."""
    verdict: str = ""
    """This is the path of a promise's verdict, if only the instances that have met or violated it count."""

    @property
    def can_be_measure(self) -> bool:
        return not (self.is_unfinished or self.verdict)

    @property
    def label(self) -> str:
        return self.name + "…" * self.is_unfinished

    @property
    def words(self) -> str:
        """Return the other words by which people may search for the figure."""
        return _SEARCH_WORDS.get(self.function, "")

    @property
    def attributes(self) -> dict[str, str]:
        return {"aggregationType": self.function} | ({str(self.only.attribute): "true"} if self.only else {})

    @property
    def conditions(self) -> list[NewNode]:
        return [holding(fields.SHARE_CONDITION, self.condition)] if self.condition else []

    @property
    def filters(self) -> list[NewNode]:
        decided = [NewNode(kinds.OPERAND.tag, text=written(word)) for word in (rule_kinds.MET, rule_kinds.VIOLATED)]
        attributes = {"ref": self.verdict, "operator": "in"}
        return [NewNode(kinds.METRIC_FILTER.tag, attributes, decided)] if self.verdict else []

    def is_shown_by(self, row: Element) -> bool:
        """Tell whether a KPI's aggregate or a cube's measure is this figure."""
        own = *kinds.AGGREGATING[row.kind], fields.SHARE_CONDITION
        return tuple(map(row.get, own)) == (self.function, self.value, self.condition)

    def aggregation(self) -> NewNode:
        named = [holding(fields.AGGREGATED_CONTEXT, self.context), holding(fields.AGGREGATED_VALUE, self.value)]
        return NewNode(kinds.AGGREGATION.tag, self.attributes, named + self.conditions + self.filters)

    def kpi(self) -> NewElement:
        blank = fields.SHARE_CONDITION if self.is_unfinished else None
        row = ((kinds.AGGREGATION.tag, 0),) if blank else ()
        return NewElement(kinds.KPI, self.name, [self.aggregation()], type=self.type, blank=blank, blank_row=row)


def figures_of(node: Element) -> Iterator[Figure]:
    """Yield the figures that suit a value or a rule, the most usual first."""
    context = node.context
    if context is None or node.kind is kinds.KPI or not (operand := operand_of(node, context)):
        return
    if node.flag(fields.IS_KEY):
        yield Figure(f"{context.name} count", "count", context.path, node.path, Type.DECIMAL)
        return
    usual = "sum" if node.kind is kinds.COUNTER else _AS_KEPT.get(node.get(fields.KEEP), "avg")
    for function in sorted(_WORDS, key=lambda function: function != usual) if node.is_quantity else ():
        type_ = Type.DURATION if result_type(function, operand.type) is Type.DURATION else Type.DECIMAL
        is_said = node.name.startswith(_WORDS[function])
        name = f"{node.name} of all" if is_said else f"{_WORDS[function]} {node.name}"
        yield Figure(name, function, context.path, node.path, type_, only=_counted_only_if(node, function))
    # A share names the key, so that it is of all instances. But as in its share kept, an open promise does not count.
    verdict = node.by_id["verdict"].path if node.kind is rule_kinds.PROMISE else ""
    for key in context.keys[:1]:
        for proposal in proposals(operand):
            name = f"share violating {node.name}" if node.kind in rule_kinds.RULES else f"share with {proposal.name}"
            share = Figure(name, SHARE, context.path, key.path, Type.DECIMAL, proposal.expression)
            yield share._replace(is_unfinished=proposal.is_unfinished, verdict=verdict)
    if node.kind in rule_kinds.RULES:
        yield Figure(f"violations of {node.name}", "sum", context.path, node.by_id["violations"].path, Type.DECIMAL)
    if node.kind is rule_kinds.PROMISE:
        yield Figure(f"average time of {node.name}", "avg", context.path, node.by_id["took"].path, Type.DURATION)


def _counted_only_if(value: Element, function: str) -> Field | None:
    """Return the flag without which a figure would be pulled down by stopwatches that have no result yet."""
    if value.kind is not kinds.STOPWATCH or function == "sum":
        return None
    # A stopwatch between two events has its result once the second has come. The longest may be one that still runs.
    is_one_span = value.of_kind(kinds.STOP) and not value.flag(fields.IS_ACCUMULATED)
    return fields.ONLY_STOPPED if is_one_span and function != "max" else fields.ONLY_STARTED


def cube_of(context: Element) -> Element | None:
    parts = context.root.of_kind(kinds.DIMENSIONAL_MODEL, kinds.DATA_MART_MODEL)
    return next((cube for part in parts for cube in part.of_kind(kinds.CUBE) if subject_of(cube) is context), None)


def can_split_by(value: Element) -> bool:
    """Tell whether grouping instances by a value makes sense."""
    is_category = value.value_type not in (None, Type.DECIMAL, Type.DURATION, Type.TIME)
    return value.kind in (kinds.METRIC, kinds.COUNTER) and bool(value.id) and is_category


def lacks_dimension(cube: Element | None, value: Element) -> bool:
    levels = (level for dimension in (cube.of_kind(kinds.DIMENSION) if cube else ()) for level in dimension.children)
    return all(named_by(level, fields.LEVEL_VALUE) is not value for level in levels)


def lacks_measure(cube: Element | None, figure: Figure) -> bool:
    return not (cube and any(map(figure.is_shown_by, cube.of_kind(kinds.MEASURE))))


def add_to_cube(context: Element, figures: Sequence[Figure], values: Sequence[Element]) -> Edit:
    """Plan measures and dimensions in the cube of a context, and the cube itself if there is none."""
    cube = cube_of(context)
    taken = set(map(str.casefold, RESERVED_IDS)) | (taken_ids(cube, kinds.MEASURE) if cube else set())

    def named(wanted: str) -> dict[str, str]:
        name = free_name(wanted, taken)
        taken.add(id_from(name).casefold())
        return {"id": id_from(name), "displayName": name}

    rows = [
        NewNode(kinds.MEASURE.tag, named(figure.name) | figure.attributes | {"source": figure.value}, figure.conditions)
        for figure in figures
        if lacks_measure(cube, figure)
    ]
    for value in (value for value in values if lacks_dimension(cube, value)):
        level = NewNode(kinds.LEVEL.tag, {"level": "1", "attributeSource": value.path})
        rows.append(NewNode(kinds.DIMENSION.tag, named(value.name), [level]))
    if cube:
        return add_children(cube, rows, Edit(f"Link to {cube.name}", leads_to=Place.of(cube)))
    return NewElement(kinds.CUBE, f"{context.name} figures", rows, {fields.CUBE_CONTEXT: context.path}).add(context)
