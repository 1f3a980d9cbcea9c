"""This module chooses the gadgets of a model that has no saved layout: few enough to be read at a glance."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from bamstudio.analysis.cubes import COUNT, CREATION, Cube
from bamstudio.dashboard.splits import telling_axis, telling_split
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element, RuleValue
from bamstudio.model.kpi_scales import shown_kpis
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.project.loading import Project
from bamstudio.project.saved_layout import saved_layout

_USUAL_GADGETS = 8
_USUAL_TILES, _MAX_TILES = 4, 5
_LEADING_CHARTS = 2
_MAX_PER_KIND = 3


def saved_or_automatic(project: Project) -> list[Gadget]:
    saved = saved_layout(project)
    return automatic_layout(project) if saved is None else saved


def automatic_layout(project: Project) -> list[Gadget]:
    """Return a row of tiles that the rules lead, two charts, and the lists that the model calls for.

    Rules and KPIs that get no tile are in tables. If that makes fewer than the usual number, more gadgets follow.
    """
    model = project.model
    rules, kpis = model.of_kind(*rule_kinds.RULES), shown_kpis(model)
    roots = [context for details in model.of_kind(kinds.DETAILS) for context in details.children][:_MAX_PER_KIND]
    declared = [project.cubes[cube.id] for cube in model.of_kind(kinds.CUBE)][:_MAX_PER_KIND]
    cubes = declared or [project.cubes[root.id] for root in roots]
    tiles = _tiles(rules, kpis, cubes, project)
    charts = list(_charts(rules, kpis, cubes, project))
    diagrams = [Gadget("diagram", context=id_) for id_ in list(project.visualizations)[:_MAX_PER_KIND]]
    lists = [
        *[Gadget("rules")] * (len(rules) > sum(bool(tile.rule) for tile in tiles)),
        *_open_matters(rules),
        *[Gadget("kpis")] * (len(kpis) > sum(bool(tile.kpi) for tile in tiles)),
    ]
    room = _USUAL_GADGETS - len(tiles) - len(diagrams) - len(lists)
    # A rule's tile already leads to its violations, but nothing else shows the model's own outbound events.
    if model.of_kind(kinds.OUTBOUND) or (rules and room > _LEADING_CHARTS):
        lists, room = [*lists, Gadget("alerts")], room - 1
    pictures = [*charts[: max(room, _LEADING_CHARTS)], *diagrams]
    if len(pictures) % 2 and len(pictures) > 1 and (diagrams or len(lists) % 2 == 0):  # Three then share a row.
        pictures[-3:] = (replace(gadget, width="third") for gadget in pictures[-3:])
    tables = [
        *(Gadget("instances", context=root.id, width="full") for root in roots),
        *(Gadget("pivot", cube=cube.id, by=cube.first_axis, width="full") for cube in declared),
    ]
    return [*tiles, *pictures, *lists, *tables[: max(room - len(charts), 0)]]


def _tiles(rules: Sequence[Element], kpis: list[Element], cubes: list[Cube], project: Project) -> list[Gadget]:
    of_rules = [Gadget("tile", rule=rule.id) for rule in rules]
    if len(rules) + len(kpis) > _MAX_TILES:
        leading = _by_interest(kpis, project)[: max(_USUAL_TILES - len(rules), 0)]
        kpis = [kpi for kpi in kpis if kpi in leading]
    of_kpis = [Gadget("gauge" if kpi.of_kind(kinds.RANGE) else "tile", kpi=kpi.id) for kpi in kpis]
    return [*of_rules, *(of_kpis or list(_totals(cubes))[: max(_USUAL_TILES - len(rules), 0)])][:_MAX_TILES]


def _by_interest(kpis: list[Element], project: Project) -> list[Element]:
    """Rank KPIs. Those with a goal lead, counts and other figures take turns, and those that repeat a rule are last."""
    own = [kpi for kpi in kpis if not _counts_verdicts(kpi, project)]
    counts, others = ([kpi for kpi in own if (_function(kpi) == "count") is is_count] for is_count in (True, False))
    in_turns = filter(None, chain.from_iterable(zip_longest(counts, others)))
    ranked = sorted(in_turns, key=lambda kpi: not (kpi.of_kind(kinds.RANGE) or kpi.get(fields.TARGET).strip()))
    return list(dict.fromkeys((*ranked, *kpis)))


def _function(kpi: Element) -> str:
    return next((part.get(fields.KPI_FUNCTION) for part in kpi.of_kind(kinds.AGGREGATION)), "")


def _counts_verdicts(kpi: Element, project: Project) -> bool:
    """Tell whether a KPI reads nothing but a verdict, so that it says no more than the tile of that rule."""
    values = {
        project.analysis.target(part, field)
        for part in kpi.walk()
        for field in (fields.AGGREGATED_VALUE, fields.FILTERED_VALUE)
        if field in part.kind.fields
    }
    return bool(values) and all(
        isinstance(value, RuleValue) and value is value.rule.by_id["verdict"] for value in values
    )


def _totals(cubes: list[Cube]) -> Iterator[Gadget]:
    yield from (Gadget("tile", cube=cube.id) for cube in cubes)
    for cube in cubes:
        yield from (
            Gadget("tile", cube=cube.id, measure=measure.id)
            for measure in cube.measures.values()
            if measure.function == "avg"
        )


def _charts(rules: Sequence[Element], kpis: list[Element], cubes: list[Cube], project: Project) -> Iterator[Gadget]:
    """Yield the charts that suit a model, with the most telling first."""
    for rule in rules[:_MAX_PER_KIND]:
        yield Gadget("trend", rule=rule.id)
        yield from filter(None, [telling_split(rule, project)])
    # Cases come and go, so their figures are best compared by when they started. Lasting things have a history.
    has_cases = any(context.get(fields.ACTIVITY).strip() for context in project.model.of_kind(kinds.CONTEXT))
    drawable = [kpi for kpi in kpis if kpi.is_quantity and not _counts_verdicts(kpi, project)]
    drawable = [kpi for kpi in drawable if has_cases or kpi.choice(fields.KEEPS_HISTORY) == "true"]
    drawable.sort(key=lambda kpi: (not kpi.of_kind(kinds.RANGE), _function(kpi) in ("count", "sum")))
    yield from (Gadget("trend" if has_cases else "line", kpi=kpi.id) for kpi in drawable[: 0 if rules else 1])
    for cube in cubes:
        yield from _bars(cube, project, has_cases)


def _bars(cube: Cube, project: Project, prefers_means: bool) -> Iterator[Gadget]:
    is_declared = any(declared.id == cube.id for declared in project.model.of_kind(kinds.CUBE))
    own = [measure for measure in cube.measures.values() if measure.source and not measure.is_of_rule]
    own.sort(key=lambda measure: prefers_means and measure.function != "avg")
    measure = next((measure.id for measure in own if measure.is_quantity and is_declared), COUNT)
    first = next(iter(cube.dimensions.values()))
    # The first dimension of a declared cube is its author's choice.
    if by := telling_axis(cube, project, first.levels[:1] if is_declared else ()):
        yield Gadget("bar", cube=cube.id, measure=measure, by=by)
    elif is_declared and not first.is_time:
        yield Gadget("bar", cube=cube.id, measure=measure, by=cube.first_axis)
    if first.is_time or not is_declared:
        yield Gadget("bar", cube=cube.id, by=first.id if is_declared else CREATION)


def _open_matters(rules: Sequence[Element]) -> list[Gadget]:
    """Return the list of all cases at risk or, if no rule counts time, the latest violations of the first rule."""
    if len(rules) > 1 and any(rule.kind in rule_kinds.TIMED_RULES for rule in rules):
        return [Gadget("at-risk")]
    return [Gadget("at-risk", rule=rule.id) for rule in rules[:1]]
