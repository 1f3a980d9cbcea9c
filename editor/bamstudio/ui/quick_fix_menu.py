"""This module builds the popup menu of quick fixes."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMenu, QWidget

from bamstudio.editing.fixes.for_problems import fixes_for
from bamstudio.editing.quick_fix import QuickFix
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.ui.kit import widgets
from bamstudio.ui.session import Session
from bamstudio.validation.problems import Problem


def distinct_fixes(snapshot: ProjectSnapshot, problems: Iterable[Problem]) -> list[QuickFix]:
    """Return the quick fixes for these problems, keeping one for each label."""
    return list({fix.label: fix for problem in problems for fix in fixes_for(snapshot, problem)}.values())


def show_offers(session: Session, fixes: Iterable[QuickFix], parent: QWidget, position: QPoint) -> QMenu:
    """Pop up a menu of quick fixes at a screen position, and return the menu."""
    return show_choices({fix.label: partial(session.perform, fix.plan) for fix in fixes}, parent, position)


def show_choices(choices: Mapping[str, Callable[[], object]], parent: QWidget, position: QPoint) -> QMenu:
    """Pop up a menu of labels, each with its function, and return the menu."""
    menu = QMenu(parent.window())
    for label, callback in choices.items():
        menu.addAction(widgets.without_mnemonic(label), callback)
    if menu.isEmpty():
        menu.addAction("No quick fix").setEnabled(False)
    menu.aboutToHide.connect(menu.deleteLater)
    menu.popup(position)
    menu.setActiveAction(menu.actions()[0])
    return menu
