"""This module lists all the cases that violate a rule."""

from bamstudio.analysis.reads import values_read
from bamstudio.analysis.rules import limit_of
from bamstudio.dashboard.figures import Grid
from bamstudio.dashboard.selection import Selection
from bamstudio.dashboard.splits import cubes_over, telling_dimensions
from bamstudio.expressions.local_times import localized
from bamstudio.expressions.numeric import exact_arithmetic
from bamstudio.model import rule_kinds
from bamstudio.model.elements import Element
from bamstudio.runtime.engine import Engine

_MAX_LABELS = 3


def violations_of(rule: Element, engine: Engine, selection: Selection) -> Grid:
    """Return a row for each selected case that violates a rule, oldest first, with the values that group cases."""
    project, context, now = engine.project, engine.population.context_of(rule), engine.now
    selected, verdict = selection.of(context), rule.by_id["verdict"]
    sets_limit = values_read(limit_of(rule, project.analysis))
    labels = dict.fromkeys(
        dimension.levels[0]
        for cube in cubes_over(context.element, project)
        for dimension in telling_dimensions(cube, project, sets_limit)
    )
    is_once = rule.kind is rule_kinds.PROMISE and not rule.flag(rule_kinds.REPEATS)
    titles = {label: label.name for label in list(labels)[:_MAX_LABELS]}
    titles |= {rule.by_id["elapsed"]: "time counted"} if is_once else {rule.by_id["violations"]: "violations"}
    with exact_arithmetic():
        rows = [
            [case.label, case.shown_state(now), case.created, *(case.shown(value, now) for value in titles)]
            for case in context.instances
            if (selected is None or case in selected) and case.read(verdict, now) == rule_kinds.VIOLATED
        ]
    return Grid([context.element.name, "state", "started", *titles.values()], localized(rows, project.model.zone))
