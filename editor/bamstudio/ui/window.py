"""This module assembles the main window from the rail of modes, the top bar and the current mode."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QShowEvent
from PySide6.QtWidgets import QMainWindow

from bamstudio.ui.actions.commands import Commands
from bamstudio.ui.actions.definitions import Definitions
from bamstudio.ui.actions.drops import FileDropFilter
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
from bamstudio.ui.logs.actions import LogActions
from bamstudio.ui.menus import add, edit, file, go, help, rail_and_context_menu, simulate, view
from bamstudio.ui.modelling.navigation_history import NavigationHistory
from bamstudio.ui.modes import Modes
from bamstudio.ui.session import Session
from bamstudio.ui.simulator.controller import Controller
from bamstudio.validation.problems import Severity
from bamstudio.workspace.settings import UserSettings


class MainWindow(QMainWindow):
    """The main window creates the session, the commands and the views, and connects them to each other."""

    def __init__(self) -> None:
        self.settings = UserSettings()
        arrangement.apply_theme(self.settings)
        super().__init__()
        self.session = Session(self)
        self.simulation = Controller(self.session)
        self.banner = Banner(can_be_closed=True)
        self.files = Files(self, self.session, self.banner, self.settings)
        self.logs = LogActions(self, self.session, self.simulation, self.banner)
        self.navigation_history = NavigationHistory(self.session)
        self.commands = Commands(self)
        self.modes = Modes(self.session, self.simulation, self.files, self.logs, self.commands, self.settings)
        self.elements = Elements(self.session, self.banner, self.modes.show_form, self.modes.model.flow)
        self.definitions = Definitions(self, self.session, self.modes.show_form)
        self.imports = Imports(self, self.files, self.modes)
        self._drop_filter = FileDropFilter(
            self, self.files, self.definitions, self.imports, self.logs, self.banner, self.modes.model.flow
        )
        self.help = Help(self, self.session, self.modes, self.commands)
        self.welcome = Welcome(self.files, self.help, self.imports)
        self.modes.addWidget(self.welcome)

        self.palette_box = Palette(self, self.commands, self.session, self.modes.go_to)
        self._fill_menu_bar()
        self.element_menu, self.log_menu = rail_and_context_menu.attach_menus(self.modes.model.navigator, self.commands)
        self.top_bar = TopBar(self.session, self.commands)
        self._rail = rail_and_context_menu.rail_of_modes(self.commands)
        self.addToolBar(Qt.ToolBarArea.LeftToolBarArea, self._rail)
        rows = widgets.column(self.top_bar, self.banner, self.modes, self.modes.search, spacing=0)
        rows.setStretchFactor(self.modes, 1)
        self.setCentralWidget(widgets.panel(rows))
        self.status_bar = StatusBar(
            self.session, self.simulation, self.logs, self.modes.show_problems, self.modes.show_failed_tests
        )
        self.setStatusBar(self.status_bar)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setAcceptDrops(True)
        arrangement.restore_window(self, self.settings)
        self.modes.model.prefer_view(self.settings.get("view", ""))
        self._connect()
        self._show_current()
        self._show_state()

    def showEvent(self, event: QShowEvent) -> None:
        self.windowHandle().installEventFilter(self._drop_filter)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.files.may_quit():
            arrangement.remember(self, self.settings)
            self.settings.set(view=self.modes.model.view_name)
            self.files.autosave.stop()
            self.simulation.close()
            self.session.close()
        else:
            event.ignore()

    def _fill_menu_bar(self) -> None:
        session, modes, add_menu = self.session, self.modes, self.commands.add_menu
        add_menu("&File", file.entries(self, session, modes, self.files, self.imports, self.definitions, self.settings))
        add_menu("&Edit", edit.entries(session, modes, self.elements, self.logs))
        add_menu("&Add", add.entries(self.commands, self.elements, self.definitions, self.logs))
        add_menu("&Go", go.entries(modes, self.navigation_history, self.palette_box))
        add_menu("&View", view.entries(self, session, modes, self.settings))
        add_menu("&Simulate", simulate.entries(session, modes, self.simulation))
        add_menu("&Help", help.entries(self.help))

    def _connect(self) -> None:
        session = self.session
        self.modes.live_data_described.connect(self.status_bar.describe_live_data)
        session.switched.connect(self._show_current)
        session.edited.connect(self._show_state)
        session.refused.connect(lambda message: self.banner.show_message(message, until=session.stepped))
        session.tests_added.connect(
            lambda _, notice: self.banner.show_message(notice, Severity.NOTICE, until=session.stepped)
        )
        self.files.created.connect(lambda: self.modes.show_view(self.modes.model.flow))
        session.event_type_wanted.connect(self.definitions.add)
        self.modes.model.below.problems.help_wanted.connect(self.help.show_problem)
        changes = session.analysed, session.selected, self.simulation.changed
        for signal in (*changes, self.modes.currentChanged, self.modes.model.tabs.currentChanged):
            signal.connect(self._refresh_commands)

    def _show_current(self) -> None:
        current = self.session.current
        for widget in (self.top_bar, self._rail, self.statusBar()):
            widget.setVisible(current is not None)
        self.modes.setCurrentWidget(self.modes.model if current else self.welcome)
        if current and not self.modes.model.isAncestorOf(self.focusWidget() or self):
            self.modes.model.take_focus()

    def _show_state(self) -> None:
        current = self.session.current
        self.setWindowTitle(f"{current.path.name}[*] - BAM Studio" if current else "BAM Studio[*]")
        self.setWindowModified(bool(current and (current.folder.modified or self.session.expects_edit)))
        self._refresh_commands()

    def _refresh_commands(self) -> None:
        self.commands.refresh()
