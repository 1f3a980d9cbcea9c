"""This module fills the menu of an activity, an edge or two selected activities of the process map."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QMenu

from bamstudio.errors import counted, shortened
from bamstudio.explore.filters import ARROW, Condition, PassesThrough
from bamstudio.explore.process_map import wording
from bamstudio.explore.process_map.conditions import open_at, passing
from bamstudio.explore.process_map.figures import Activity, Edge, ProcessMap
from bamstudio.ui.explore.explorer import Explorer
from bamstudio.ui.explore.new_rule import rule_actions
from bamstudio.ui.kit import icons, widgets

_MAX_NAME = 40


def add_item_entries(menu: QMenu, explorer: Explorer, process_map: ProcessMap, item: Activity | Edge) -> None:
    """Add the rules and the filters of one activity or edge. An activity's rules count from the start of the case."""
    first, then = (None, item.name) if isinstance(item, Activity) else (item.source, item.target)
    _add_rules(menu, explorer, first, then)
    condition, others = passing(item, process_map), process_map.totals.cases - item.cases
    _add_filter(menu, explorer, f"Only the {counted(item.cases, 'case')} with this", [condition])
    if others:
        without = [passing(item, process_map, is_negated=True)]
        _add_filter(menu, explorer, f"Only the {counted(others, 'case')} without this", without)
    if isinstance(item, Activity) and item.open_cases:
        _add_filter(menu, explorer, f"Only the {counted(item.open_cases, 'open case')} here", open_at(item))
    menu.addAction(icons.icon("table"), "List the cases with this", partial(explorer.show_cases, condition))


def add_pair_entries(menu: QMenu, explorer: Explorer, first: str, then: str) -> None:
    _add_rules(menu, explorer, first, then)
    for text, is_negated in (("Only cases with both", False), ("Only cases with neither", True)):
        _add_filter(menu, explorer, text, [PassesThrough(name, is_negated=is_negated) for name in (first, then)])


def pair_name(first: str | None, then: str | None) -> str:
    names = first or wording.START, then or wording.END
    return ARROW.join(shortened(" ".join(name.split()), _MAX_NAME) for name in names)


def _add_rules(menu: QMenu, explorer: Explorer, first: str | None, then: str | None) -> None:
    menu.addAction(widgets.without_mnemonic(pair_name(first, then))).setEnabled(False)
    if then is not None:
        rule_actions(menu, explorer.session, explorer, first, then)
    menu.addSeparator()


def _add_filter(menu: QMenu, explorer: Explorer, text: str, conditions: Sequence[Condition]) -> None:
    menu.addAction(icons.icon("filter-outline"), text, partial(explorer.add, *conditions))
