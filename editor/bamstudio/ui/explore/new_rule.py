"""This module offers the rules that can be made from activities of the process map."""

from functools import partial

from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QMenu

from bamstudio.errors import shortened
from bamstudio.explore.rule_drafts import Demand, RuleDraft
from bamstudio.model import rule_kinds
from bamstudio.ui.explore.explorer import Explorer
from bamstudio.ui.explore.new_rule_popup import NewRulePopup
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.popups import show_popup
from bamstudio.ui.session import Session

_MAX_NAME_LENGTH = 32


def rule_actions(menu: QMenu, session: Session, explorer: Explorer, first: str | None, then: str) -> None:
    """Add an entry to a menu for each rule that can be made. `first` is None for the start of the case."""
    earlier, later = (shortened(" ".join(name.split()), _MAX_NAME_LENGTH) for name in (first or "", then))
    entries = [("Promise this within…", rule_kinds.PROMISE, Demand.WITHIN)]
    if first is None:
        entries.append((f"Never “{later}”…", rule_kinds.FORBIDS, Demand.NEVER))
    elif first == then:
        entries.append((f"Never “{later}” again…", rule_kinds.FORBIDS, Demand.NEVER))
    else:
        entries.append((f"Never “{later}” after “{earlier}”…", rule_kinds.FORBIDS, Demand.NEVER))
        entries.append((f"“{later}” only after “{earlier}”…", rule_kinds.REQUIRES, Demand.ONLY_AFTER))

    def draft(demand: Demand) -> None:
        popup = NewRulePopup(menu.parentWidget(), session, explorer, RuleDraft(demand, first, then))
        popup.adjustSize()
        show_popup(popup, QCursor.pos() if menu.pos().isNull() else menu.pos())

    for text, kind, demand in entries:
        menu.addAction(icons.of_kind(kind), widgets.without_mnemonic(text), partial(draft, demand))
