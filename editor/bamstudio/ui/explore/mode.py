"""This module assembles the Explore mode."""

from collections.abc import Callable

from PySide6.QtWidgets import QTabWidget, QWidget

from bamstudio.simulator.instance_ref import InstanceRef
from bamstudio.ui.explore.activity_hint import ActivityHint
from bamstudio.ui.explore.cases_view import CasesView
from bamstudio.ui.explore.causes_view import CausesView
from bamstudio.ui.explore.explorer import Explorer
from bamstudio.ui.explore.filter_bar import FilterBar
from bamstudio.ui.explore.map_view import MapView
from bamstudio.ui.explore.variants_view import VariantsView
from bamstudio.ui.kit import widgets
from bamstudio.ui.logs.actions import LogActions
from bamstudio.ui.simulator.notice import RunNotice


class ExploreMode(QWidget):
    """The Explore mode shows the run's cases as a process map, as variants and as a list, and what goes with delay."""

    def __init__(self, explorer: Explorer, logs: LogActions, show_problems: Callable[[], None]) -> None:
        super().__init__()
        self._explorer = explorer
        self.notice = RunNotice(explorer.session, explorer.simulation, logs, show_problems)
        self.activity_hint = ActivityHint(explorer)
        self.filter_bar = FilterBar(explorer)
        self.tabs = QTabWidget(documentMode=True)
        self.map = MapView(explorer)
        self.tabs.addTab(self.map, "Map")

        self.variants = VariantsView(explorer)
        self.tabs.addTab(self.variants, "Variants")

        self.cases = CasesView(explorer)
        self.tabs.addTab(self.cases, "Cases")

        self.causes = CausesView(explorer)
        self.tabs.addTab(self.causes, "Causes")

        layout = widgets.column(self.notice, self.activity_hint, self.filter_bar, self.tabs, spacing=0)
        layout.setStretchFactor(self.tabs, 1)
        self.setLayout(layout)
        explorer.session.analysed.connect(self._follow_model)

    def show_cases(self, greatest_first: str) -> None:
        self.tabs.setCurrentWidget(self.cases)
        self.cases.show_all(greatest_first)

    def show_causes(self, rule: str) -> None:
        self.causes.choose(rule)
        self.tabs.setCurrentWidget(self.causes)

    def open_case(self, case: InstanceRef) -> None:
        self.tabs.setCurrentWidget(self.cases)
        self.cases.open_case(case)
        self.cases.panel.setFocus()

    def _follow_model(self) -> None:
        if self.isVisible() and self._explorer.session.current:
            self._explorer.simulation.update_model()
