"""This module holds the part of the run bar that says what is most worth knowing about the run."""

from collections.abc import Callable
from datetime import datetime
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from bamstudio.errors import counted
from bamstudio.model import rule_kinds
from bamstudio.runtime.outcomes import Fate
from bamstudio.simulator.snapshot import MOST_ROWS, EventRow, RunSnapshot, WhyAlert
from bamstudio.simulator.trace_text import alert_details
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.elided_label import ElidedLabel
from bamstudio.ui.logs.actions import Choices
from bamstudio.ui.simulator.controller import Controller
from bamstudio.ui.simulator.run_messages import RunMessage
from bamstudio.validation.problems import Severity

_NOTHING_YET = "To send an event, select it on the canvas and press S."
_FATES = {
    Fate.UNKNOWN_TYPE: "No inbound event takes its type.",
    Fate.FILTERED: "A filter turned it away.",
    Fate.UNMATCHED: "It matched no instance.",
    Fate.IGNORED: "Its instance exists already.",
}
_ROLES = {Severity.ERROR: "error-text", Severity.WARNING: "warning-text"}
_News = tuple[RunMessage, str]
"""This is a message with the name of its icon."""


class RunNews(QWidget):
    """This line shows a problem of the run, what an edit has changed, an event that went astray, or the last alert."""

    alert_asked = Signal(object)
    """This carries the question that explains the alert on show."""
    changes_asked = Signal()

    def __init__(self, simulation: Controller, run_message: Callable[[], RunMessage]) -> None:
        super().__init__()
        self._simulation, self._run_message = simulation, run_message
        self._choices: Choices = {}
        self.label, self._symbol, self._links = ElidedLabel("muted"), widgets.label(), widgets.row(spacing=0)
        layout = widgets.row(self._symbol, self.label, self._links, spacing=4)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        # Its width does not depend on what it says, so that the timeline beside it holds still.
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def refresh(self) -> None:
        message, glyph = self._news(self._simulation.snapshot)
        self.label.setText(message.text)
        self.label.setToolTip(widgets.tooltip(message.text))
        widgets.set_role(self.label, _ROLES.get(message.severity, "muted"))
        self._symbol.setPixmap((icons.icon(glyph) if glyph else icons.NONE).pixmap(16))
        offered, self._choices = list(self._choices), message.choices
        if list(message.choices) != offered:
            widgets.clear(self._links)
            for name in message.choices:
                self._links.addWidget(widgets.link(name, icons.NONE, partial(self._choose, name)))

    def _choose(self, name: str) -> None:
        self._choices[name]()

    def _news(self, snapshot: RunSnapshot) -> _News:
        simulation, message = self._simulation, self._run_message()
        if message.severity is not Severity.NOTICE:
            return message, "alert"
        if simulation.is_out_of_date and snapshot.clock:
            return RunMessage("Out of date, until the run has been replayed.", Severity.WARNING, {}), "history"
        if simulation.model_run.is_just_edited and (snapshot.differences or snapshot.changed_nodes):
            return self._of_edit(len(snapshot.differences or ()))
        if message.text or simulation.is_reading:
            return message._replace(text=message.text or "Reading the events…"), "information-outline"
        if snapshot.events and not simulation.is_playing and (news := _of_moment(snapshot, snapshot.events[0])):
            return news
        if snapshot.latest_alert:
            return self._of_alert(snapshot.latest_alert, snapshot.clock)
        if chosen := snapshot.view.instance:
            return RunMessage(f"No alert for {chosen.label} so far.", Severity.NOTICE, {}), ""
        return RunMessage("No alert so far." if snapshot.clock else _NOTHING_YET, Severity.NOTICE, {}), ""

    def _of_edit(self, count: int) -> _News:
        if not count:
            return RunMessage("The edit changed the counts of the marked nodes.", Severity.WARNING, {}), "delta"
        text = f"The edit changed {counted(count, 'result')}{' or more' if count == MOST_ROWS else ''}."
        return RunMessage(text, Severity.WARNING, {"Show": self.changes_asked.emit}), "delta"

    def _of_alert(self, alert: EventRow, clock: datetime | None) -> _News:
        details = alert_details(alert.type, alert.data)
        text = details if alert.type in rule_kinds.ALERT_TYPES else f"{alert.type}: {details}".removesuffix(": ")
        why: Choices = {"Why?": partial(self.alert_asked.emit, WhyAlert(alert.number))}
        severity = {rule_kinds.CLEARED_ALERT: Severity.NOTICE, rule_kinds.AT_RISK_ALERT: Severity.WARNING}
        is_of_today = alert.time and clock and alert.time.date() == clock.date()
        when = f"{alert.time:%H:%M}" if is_of_today else f"{alert.time:%Y-%m-%d}"
        return RunMessage(f"{when} {text}", severity.get(alert.type, Severity.ERROR), why), "bell"


def _of_moment(snapshot: RunSnapshot, latest: EventRow) -> _News | None:
    """Describe the latest moment if it failed or was not delivered, or if the run is rewound to it and has no alert."""
    if reasons := [failure.reason for moment, failure in snapshot.failures if moment == latest.number]:
        return RunMessage(f"{latest.name} failed: {reasons[0]}", Severity.ERROR, {}), "close-circle"
    if snapshot.is_alert_new:
        return None
    if isinstance(latest.fate, Fate) and latest.fate in _FATES:
        return RunMessage(f"{latest.name} was not delivered. {_FATES[latest.fate]}", Severity.WARNING, {}), "minus"
    if snapshot.position < snapshot.moment_count:
        whose = f" for {latest.instance}" if latest.instance else ""
        return RunMessage(f"Rewound to {latest.name}{whose}.", Severity.NOTICE, {}), "history"
    return None
