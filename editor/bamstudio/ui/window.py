"""The main window: a rail of modes, a bar of what is always at hand, and the mode itself."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QMainWindow, QSizePolicy, QStackedWidget, QToolBar, QWidget

from bamstudio.ui import menus, widgets
from bamstudio.ui.banner import Banner
from bamstudio.ui.commands import Commands
from bamstudio.ui.files import Files
from bamstudio.ui.model_mode import ModelMode
from bamstudio.ui.session import Session
from bamstudio.ui.simulator.controller import Controller
from bamstudio.ui.status import StatusBar
from bamstudio.ui.theme import theme
from bamstudio.ui.welcome import Welcome

if TYPE_CHECKING:
    from bamstudio.ui.simulator.mode import SimulateMode

_USUAL_SIZE = QSize(1440, 900)


class Window(QMainWindow):
    def __init__(self) -> None:
        theme.apply(theme.name)
        super().__init__()
        self.session = Session(self)
        self.simulation = Controller(self.session)
        self.banner = Banner(can_be_closed=True)
        self.files = Files(self, self.session, self.banner)
        self.welcome = Welcome(self.files)
        self.session.revealed.connect(self.show_model_mode)  # First, because only a view on show can take the focus.
        self.model_mode = ModelMode(self.session)
        self.simulate_mode: SimulateMode | None = None
        self._modes = QStackedWidget()
        self._modes.addWidget(self.welcome)
        self._modes.addWidget(self.model_mode)
        self.commands = Commands(self)
        menus.fill(self)
        self._picker = widgets.Picker("Open models", characters=20)
        self._picker.activated.connect(self._pick_model)
        self._top_bar = self._make_top_bar()
        self._rail = self._make_rail()
        self.setCentralWidget(widgets.panel(widgets.column(self._top_bar, self.banner, self._modes, spacing=0)))
        self.setStatusBar(StatusBar(self.session, self.simulation, self.show_problems))
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.resize(_USUAL_SIZE.boundedTo(self.screen().availableSize()))
        if self.size() != _USUAL_SIZE:
            self.setWindowState(Qt.WindowState.WindowMaximized)

        self.session.switched.connect(self._show_current)
        self.session.edited.connect(self._show_state)
        self.session.refused.connect(self.banner.tell)
        for signal in (
            self.session.studied,
            self.session.selected,
            self.simulation.changed,
            self._modes.currentChanged,
        ):
            signal.connect(self._refresh_commands)
        self._show_current()
        self._show_state()

    @property
    def mode(self) -> QWidget | None:
        return self._modes.currentWidget()

    def show_model_mode(self) -> None:
        self._modes.setCurrentWidget(self.model_mode)

    def show_simulate_mode(self) -> None:
        if self.simulate_mode is None:
            from bamstudio.ui.simulator.mode import SimulateMode  # pyqtgraph is slow to import

            self.simulate_mode = SimulateMode(self.session, self.simulation, self.commands, self.show_problems)
            self._modes.addWidget(self.simulate_mode)
        self.simulation.update_model()
        self._modes.setCurrentWidget(self.simulate_mode)

    def show_problems(self) -> None:
        self.show_model_mode()
        self.model_mode.show_problems()

    def run_model(self) -> None:
        self.show_simulate_mode()
        self.simulation.run()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.files.may_quit():
            self.simulation.close()
            self.session.close()
        else:
            event.ignore()

    def _make_top_bar(self) -> QToolBar:
        bar = QToolBar(iconSize=QSize(18, 18))
        bar.addWidget(self._picker)
        bar.addActions([self.commands[name] for name in ("Open", "Save")])
        bar.addSeparator()
        bar.addActions([self.commands[name] for name in ("Undo", "Redo")])
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        bar.addWidget(gap)
        self.run_button = widgets.button("Run", self.commands["Run"].trigger, "primary")
        self.run_button.setToolTip("Simulate the model, on the project's sample events if it has any (F5)")
        bar.addWidget(self.run_button)
        return bar

    def _make_rail(self) -> QToolBar:
        rail = QToolBar("Modes", movable=False, iconSize=QSize(24, 24))
        rail.setObjectName("rail")
        rail.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        rail.addActions([self.commands["Model"], self.commands["Simulate"]])
        self.addToolBar(Qt.ToolBarArea.LeftToolBarArea, rail)
        return rail

    def _pick_model(self, position: int) -> None:
        self.session.switch_to(self.session.workspace.models[position])

    def _show_current(self) -> None:
        current = self.session.current
        names = {str(model.path): model.path.name for model in self.session.workspace.models}
        self._picker.offer(names, str(current.path) if current else "")
        self._picker.setToolTip(widgets.tooltip(str(current.path) if current else ""))
        for widget in (self._top_bar, self._rail, self.statusBar()):
            widget.setVisible(current is not None)
        self._modes.setCurrentWidget(self.model_mode if current else self.welcome)

    def _show_state(self) -> None:
        current = self.session.current
        self.setWindowTitle(f"{current.path.name}[*] - BAM Studio" if current else "BAM Studio[*]")
        self.setWindowModified(bool(current and current.folder.modified))
        self._refresh_commands()

    def _refresh_commands(self) -> None:
        self.commands.refresh()
