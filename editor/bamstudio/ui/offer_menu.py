"""A menu of edits that are on offer."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMenu, QWidget

from bamstudio.editing.fixes import fixes_for
from bamstudio.editing.offers import Offer
from bamstudio.editing.study import Study
from bamstudio.ui.kit import widgets
from bamstudio.ui.session import Session
from bamstudio.validation.problems import Problem


def distinct_fixes(study: Study, problems: Iterable[Problem]) -> list[Offer]:
    return list({each.label: each for problem in problems for each in fixes_for(study, problem)}.values())


def show_offers(session: Session, offers: Iterable[Offer], parent: QWidget, position: QPoint) -> QMenu:
    menu = QMenu(parent.window())
    for offer in offers:
        menu.addAction(widgets.without_mnemonic(offer.label), partial(session.perform, offer.plan))
    if menu.isEmpty():
        menu.addAction("No quick fix").setEnabled(False)
    menu.aboutToHide.connect(menu.deleteLater)
    menu.popup(position)
    menu.setActiveAction(menu.actions()[0])
    return menu
