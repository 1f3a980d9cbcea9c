"""The main window: a rail of modes, a bar of what is always at hand, and the mode itself."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QShowEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from bamstudio.editing.edit import Place
from bamstudio.ui.actions.commands import Commands
from bamstudio.ui.actions.definitions import Definitions
from bamstudio.ui.actions.drops import Drops
from bamstudio.ui.actions.elements import Elements
from bamstudio.ui.actions.files import Files
from bamstudio.ui.actions.help import Help
from bamstudio.ui.actions.imports import Imports
from bamstudio.ui.frame import arrangement
from bamstudio.ui.frame.palette import Palette
from bamstudio.ui.frame.status_bar import StatusBar
from bamstudio.ui.frame.top_bar import TopBar
from bamstudio.ui.frame.welcome import Welcome
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.banner import Banner
from bamstudio.ui.menus import placing
from bamstudio.ui.modelling.mode import ModelMode
from bamstudio.ui.modelling.navigation_history import NavigationHistory
from bamstudio.ui.session import Session
from bamstudio.ui.simulator.controller import Controller
from bamstudio.workspace.settings import UserSettings

if TYPE_CHECKING:
    from bamstudio.ui.dashboard.mode import DashboardMode
    from bamstudio.ui.service.mode import ServiceMode
    from bamstudio.ui.simulator.mode import SimulateMode
    from bamstudio.ui.testing.mode import TestsMode


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        self.settings = UserSettings()
        arrangement.apply_theme(self.settings)
        super().__init__()
        self.session = Session(self)
        self.simulation = Controller(self.session)
        self.banner = Banner(can_be_closed=True)
        self.files = Files(self, self.session, self.banner, self.settings)
        self.elements = Elements(self.session, self.banner, self.show_form)
        self.definitions = Definitions(self, self.session, self.show_form)
        self.imports = Imports(self)
        self._drops = Drops(self)
        self.trail = NavigationHistory(self.session)
        self.help = Help(self)
        self.welcome = Welcome(self.files, self.help, self.imports)
        self.session.revealed.connect(self.show_model_mode)  # First, because only a view on show can take the focus.
        self.model_mode = ModelMode(self.session)
        self.simulate_mode: SimulateMode | None = None
        self.dashboard_mode: DashboardMode | None = None
        self.tests_mode: TestsMode | None = None
        self.service_mode: ServiceMode | None = None
        self._modes = QStackedWidget()
        self._modes.addWidget(self.welcome)
        self._modes.addWidget(self.model_mode)
        self.commands = Commands(self)
        self.palette_box = Palette(self, self.commands, self.session, self._go_to)
        placing.fill_menu_bar(self)
        self.element_menu = placing.attach_element_menu(self.model_mode.navigator, self.commands)
        self.top_bar = TopBar(self.session, self.commands)
        self._rail = placing.rail_of_modes(self.commands)
        self.addToolBar(Qt.ToolBarArea.LeftToolBarArea, self._rail)
        self.setCentralWidget(widgets.panel(widgets.column(self.top_bar, self.banner, self._modes, spacing=0)))
        self.status_bar = StatusBar(self.session, self.simulation, self.show_problems)
        self.setStatusBar(self.status_bar)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setAcceptDrops(True)
        arrangement.restore_window(self, self.settings)
        self._connect()
        self._show_current()
        self._show_state()

    @property
    def mode(self) -> QWidget | None:
        return self._modes.currentWidget()

    def show_model_mode(self) -> None:
        self._modes.setCurrentWidget(self.model_mode)

    def show_simulate_mode(self) -> "SimulateMode":
        if self.simulate_mode is None:
            from bamstudio.ui.simulator.mode import SimulateMode  # pyqtgraph is slow to import

            self.simulate_mode = SimulateMode(self.session, self.simulation, self.commands, self.show_problems)
            self.simulate_mode.inspector.opened.connect(self._open_form)
            self.simulation.saved.connect(self.files.autosave.do_round)
            self._add_mode(self.simulate_mode)
        self.simulation.update_model()
        self._modes.setCurrentWidget(self.simulate_mode)
        return self.simulate_mode

    def show_dashboard_mode(self) -> "DashboardMode":
        if self.dashboard_mode is None:
            from bamstudio.ui.dashboard.mode import DashboardMode

            self.dashboard_mode = DashboardMode(
                self.session, self.simulation, self.commands, self.show_problems, self._go_to
            )
            self._add_mode(self.dashboard_mode)
        self.simulation.update_model()
        self._modes.setCurrentWidget(self.dashboard_mode)
        return self.dashboard_mode

    def show_tests_mode(self) -> "TestsMode":
        if self.tests_mode is None:
            from bamstudio.ui.testing.mode import TestsMode

            self.tests_mode = TestsMode(self.session, lambda result: self.show_simulate_mode().open_test(result))
            self._add_mode(self.tests_mode)
        self._modes.setCurrentWidget(self.tests_mode)
        return self.tests_mode

    def show_service_mode(self) -> "ServiceMode":
        if self.service_mode is None:
            from bamstudio.ui.service.mode import ServiceMode

            self.service_mode = ServiceMode(self.session, self.simulation, self.files.save, self.show_problems)
            self.service_mode.described.connect(self.status_bar.describe_live_data)
            self.service_mode.simulated.connect(self.show_simulate_mode)
            self._add_mode(self.service_mode)
        self._modes.setCurrentWidget(self.service_mode)
        return self.service_mode

    def show_view(self, view: QWidget) -> None:
        self.show_model_mode()
        self.model_mode.show_view(view)

    def show_form(self) -> None:
        self.show_model_mode()
        self.model_mode.show_form()

    def show_problems(self) -> None:
        self.show_model_mode()
        self.model_mode.below.bring_up(self.model_mode.below.problems)

    def run_model(self) -> None:
        if self.mode is not self.dashboard_mode:
            self.show_simulate_mode()
        self.simulation.run()

    def showEvent(self, event: QShowEvent) -> None:
        self.windowHandle().installEventFilter(self._drops)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.files.may_quit():
            arrangement.remember(self, self.settings)
            self.files.autosave.stop()
            self.simulation.close()
            self.session.close()
        else:
            event.ignore()

    def _connect(self) -> None:
        session = self.session
        session.switched.connect(self._show_current)
        session.edited.connect(self._show_state)
        session.refused.connect(lambda message: self.banner.tell(message, until=session.stepped))
        session.event_type_wanted.connect(self.definitions.add)
        self.model_mode.below.problems.help_wanted.connect(self.help.show_problem)
        changes = session.analysed, session.selected, self.simulation.changed
        for signal in (*changes, self._modes.currentChanged, self.model_mode.tabs.currentChanged):
            signal.connect(self._refresh_commands)

    def _add_mode(self, mode: QWidget) -> None:
        self._modes.addWidget(mode)
        arrangement.restore_panes(mode, self.settings)

    def _go_to(self, place: Place) -> None:
        self.show_model_mode()
        self.session.select(place)

    def _open_form(self, place: Place) -> None:
        self._go_to(place)
        self.model_mode.show_form()

    def _show_current(self) -> None:
        current = self.session.current
        for widget in (self.top_bar, self._rail, self.statusBar()):
            widget.setVisible(current is not None)
        self._modes.setCurrentWidget(self.model_mode if current else self.welcome)
        if current and not self.model_mode.isAncestorOf(self.focusWidget() or self):
            self.model_mode.navigator.setFocus()

    def _show_state(self) -> None:
        current = self.session.current
        self.setWindowTitle(f"{current.path.name}[*] - BAM Studio" if current else "BAM Studio[*]")
        self.setWindowModified(bool(current and current.folder.modified))
        self._refresh_commands()

    def _refresh_commands(self) -> None:
        self.commands.refresh()
