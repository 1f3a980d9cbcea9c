"""This module holds the window's six modes, and switches between them."""

from typing import TYPE_CHECKING, cast

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLayout, QStackedWidget, QWidget

from bamstudio.editing.edit import Place
from bamstudio.simulator.instance_ref import InstanceRef
from bamstudio.simulator.rule_results import RuleCase
from bamstudio.simulator.snapshot import WhyAlert, WrittenTests
from bamstudio.ui.actions.commands import Commands
from bamstudio.ui.actions.files import Files
from bamstudio.ui.explore.explorer import Explorer
from bamstudio.ui.forms.rules.sources import LogSources
from bamstudio.ui.frame import arrangement
from bamstudio.ui.logs.actions import LogActions
from bamstudio.ui.logs.value_counts import ValueCounts
from bamstudio.ui.modelling.mode import ModelMode
from bamstudio.ui.session import Session
from bamstudio.ui.simulator.controller import Controller
from bamstudio.ui.simulator.run_bar import RunBar
from bamstudio.ui.testing.search_pane import SearchPane
from bamstudio.workspace.settings import UserSettings

if TYPE_CHECKING:
    from bamstudio.scenarios.failure_sites import FailureSite
    from bamstudio.ui.dashboard.mode import DashboardMode
    from bamstudio.ui.explore.mode import ExploreMode
    from bamstudio.ui.flow.live.layer import LiveLayer
    from bamstudio.ui.flow.view import FlowView
    from bamstudio.ui.service.mode import ServiceMode
    from bamstudio.ui.simulator.mode import SimulateMode
    from bamstudio.ui.testing.failure_panel import FailurePanel
    from bamstudio.ui.testing.mode import TestsMode


