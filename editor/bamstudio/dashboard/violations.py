"""This module lists all the cases that violate a rule."""

from typing import Any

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
from bamstudio.runtime.instances import Instance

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
    titles = {label: label.name for label in list(labels)[:_MAX_LABELS]}
    is_once = rule.kind is rule_kinds.PROMISE and not rule.flag(rule_kinds.REPEATS)
    titles |= {rule.by_id["elapsed"]: "time counted"} if is_once else {rule.by_id["violations"]: "violations"}

    def row(case: Instance) -> list[Any]:
        cells = [case.label, case.shown_state(now), case.created, *(case.shown(value, now) for value in titles)]
        return [*cells, "not done" if case.read(rule.by_id["took"], now) is None else "done late"] if is_once else cells

    chosen = (case for case in context.instances if selected is None or case in selected)
    with exact_arithmetic():
        rows = [row(case) for case in chosen if case.read(verdict, now) == rule_kinds.VIOLATED]
    header = [context.element.name, "state", "started", *titles.values(), *["outcome"] * is_once]
    return Grid(header, localized(rows, project.model.zone))
