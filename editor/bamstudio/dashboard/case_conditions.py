"""This module turns a figure, a bar or a row into the conditions that choose its cases."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from bamstudio.analysis.cubes import CREATION, TERMINATION, Axis, Cube, named
from bamstudio.analysis.reads import values_read
from bamstudio.dashboard.selection import DATES, common_context, relatives_among
from bamstudio.explore.columns import context_named, name_of
from bamstudio.explore.filter_choices import flaw_of
from bamstudio.explore.filters import CaseFilter, Condition, HasValue, InRange, StartedBetween
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.kpi_scales import shown_kpis
from bamstudio.model.metamodel import Kind
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.project.loading import Project
from bamstudio.runtime.aggregation.pivots import member_reading, shown_member
from bamstudio.runtime.aggregation.time_buckets import bucket_bounds
from bamstudio.runtime.instances import Instance

if TYPE_CHECKING:
    import polars as pl

    from bamstudio.explore.case_log import CaseLog


@dataclass(frozen=True)
class CountsIn(Condition):
    """A case meets this if it counts in a KPI, or in one from which that is calculated."""

    kpi: str

    def mask(self, log: "CaseLog") -> "pl.Series":
        kpi = named(log.engine.kpis.by_id, self.kpi, "The model has no KPI")
        log.engine.kpis.read_all(log.now, [kpi])
        aggregates = log.engine.kpis.aggregates_behind(kpi).values()
        return _mask(log, (instance for aggregate in aggregates for instance in aggregate.instances()))

    def in_words(self, context: Element) -> str:
        kpi = _find(context, self.kpi, kinds.KPI)
        return f"counts in {kpi.name if kpi else self.kpi}"

    def is_in_model(self, context: Element) -> bool:
        return _find(context, self.kpi, kinds.KPI) is not None


@dataclass(frozen=True)
class InGroup(Condition):
    """A case meets this if it has a member on an axis of a cube. It serves the axes that no column stands for."""

    cube: str
    axis: str
    member: Any
    words: str

    def mask(self, log: "CaseLog") -> "pl.Series":
        cubes = {id_: cube for id_, cube in log.engine.project.cubes.items() if cube.context is log.context.element}
        cube = named(cubes, self.cube, "These cases have no cube")
        read = member_reading(cube.axis(self.axis), cube, log.context)
        return _mask(log, (instance for instance in log.instances if read(instance, log.now) == self.member))

    def in_words(self, context: Element) -> str:
        return self.words

    def is_in_model(self, context: Element) -> bool:
        cube = _find(context, self.cube, kinds.CUBE) or _find(context, self.cube, kinds.CONTEXT)
        return cube is not None and self.axis.partition(":")[0] in (TERMINATION, *cube.by_id)


@dataclass(frozen=True)
class RelatedTo(Condition):
    """A case meets this if it is a relative of a case that a filter chooses in another context."""

    other: CaseFilter

    def mask(self, log: "CaseLog") -> "pl.Series":
        engine = log.engine
        context = engine.population.contexts[context_named(engine.project.model, self.other.context)]
        cases = log.of_context(context).where(self.other.conditions).chosen
        return _mask(log, relatives_among(log.instances, log.context.element, cases, context.element))

    def in_words(self, context: Element) -> str:
        if (other := self.context_in(context)) is None:
            return f"its {self.other.context}"
        return f"its {other.name}: {', '.join(condition.in_words(other) for condition in self.other.conditions)}"

    def is_in_model(self, context: Element) -> bool:
        other = self.context_in(context)
        return other is not None and not any(flaw_of(condition, other) for condition in self.other.conditions)

    def context_in(self, context: Element) -> Element | None:
        """Return the other context, if the model of this one has it."""
        return _find(context, self.other.context, kinds.CONTEXT)


def narrowed(case_filter: CaseFilter, gadget: Gadget, project: Project) -> CaseFilter:
    """Return the filter that leaves just the cases behind a gadget, as it stands under another filter.

    Raises `InputError` if the model lacks what the gadget names.
    """
    present = context_named(project.model, case_filter.context)
    contexts = contexts_of(gadget, project)
    if contexts and present not in contexts:
        case_filter = _moved(case_filter, present, contexts[0])
    return case_filter.with_conditions(*conditions_of(gadget, project))


def contexts_of(gadget: Gadget, project: Project) -> list[Element]:
    """Return the contexts whose instances a gadget is about. Raises `InputError`."""
    model = project.model
    if gadget.kpi:
        return _contexts_behind(_named(project, gadget.kpi, "KPI", kinds.KPI), project)
    if gadget.show == "kpis":
        return list(dict.fromkeys(context for kpi in shown_kpis(model) for context in _contexts_behind(kpi, project)))
    if gadget.cube:
        return [named(project.cubes, gadget.cube, "The model has no cube").context]
    if gadget.context:
        return [context for context in model.of_kind(kinds.CONTEXT) if context.id == gadget.context]
    if gadget.query or gadget.show == "alerts":
        return []
    rules = (
        [_named(project, gadget.rule, "rule", *rule_kinds.RULES)] if gadget.rule else model.of_kind(*rule_kinds.RULES)
    )
    return list(dict.fromkeys(rule.context for rule in rules if rule.context in model.of_kind(kinds.CONTEXT)))


def conditions_of(gadget: Gadget, project: Project) -> list[Condition]:
    """Return the conditions for the group that a gadget is within, or else for the cases that count in it."""
    if gadget.cube:
        cube = project.cubes[gadget.cube]
        return [group_condition(cube, cube.axis(text), member) for text, member in gadget.within]
    if gadget.within:
        [(text, period)] = gadget.within
        return [StartedBetween(*bucket_bounds(period, text.partition(":")[2], project.model.zone))]
    if gadget.rule and (rule := _named(project, gadget.rule, "rule", *rule_kinds.RULES)).kind is rule_kinds.PROMISE:
        return [HasValue(rule.by_id["verdict"].id, (None,), is_negated=True)]
    return [CountsIn(gadget.kpi)] if gadget.kpi and contexts_of(gadget, project) else []


def group_condition(cube: Cube, axis: Axis, member: Any) -> Condition:
    """Return the condition for the cases that have a member on an axis of a cube."""
    source = axis.source
    if source and (member is None or not axis.dimension.is_time):
        return HasValue(name_of(source, cube.context), (None if member == "" else member,))
    if source and source.value_type is Type.DATE_TIME:
        return InRange(name_of(source, cube.context), *bucket_bounds(member, axis.step, cube.zone))
    if axis.dimension.id == CREATION:
        return StartedBetween(*bucket_bounds(member, axis.step, cube.zone))
    words = "has not ended" if member is None else f"{axis.name} is {shown_member(member, axis, cube)}"
    return InGroup(cube.id, str(axis), member, words)


def _moved(case_filter: CaseFilter, present: Element, wanted: Element) -> CaseFilter:
    """Return the filter on another context that chooses the instances which the dashboard shows of it."""
    conditions = case_filter.conditions
    if conditions and common_context(present, wanted):
        return CaseFilter(wanted.id, (RelatedTo(CaseFilter(present.id, conditions)),))
    return CaseFilter(wanted.id, tuple(condition for condition in conditions if isinstance(condition, DATES)))


def _find(context: Element, id_: str, kind: Kind) -> Element | None:
    """Return the element of a context's model that has this id and kind."""
    return next((element for element in context.root.walk() if element.kind is kind and element.id == id_), None)


def _named(project: Project, id_: str, noun: str, *of_kinds: Kind) -> Element:
    return named({element.id: element for element in project.model.of_kind(*of_kinds)}, id_, f"The model has no {noun}")


def _contexts_behind(kpi: Element, project: Project) -> list[Element]:
    analysis, behind, contexts = project.analysis, [kpi], list[Element]()
    for source in behind:
        contexts += (analysis.targets[part, fields.AGGREGATED_CONTEXT] for part in source.of_kind(kinds.AGGREGATION))
        for calculation in source.of_kind(kinds.CALCULATION):
            behind += {*values_read(analysis.terms[calculation, fields.CALCULATION])}.difference(behind)
    return sorted(set(contexts), key=lambda context: context.node.start)


def _mask(log: "CaseLog", instances: Iterable[Instance]) -> "pl.Series":
    import polars as pl

    return pl.Series(list(map(set(instances).__contains__, log.instances)), dtype=pl.Boolean)
