"""A menu of edits that are on offer."""

from collections.abc import Iterable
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
    return list({each.label: each for problem in problems for each in fixes_for(snapshot, problem)}.values())


def show_offers(session: Session, offers: Iterable[QuickFix], parent: QWidget, position: QPoint) -> QMenu:
    menu = QMenu(parent.window())
    for offer in offers:
        menu.addAction(widgets.without_mnemonic(offer.label), partial(session.perform, offer.plan))
    if menu.isEmpty():
        menu.addAction("No quick fix").setEnabled(False)
    menu.aboutToHide.connect(menu.deleteLater)
    menu.popup(position)
    menu.setActiveAction(menu.actions()[0])
    return menu
