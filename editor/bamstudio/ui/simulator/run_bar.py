"""This module holds the bar that keeps the run at hand in the Model mode."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy, QWidget

from bamstudio.expressions.display import readable
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.logs.actions import LogActions
from bamstudio.ui.session import Session
from bamstudio.ui.simulator.advance_bar import AdvanceBar
from bamstudio.ui.simulator.controller import Controller
from bamstudio.ui.simulator.instance_picker import InstancePicker
from bamstudio.ui.simulator.playback import SPEEDS
from bamstudio.ui.simulator.run_messages import run_message
from bamstudio.ui.simulator.run_news import RunNews
from bamstudio.ui.simulator.timeline import TimelineSlider, position_text


class RunBar(QWidget):
    """The run bar is one row with the clock, the timeline, the instance on show, and the last alert or problem."""

    timeline_asked = Signal()
    """This asks for the timeline of the instance that is followed."""

    def __init__(
        self, session: Session, simulation: Controller, logs: LogActions, show_problems: Callable[[], None]
    ) -> None:
        super().__init__()
        self._session, self._simulation = session, simulation
        self.play = widgets.icon_button("play", "Play or pause the run", self._play_or_pause)
        self.speed = widgets.icon_button("speedometer", "Choose the speed", self._offer_speeds)
        self.previous = widgets.icon_button("skip-previous", "Previous event or timer (Ctrl+F10)", simulation.step_back)
        self.next = widgets.icon_button("skip-next", "Next event or timer (F10)", simulation.move_to_next)
        self.reset = widgets.icon_button("restore", "Reset the run (Shift+F5)", simulation.reset)
        self.clock, self.where = widgets.label(), widgets.label(role="muted")
        self.clock.setFixedWidth(self.fontMetrics().horizontalAdvance("0000-00-00 00:00:00 "))
        self.advancing = AdvanceBar(simulation, steps=(timedelta(minutes=10),), hint="or by…", width=70)
        self.slider = TimelineSlider(simulation)
        self.slider.setMinimumWidth(60)
        self.picker = InstancePicker(simulation)
        self.lanes = widgets.icon_button("chart-timeline", "Show the timeline of this instance", self._ask_for_timeline)
        self.news = RunNews(simulation, partial(run_message, session, simulation, logs, show_problems))
        buttons = widgets.row(self.play, self.speed, self.previous, self.next, self.reset, spacing=0)
        run = buttons, self.clock, self.advancing, self.slider, self.where, self.picker, self.lanes
        layout = widgets.row(*run, self.news, margins=(6, 2, 6, 2))
        layout.setStretchFactor(self.slider, 1)
        layout.setStretchFactor(self.news, 3)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        for button in self.findChildren(QPushButton):  # After a click, the keys go on working on the canvas.
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for signal in (simulation.updated, simulation.changed, session.analysed):
            signal.connect(self._show)

    def showEvent(self, event: QShowEvent) -> None:
        self._simulation.watch_live(moment=None)
        self._show()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._simulation.watch(live=None)

    def _play_or_pause(self) -> None:
        simulation = self._simulation
        simulation.update_model()
        if simulation.model_run.inputs:
            simulation.play_or_pause()
        else:
            simulation.run()

    def _offer_speeds(self) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for name, speed in SPEEDS.items():
            action = menu.addAction(name, partial(self._simulation.set_speed, speed))
            action.setCheckable(True)
            action.setChecked(speed == self._simulation.speed)
        menu.popup(self.speed.mapToGlobal(QPoint(0, -menu.sizeHint().height())))

    def _ask_for_timeline(self) -> None:
        if (live := self._simulation.snapshot.live) and live.instance:
            self._simulation.follow(live.instance)
            self.timeline_asked.emit()

    def _show(self) -> None:
        if not (self.isVisible() and self._session.current):
            return
        simulation, snapshot = self._simulation, self._simulation.snapshot
        is_moving, is_rewound = simulation.is_playing or snapshot.is_busy, snapshot.position < snapshot.moment_count
        self.play.setIcon(icons.icon("pause" if is_moving else "play", icons.GOOD))
        self.previous.setEnabled(snapshot.position > 0)
        self.next.setEnabled(snapshot.has_next)
        self.reset.setEnabled(bool(simulation.model_run.inputs))
        self.lanes.setEnabled(bool(snapshot.live and snapshot.live.instance))
        self.slider.setEnabled(snapshot.moment_count > 0)
        self.clock.setText(readable(snapshot.clock.replace(microsecond=0)) if snapshot.clock else "Not started")
        self.clock.setToolTip(widgets.tooltip(f"The simulation's clock, in {snapshot.zone}"))
        total = snapshot.moment_count + snapshot.waiting_count
        self.where.setText(f"{snapshot.position:,} of {total:,}" if total else "")
        self.where.setFixedWidth(self.fontMetrics().horizontalAdvance(f"{total:,} of {total:,} "))
        self.where.setToolTip(widgets.tooltip(position_text(snapshot)))
        widgets.set_role(self.where, "warning-text" if is_rewound else "muted")
        self.news.refresh()
