"""This module holds the bar that keeps the run at hand in the Model mode."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from bamstudio.expressions.display import readable
from bamstudio.model import rule_kinds
from bamstudio.runtime.outcomes import Fate
from bamstudio.simulator.snapshot import RunSnapshot, WhyAlert
from bamstudio.simulator.trace_text import alert_details
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.elided_label import ElidedLabel
from bamstudio.ui.logs.actions import Choices, LogActions
from bamstudio.ui.session import Session
from bamstudio.ui.simulator.advance_bar import AdvanceBar
from bamstudio.ui.simulator.controller import Controller
from bamstudio.ui.simulator.instance_picker import InstancePicker
from bamstudio.ui.simulator.run_messages import RunMessage, run_message
from bamstudio.ui.simulator.timeline import TimelineSlider, position_text
from bamstudio.validation.problems import Severity

_NOTHING_YET = "To send an event, select its node in the Monitoring Flow and press S."
_FATES = {
    Fate.UNKNOWN_TYPE: "No inbound event takes its type.",
    Fate.FILTERED: "A filter turned it away.",
    Fate.UNMATCHED: "It matched no instance.",
    Fate.IGNORED: "It matched an instance, and the inbound event ignores it then.",
}
_ROLES = {Severity.ERROR: "error-text", Severity.WARNING: "warning-text"}


class RunBar(QWidget):
    """The run bar is one row with the clock, the timeline, the instance on show, and the last alert or problem."""

    alert_asked = Signal(object)
    """This carries the question that explains the alert on show."""
    timeline_asked = Signal(int)
    """This asks for the timeline of the instance with this number."""

    def __init__(
        self, session: Session, simulation: Controller, logs: LogActions, show_problems: Callable[[], None]
    ) -> None:
        super().__init__()
        self._session, self._simulation = session, simulation
        self._run_message = partial(run_message, session, simulation, logs, show_problems)
        self._choices: list[Callable[[], object]] = []
        self._offered: list[str] = []
        self.play = widgets.icon_button("play", "Play or pause the run", self._play_or_pause)
        self.next = widgets.icon_button("skip-next", "Next event or timer (F10)", simulation.move_to_next)
        self.reset = widgets.icon_button("restore", "Reset the run (Shift+F5)", simulation.reset)
        self.clock, self.where = widgets.label(), widgets.label(role="muted")
        self.clock.setFixedWidth(self.fontMetrics().horizontalAdvance("0000-00-00 00:00:00 "))
        self.advancing = AdvanceBar(simulation, steps=(timedelta(minutes=10),), hint="+ 35 min", width=84)
        self.slider = TimelineSlider(simulation)
        self.slider.setMinimumWidth(60)
        self.where.setMinimumWidth(50)
        self.picker = InstancePicker(simulation)
        self.lanes = widgets.icon_button("chart-timeline", "Show the timeline of this instance", self._ask_for_timeline)
        self.message, self._symbol, self._links = ElidedLabel("muted"), widgets.label(), widgets.row(spacing=0)
        buttons = widgets.row(self.play, self.next, self.reset, spacing=0)
        run = buttons, self.clock, self.advancing, self.slider, self.where, self.picker, self.lanes
        # The message has a part of its own, so that the timeline holds still when a link comes or goes.
        news = widgets.panel(widgets.row(self._symbol, self.message, self._links, spacing=4))
        news.setSizePolicy(self.message.sizePolicy())
        layout = widgets.row(*run, news, margins=(6, 2, 6, 2))
        layout.setStretchFactor(self.slider, 1)
        layout.setStretchFactor(news, 3)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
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

    def _ask_for_timeline(self) -> None:
        if (live := self._simulation.snapshot.live) and live.instance:
            self._simulation.follow(live.instance)
            self.timeline_asked.emit(live.instance.number)

    def _show(self) -> None:
        if not (self.isVisible() and self._session.current):
            return
        simulation, snapshot = self._simulation, self._simulation.snapshot
        is_moving, is_rewound = simulation.is_playing or snapshot.is_busy, snapshot.position < snapshot.moment_count
        self.play.setIcon(icons.icon("pause" if is_moving else "play", icons.GOOD))
        self.next.setEnabled(snapshot.has_next)
        self.reset.setEnabled(bool(simulation.model_run.inputs))
        self.lanes.setEnabled(bool(snapshot.live and snapshot.live.instance))
        self.slider.setEnabled(snapshot.moment_count > 0)
        self.clock.setText(readable(snapshot.clock.replace(microsecond=0)) if snapshot.clock else "Not started")
        self.clock.setToolTip(widgets.tooltip(f"The simulation's clock, in {snapshot.zone}"))
        total = snapshot.moment_count + snapshot.waiting_count
        self.where.setText(f"{snapshot.position:,} of {total:,}" if total else "")
        self.where.setToolTip(widgets.tooltip(position_text(snapshot)))
        widgets.set_role(self.where, "warning-text" if is_rewound else "muted")
        self._show_message(*self._message(snapshot))

    def _message(self, snapshot: RunSnapshot) -> tuple[RunMessage, str]:
        """Return what is most worth saying, with the name of its icon."""
        simulation, message = self._simulation, self._run_message()
        if message.severity is not Severity.NOTICE:
            return message, "alert"
        if simulation.is_out_of_date and snapshot.clock:
            return RunMessage("Out of date. The run is replayed after the edit.", Severity.WARNING, {}), "history"
        if message.text or simulation.is_reading:
            return message._replace(text=message.text or "Reading the events…"), "information-outline"
        latest = None if simulation.is_playing else next(iter(snapshot.events), None)
        if reasons := [failure.reason for moment, failure in snapshot.failures if latest and moment == latest.number]:
            return RunMessage(f"{latest and latest.name} failed: {reasons[0]}", Severity.ERROR, {}), "close-circle"
        if latest and isinstance(latest.fate, Fate) and latest.fate in _FATES:
            return RunMessage(f"{latest.name} was not delivered. {_FATES[latest.fate]}", Severity.WARNING, {}), "minus"
        if not snapshot.alerts:
            return RunMessage("No alert so far." if snapshot.clock else _NOTHING_YET, Severity.NOTICE, {}), ""
        alert = snapshot.alerts[0]
        details = alert_details(alert.type, alert.data)
        text = details if alert.type in rule_kinds.ALERT_TYPES else f"{alert.type}: {details}".removesuffix(": ")
        why: Choices = {"Why?": partial(self.alert_asked.emit, WhyAlert(alert.number))}
        severity = Severity.NOTICE if alert.type == rule_kinds.CLEARED_ALERT else Severity.ERROR
        return RunMessage(f"{alert.time:%H:%M} {text}", severity, why), "bell"

    def _show_message(self, message: RunMessage, glyph: str) -> None:
        self.message.setText(message.text)
        self.message.setToolTip(widgets.tooltip(message.text))
        widgets.set_role(self.message, _ROLES.get(message.severity, "muted"))
        self._symbol.setPixmap((icons.icon(glyph) if glyph else icons.NONE).pixmap(16))
        self._choices = list(message.choices.values())
        if list(message.choices) != self._offered:
            self._offered = list(message.choices)
            widgets.clear(self._links)
            for position, name in enumerate(self._offered):
                self._links.addWidget(widgets.link(name, icons.NONE, partial(self._choose, position)))

    def _choose(self, position: int) -> None:
        self._choices[position]()
