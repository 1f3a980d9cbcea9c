"""This module works out which values of ended instances the figures read, and how closely."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import timedelta
from enum import IntEnum

from bamstudio.analysis.aggregates import Measure, measure_of
from bamstudio.analysis.cubes import Dimension
from bamstudio.analysis.reads import values_read
from bamstudio.dashboard.cube_views import CubeView
from bamstudio.dashboard.splits import split_of
from bamstudio.errors import InputError
from bamstudio.expressions.terms import Constant
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.project.formats.gadget_kinds import Display
from bamstudio.project.loading import Project
from bamstudio.service.store.plain_tables import sql_names

_TESTS_OF_EQUALITY = ("equals", "notEquals", "in", "notIn", "isNull", "isNotNull")


class Use(IntEnum):
    """A use says how much of a value a figure needs. Each includes those before it."""

    NONE = 0
    PRESENCE = 1
    """The figure only asks whether there is a value."""
    IDENTITY = 2
    """The figure tells values apart, so a substitute of its own for each will do."""
    CONTENT = 3


Uses = dict[Element, Use]


def uses_by_figure(project: Project, gadgets: Iterable[Gadget]) -> dict[str, Uses]:
    """Return what the model's figures and these gadgets read, by names such as `KPI total`.

    A context's own cube has all of its values, so it counts only as far as gadgets show it.
    """
    model, analysis = project.model, project.analysis
    figures = {f"KPI {kpi.id}": _highest(_of_kpi(kpi, project)) for kpi in model.of_kind(kinds.KPI)}
    for cube in (project.cubes[declared.id] for declared in model.of_kind(kinds.CUBE)):
        figures[f"cube {cube.id}"] = _of_cube(cube.dimensions.values(), cube.measures.values())
    for context in model.of_kind(kinds.CONTEXT):
        read = values_read(analysis.term(context, fields.CLOSED_AT))
        figures[f"open cases of {context.id}"] = dict.fromkeys(read, Use.CONTENT)
    for number, gadget in enumerate(gadgets, 1):
        if gadget.query or gadget.cube:
            figures[f"gadget {number}"] = uses_of_gadget(gadget, project)
    return figures


def all_uses(project: Project, gadgets: Sequence[Gadget]) -> Uses:
    """Return what must remain for the figures, and for the charts that the tiles of rules lead to."""
    splits = (split_of(rule, project) for rule in project.model.of_kind(*rule_kinds.RULES) if rule.context)
    figures = uses_by_figure(project, [*gadgets, *splits])
    return _highest(use for uses in figures.values() for use in uses.items())


def uses_of_gadget(gadget: Gadget, project: Project) -> Uses:
    """Return what a gadget's totals read. One that the model cannot serve reads nothing."""
    if gadget.query:
        named = _named_in(gadget.query, project)
        return {value: Use.IDENTITY if value.value_type is Type.STRING else Use.CONTENT for value in named}
    if cube := project.cubes.get(gadget.cube):
        with suppress(InputError):
            view = CubeView(cube, gadget, timedelta(0), timedelta(0))
            axes = (*view.rows, *view.columns, *dict(view.within))
            return _of_cube((axis.dimension for axis in axes), view.measures)
    kpis = project.model.of_kind(kinds.KPI)
    shown = (kpi for kpi in kpis if kpi.id == gadget.kpi or gadget.kind.display is Display.KPIS)
    return _highest(use for kpi in shown for use in _of_kpi(kpi, project))


def _of_cube(dimensions: Iterable[Dimension], measures: Iterable[Measure]) -> Uses:
    levels = [(level, Use.CONTENT if one.is_time else Use.IDENTITY) for one in dimensions for level in one.levels]
    return _highest([*levels, *(use for measure in measures for use in _of_measure(measure))])


def _of_kpi(kpi: Element, project: Project) -> Iterator[tuple[Element, Use]]:
    analysis = project.analysis
    for formula in kpi.of_kind(kinds.CALCULATION):
        for source in values_read(analysis.term(formula, fields.CALCULATION)):
            yield from _of_kpi(source, project)
    for aggregation in kpi.of_kind(kinds.AGGREGATION):
        yield from _of_measure(measure_of(aggregation, analysis))
        for test in aggregation.of_kind(kinds.METRIC_FILTER):
            is_fixed = all(isinstance(analysis.terms[child, fields.OPERAND], Constant) for child in test.children)
            is_equality = is_fixed and test.get(fields.OPERATOR) in _TESTS_OF_EQUALITY
            yield analysis.targets[test, fields.FILTERED_VALUE], Use.IDENTITY if is_equality else Use.CONTENT
        for period in aggregation.of_kind(kinds.TIME_FILTER):
            yield analysis.targets[period, fields.DATED_VALUE], Use.CONTENT


def _of_measure(measure: Measure) -> Iterator[tuple[Element, Use]]:
    if measure.source:
        is_distinct = measure.function == "countdistinct"
        yield measure.source, Use.PRESENCE if measure.only_counts else Use.IDENTITY if is_distinct else Use.CONTENT
    yield from ((value, Use.CONTENT) for value in values_read(measure.condition))


def _named_in(query: str, project: Project) -> Iterator[Element]:
    words = set(re.findall(r"\w+", query.lower()))
    for context in project.model.of_kind(kinds.CONTEXT):
        if not words.isdisjoint(sql_names([f"context_{context.id}"])):
            yield from (value for value in context.of_kind(*kinds.VALUES) if sql_names([value.id])[0] in words)


def _highest(uses: Iterable[tuple[Element, Use]]) -> Uses:
    return dict(sorted(uses, key=lambda pair: pair[1]))