class Modes(QStackedWidget):
    """This stack shows one mode at a time. All but the Model mode are slow to import, and built on first use."""

    live_data_described = Signal(str)
    """The Service mode sends this with a text for the status bar."""

    def __init__(
        self,
        session: Session,
        simulation: Controller,
        files: Files,
        logs: LogActions,
        commands: Commands,
        settings: UserSettings,
    ) -> None:
        super().__init__()
        self._session, self._simulation, self._files = session, simulation, files
        self._logs, self._commands, self._settings = logs, commands, settings
        session.revealed.connect(self.show_model)  # First, because only a visible view can take the focus.
        self.model = ModelMode(session, LogSources(ValueCounts(session), simulation, logs))
        self.simulate: SimulateMode | None = None
        self.dashboard: DashboardMode | None = None
        self.tests: TestsMode | None = None
        self.service: ServiceMode | None = None
        self.explore: ExploreMode | None = None
        self.explorer = Explorer(session, simulation)
        self.live: LiveLayer | None = None
        self.failure: FailurePanel | None = None
        self.run_bar = RunBar(session, simulation, logs, self.show_problems)
        self.run_bar.news.alert_asked.connect(self._explain_alert)
        self.run_bar.news.changes_asked.connect(lambda: self.show_simulate().show_changes())
        self.run_bar.timeline_asked.connect(lambda: self.show_simulate().show_timeline())
        cast(QLayout, self.model.layout()).addWidget(self.run_bar)
        self.search = SearchPane(session, simulation, lambda: self.current in (self.model, self.simulate))
        """The window puts this pane below the modes."""
        self.search.example_shown.connect(self._show_on_canvas)
        self.currentChanged.connect(self.search.refresh)
        self.model.flow.extend(self._add_live_layer)
        self.addWidget(self.model)
        session.opened.connect(self._show_figures_of_logs)
        session.failure_wanted.connect(self._open_failure)
        session.case_wanted.connect(self._open_case)
        simulation.saved.connect(files.autosave.do_round)
        simulation.written.connect(self._add_tests)
        self.explorer.case_opened.connect(lambda case: self.show_explore().open_case(case))
        self.explorer.cases_wanted.connect(lambda column: self.show_explore().show_cases(column))
        self.explorer.causes_wanted.connect(lambda rule: self.show_explore().show_causes(rule))

    @property
    def current(self) -> QWidget | None:
        return self.currentWidget()

    def show_model(self) -> None:
        self.setCurrentWidget(self.model)

    def show_simulate(self) -> "SimulateMode":
        if self.simulate is None:
            from bamstudio.ui.simulator.mode import SimulateMode

            self.simulate = SimulateMode(
                self._session, self._simulation, self._commands, self._logs, self.show_problems
            )
            self.simulate.inspector.opened.connect(self._open_form)
            self._add(self.simulate)
        self._simulation.update_model()
        self.setCurrentWidget(self.simulate)
        return self.simulate

    def show_dashboard(self) -> "DashboardMode":
        if self.dashboard is None:
            from bamstudio.ui.dashboard.mode import DashboardMode

            self.dashboard = DashboardMode(self.explorer, self._commands, self._logs, self.show_problems, self.go_to)
            self._add(self.dashboard)
        self._simulation.update_model()
        self.setCurrentWidget(self.dashboard)
        return self.dashboard

    def show_tests(self) -> "TestsMode":
        if self.tests is None:
            from bamstudio.ui.testing.mode import TestsMode

            self.tests = TestsMode(self._session, self.search, lambda result: self.show_simulate().open_test(result))
            self.tests.mistakes.form_wanted.connect(self._open_form)
            self._add(self.tests)
        self.setCurrentWidget(self.tests)
        return self.tests

    def show_failed_tests(self) -> None:
        """Switch to the Tests mode, and to the first test that fails, if any does."""
        mode = self.show_tests()
        if sites := self._session.tests.sites:
            mode.show_test(sites[0].result)

    def show_service(self) -> "ServiceMode":
        if self.service is None:
            from bamstudio.ui.service.mode import ServiceMode

            self.service = ServiceMode(self._session, self._simulation, self._files.save, self.show_problems)
            self.service.described.connect(self.live_data_described)
            self.service.simulated.connect(self.show_simulate)
            self._add(self.service)
        self.setCurrentWidget(self.service)
        return self.service

    def show_explore(self) -> "ExploreMode":
        if self.explore is None:
            from bamstudio.ui.explore.mode import ExploreMode

            self.explore = ExploreMode(self.explorer, self._logs, self.show_problems)
            self.explore.cases.panel.simulation_wanted.connect(lambda: self.show_simulate().show_timeline())
            self.explore.cases.panel.form_wanted.connect(self._open_form)
            self._add(self.explore)
        self._simulation.update_model()
        self.setCurrentWidget(self.explore)
        return self.explore

    def show_view(self, view: QWidget) -> None:
        """Switch to the Model mode, and to one of its views."""
        self.show_model()
        self.model.show_view(view)

    def show_form(self) -> None:
        self.show_model()
        self.model.show_form()

    def show_problems(self) -> None:
        self.show_model()
        self.model.below.show_view(self.model.below.problems)

    def go_to(self, place: Place) -> None:
        """Switch to the Model mode, and select the element at the given place."""
        self.show_model()
        self._session.select(place)

    def run_model(self) -> None:
        """Play the simulation on the canvas, the dashboard or Explore if that is showing, or else in Simulate."""
        if self.model.flow.isVisible():
            self._simulation.update_model()
        elif self.current is self.explore:  # It has no clock to watch, and its figures are about all cases.
            self._simulation.set_speed(None)
        elif self.current is not self.dashboard:
            self.show_simulate()
        self._simulation.run()

    def _show_figures_of_logs(self) -> None:
        """Show a project that lists logs on its dashboard, unless it has errors, which the Model mode lists."""
        snapshot = self._session.snapshot
        if snapshot.log_list.logs and snapshot.can_run and not snapshot.log_errors:
            self.show_dashboard()
        elif snapshot.log_errors:
            self.show_problems()

    def _add_live_layer(self, view: "FlowView") -> None:
        from bamstudio.ui.flow.live.layer import LiveLayer

        self.live = LiveLayer(view, self._session, self._simulation)

    def _open_failure(self, site: "FailureSite") -> None:
        """Show a failed test on the canvas or, if no step of it could be taken and fail, in its text."""
        from bamstudio.ui.testing.failure_panel import FailurePanel

        if not site.places:
            self.show_tests().show_in_yaml(site.result)
            return
        self.go_to(Place(self._session.model.path))
        self.show_view(self.model.flow)
        self.failure = self.failure or FailurePanel(
            self.model.flow.view, self._session, self._simulation, lambda result: self.show_tests().show_steps(result)
        )
        self.failure.open(site)

    def _show_on_canvas(self, place: Place, has_failed: bool) -> None:
        self.go_to(place)
        self.show_view(self.model.flow)
        self.model.flow.open_form(has_failed)  # Otherwise the lit path needs the room.

    def _add_tests(self, tests: WrittenTests) -> None:
        if not tests.is_of_rule:  # The popup of a new rule has more to offer.
            self.show_tests()
        self._session.add_tests(tests.name, tests.text, tests.summary)

    def _explain_alert(self, question: WhyAlert) -> None:
        self.show_view(self.model.flow)
        if self.live and self.model.flow.isVisible():
            self.live.why.ask("the alert", question)

    def _add(self, mode: QWidget) -> None:
        self.addWidget(mode)
        arrangement.restore_panes(mode, self._settings)

    def _open_case(self, case: RuleCase, value: str) -> None:
        if self.live and self.model.flow.isVisible() and (rule := self._session.element):
            self._simulation.follow(InstanceRef(case.number, case.context, case.key, case.label))
            self.live.ask(rule.owner)
        else:
            self.show_simulate().show_case(case, value)

    def _open_form(self, place: Place) -> None:
        self.go_to(place)
        self.model.show_form()
