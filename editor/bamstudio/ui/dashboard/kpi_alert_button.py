"""This module defines the button on a KPI's tile that adds an alert on that KPI."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu, QToolButton

from bamstudio.editing.edit import Place
from bamstudio.editing.flow.kpi_alerts import add_kpi_alert, breaches, trigger_for
from bamstudio.model import fields, kinds
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.session import Session

_NAME = "Alert on this KPI"


class KpiAlertButton(QToolButton):
    """This button offers an alert for each way in which a KPI can miss its target or leave a range."""

    def __init__(self, session: Session, kpi_id: str, go_to: Callable[[Place], None]) -> None:
        super().__init__(autoRaise=True, popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self._session, self._kpi_id, self._go_to = session, kpi_id, go_to
        self.setToolTip(_NAME)
        self.setAccessibleName(_NAME)
        self.setStyleSheet("QToolButton::menu-indicator { image: none; }")
        self.setMenu(QMenu(self))
        self.menu().aboutToShow.connect(self._catch_up)
        session.analysed.connect(self._follow_model)

    def showEvent(self, event: QShowEvent) -> None:
        self._offer()

    def _follow_model(self) -> None:
        if self.isVisible():
            self._offer()

    def _catch_up(self) -> None:
        self._session.catch_up()

    def _offer(self) -> None:
        """List the alerts that can be added. One that exists is ticked, and leads to its trigger."""
        snapshot, menu = self._session.snapshot if self._session.current else None, self.menu()
        kpis = snapshot.project.model.of_kind(kinds.KPI) if snapshot and snapshot.project else ()
        kpi = next((kpi for kpi in kpis if kpi.id == self._kpi_id), None)
        for action in menu.actions():
            menu.removeAction(action)
            action.deleteLater()  # It may be the one whose click caused this.
        offers = breaches(snapshot, kpi) if snapshot and kpi else []
        for breach in offers:
            assert kpi
            action = menu.addAction(widgets.without_mnemonic(f"Alert when it {breach.words}"))
            if trigger := trigger_for(kpi, breach):
                action.setCheckable(True)
                action.setChecked(True)
                action.triggered.connect(partial(self._show, Place.of(trigger)))
            else:
                plan = partial(add_kpi_alert, Place.of(kpi), breach)
                action.triggered.connect(lambda _=False, plan=plan: self._session.perform(plan))
        if kpi and not offers:
            label = "Give it a target or a range to alert on…"
            menu.addAction(label, partial(self._go_to, Place.of(kpi, fields.TARGET)))
        is_watched = any(action.isChecked() for action in menu.actions())
        self.setIcon(icons.icon("bell-ring" if is_watched else "bell-plus-outline"))

    def _show(self, place: Place, _is_checked: bool = False) -> None:
        self._offer()  # The click has taken the tick away.
        self._go_to(place)
